package dev.workflowstream.testing;

import java.util.ArrayList;
import java.util.List;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** What a page makes of a chat's events. It throws for one that only a gap or a duplicate explains. */
public final class ChatView {

    private final List<JsonNode> messages = new ArrayList<>();
    private JsonNode chat = NullNode.getInstance();

    public List<JsonNode> messages() {
        return messages;
    }

    public JsonNode chat() {
        return chat;
    }

    public void apply(JsonNode sent) {
        JsonNode event = sent.deepCopy();
        String type = event.required("type").asString();
        int at = indexOf(event.has("message") ? event.at("/message/id") : event.path("id"));
        switch (type) {
            case "snapshot", "deleted" -> {
                chat = event.has("chat") ? event.get("chat") : NullNode.getInstance();
                messages.clear();
                event.path("messages").forEach(messages::add);
            }
            case "chat" -> chat = event.required("chat");
            case "added" -> {
                Assert.state(at < 0, () -> "A message is added twice: " + event);
                messages.add(event.required("message"));
            }
            case "changed" -> {
                if (at >= 0) {
                    messages.set(at, event.required("message"));
                }
            }
            case "removed" -> {
                if (at >= 0) {
                    messages.remove(at);
                }
            }
            default -> {
                if (at >= 0) {
                    applyToAnswer(type, event, messages.get(at));
                }
            }
        }
    }

    private static void applyToAnswer(String type, JsonNode event, JsonNode answer) {
        ArrayNode parts = (ArrayNode) answer.required("parts");
        int index = event.path(type.equals("cut") ? "length" : "index").asInt();
        Assert.state(
                answer.at("/metadata/state").asString().equals("OPEN")
                        && index < parts.size() + (type.equals("part") ? 1 : 0),
                () -> event + " does not fit " + answer);
        switch (type) {
            case "delta" -> {
                ObjectNode part = (ObjectNode) parts.get(index);
                part.put(
                        "text",
                        part.required("text").asString()
                                + event.required("text").asString());
            }
            case "part" -> {
                Assert.state(!event.required("part").equals(parts.get(index)), () -> "A part is sent twice: " + event);
                parts.remove(index);
                parts.insert(index, event.required("part"));
            }
            case "cut" -> {
                while (parts.size() > index) {
                    parts.remove(index);
                }
            }
            default -> throw new IllegalStateException("An event has an unknown type: " + event);
        }
    }

    private int indexOf(JsonNode id) {
        return messages.stream().map(message -> message.path("id")).toList().indexOf(id);
    }
}

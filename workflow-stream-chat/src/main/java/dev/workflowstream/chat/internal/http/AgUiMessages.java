package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Messages as AG-UI has them: what its client makes of {@link AgUiFraming}'s events. Each step of an answer, its
 * reasoning and each tool result is a message, named after its position in the answer.
 */
final class AgUiMessages {

    private AgUiMessages() {}

    static List<ObjectNode> of(List<ChatMessage> messages, PageFiles files) {
        return messages.stream().flatMap(message -> of(message, files).stream()).toList();
    }

    static String id(String answerId, int position) {
        return position == 0 ? answerId : answerId + "~" + position;
    }

    /** The id of the answer that a message is from, or the id itself. */
    static String answerOf(String id) {
        return id.replaceFirst("~\\d+$", "");
    }

    static ObjectNode reasoning(String id, String text) {
        return message(id, "reasoning").put("content", text);
    }

    /** An answer's messages, from the step that begins at {@code firstPart}. */
    static List<ObjectNode> of(String answerId, List<Part> parts, int firstPart, PageFiles files) {
        Map<Integer, ObjectNode> messages = new LinkedHashMap<>();
        IntFunction<ObjectNode> assistant =
                step -> messages.computeIfAbsent(step, unused -> message(id(answerId, step), "assistant"));
        int step = firstPart;
        for (int i = firstPart; i < parts.size(); i++) {
            Part part = parts.get(i);
            if (part instanceof Part.Step) {
                step = i;
            } else if (part instanceof Part.Text text) {
                ObjectNode said = assistant.apply(step);
                said.put("content", said.path("content").stringValue("") + text.text());
            } else if (part instanceof Part.Reasoning reasoning) {
                messages.put(i, reasoning(id(answerId, i), reasoning.text()));
            } else if (part instanceof Part.ToolCall call) {
                assistant.apply(step).withArrayProperty("toolCalls").add(toolCall(call));
            } else if (part instanceof Part.File file) {
                // An assistant's content can only be text.
                assistant
                        .apply(step)
                        .withObjectProperty("metadata")
                        .withArrayProperty("files")
                        .add(files.toJson(file));
            } else if (part instanceof Part.ToolResult result) {
                messages.put(
                        i,
                        message(id(answerId, i), "tool")
                                .put("toolCallId", result.callId())
                                .put("content", result.text()));
            }
        }
        return List.copyOf(messages.values());
    }

    /** Each message of an answer has its state unless that is COMPLETED, and the last has all of its metadata. */
    private static List<ObjectNode> of(ChatMessage message, PageFiles files) {
        boolean isAnswer = message.role() == ChatMessage.Role.ASSISTANT;
        List<ObjectNode> messages = isAnswer
                ? of(message.id(), message.parts(), 0, files)
                : List.of(message(message.id(), "user").set("content", content(message, files)));
        for (int i = 0; i < messages.size(); i++) {
            ObjectNode each = messages.get(i);
            if (message.state() != StreamState.COMPLETED) {
                each.withObjectProperty("metadata").put("state", message.state().name());
            }
            if (message.author() != null && !Json.is(each, "role", "tool") && !Json.is(each, "role", "reasoning")) {
                each.put("name", message.author().name());
            }
            if (i == messages.size() - 1) {
                each.withObjectProperty("metadata")
                        .setAll(isAnswer ? PageMetadata.ofAnswer(message, false) : (ObjectNode) message.metadata())
                        .put("createdAt", Json.time(requireNonNull(message.createdAt())));
            }
        }
        return messages;
    }

    private static JsonNode content(ChatMessage question, PageFiles files) {
        if (question.parts(Part.File.class).isEmpty()) {
            return StringNode.valueOf(question.text());
        }
        ArrayNode content = Json.object().arrayNode();
        for (Part part : question.parts()) {
            if (part instanceof Part.Text text) {
                content.add(Json.typed("text").put("text", text.text()));
            } else if (part instanceof Part.File file) {
                String kind = file.mediaType().substring(0, file.mediaType().indexOf('/'));
                ObjectNode json = Json.typed(Set.of("image", "audio", "video").contains(kind) ? kind : "document")
                        .set(
                                "source",
                                Json.typed("url").put("value", files.url(file)).put("mimeType", file.mediaType()));
                content.add(
                        file.name() == null
                                ? json
                                : json.set("metadata", Json.object().put("filename", file.name())));
            }
        }
        return content;
    }

    private static ObjectNode toolCall(Part.ToolCall call) {
        ObjectNode json = Json.typed("function").put("id", call.id());
        json.putObject("function")
                .put("name", call.name())
                .put("arguments", call.input().toString());
        return json;
    }

    private static ObjectNode message(String id, String role) {
        return Json.object().put("id", id).put("role", role);
    }
}

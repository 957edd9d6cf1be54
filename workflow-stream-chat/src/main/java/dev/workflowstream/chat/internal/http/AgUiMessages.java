package dev.workflowstream.chat.internal.http;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import tools.jackson.databind.node.ObjectNode;

/**
 * Messages as AG-UI has them: what its client makes of {@link AgUiFraming}'s events. Each step of an answer, its
 * reasoning and each tool result is a message, named after its position in the answer.
 */
final class AgUiMessages {

    private AgUiMessages() {}

    static List<ObjectNode> of(List<ChatMessage> messages) {
        return messages.stream().flatMap(message -> of(message).stream()).toList();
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
    static List<ObjectNode> of(String answerId, List<Part> parts, int firstPart) {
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

    private static List<ObjectNode> of(ChatMessage message) {
        if (message.role() == ChatMessage.Role.USER) {
            return List.of(message(message.id(), "user").put("content", message.text()));
        }
        List<ObjectNode> messages = of(message.id(), message.parts(), 0);
        if (message.state() != StreamState.COMPLETED) {
            messages.forEach(each ->
                    each.putObject("metadata").put("state", message.state().name()));
        }
        return messages;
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

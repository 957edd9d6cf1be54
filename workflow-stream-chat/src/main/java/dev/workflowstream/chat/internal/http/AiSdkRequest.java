package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.answering.Submission;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code useChat} posts.
 *
 * @param rest the body without its messages
 */
record AiSdkRequest(String chatId, Submission submission, JsonNode rest) {

    static AiSdkRequest parse(byte[] bytes, long maxQuestion) {
        ObjectNode body = Json.parse(bytes);
        String chatId = Json.string(body, "id");
        // The SDK's guide to sending only the last message calls it "message".
        List<JsonNode> sent = body.path("message").isObject() && !body.has("messages")
                ? List.of(body.path("message"))
                : Json.objects(body, "messages");
        ClientMessages messages = new ClientMessages(sent, "parts", maxQuestion);
        boolean regenerating = Json.is(body, "trigger", "regenerate-message");
        if (body.hasNonNull("trigger") && !regenerating && !Json.is(body, "trigger", "submit-message")) {
            throw Refusal.malformed("'trigger' must be submit-message or regenerate-message.");
        }
        Submission submission = messages.endsWithQuestion()
                ? messages.question(regenerating || body.hasNonNull("messageId"), AiSdkRequest::results)
                : results(sent);
        return new AiSdkRequest(chatId, submission, body.remove(List.of("messages", "message")));
    }

    private static Submission.Results results(List<JsonNode> sent) {
        JsonNode last = sent.isEmpty() ? Json.object() : sent.get(sent.size() - 1);
        Map<String, Part.ToolResult> results = new HashMap<>();
        if (Json.is(last, "role", "assistant")) {
            for (JsonNode part : Json.objects(last, "parts")) {
                resultIn(part).ifPresent(result -> results.put(result.callId(), result));
            }
        }
        if (results.isEmpty()) {
            throw Refusal.malformed("'messages' must end with a user's message, or an answer with tool results.");
        }
        return new Submission.Results(Json.string(last, "id"), results);
    }

    private static Optional<Part.ToolResult> resultIn(JsonNode part) {
        if (Json.is(part, "state", "output-available")) {
            return Optional.of(Part.ToolResult.of(Json.string(part, "toolCallId"), part.get("output")));
        }
        return Json.is(part, "state", "output-error")
                ? Optional.of(Part.ToolResult.error(Json.string(part, "toolCallId"), Json.string(part, "errorText")))
                : Optional.empty();
    }
}

package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code useChat} posts.
 *
 * @param rest the body without its messages
 */
record AiSdkRequest(Submission submission, JsonNode rest) {

    static AiSdkRequest parse(ObjectNode body, long maxQuestion, PageFiles files) {
        // The SDK's guide to sending only the last message calls it "message".
        List<JsonNode> sent = body.path("message").isObject() && !body.has("messages")
                ? List.of(body.path("message"))
                : Json.objects(body, "messages");
        ClientMessages messages = new ClientMessages(sent, "parts", maxQuestion, part -> fileIn(part, files));
        boolean regenerating = Json.is(body, "trigger", "regenerate-message");
        if (body.hasNonNull("trigger") && !regenerating && !Json.is(body, "trigger", "submit-message")) {
            throw Refusal.malformed("'trigger' must be submit-message or regenerate-message.");
        }
        String target = Json.id(body, "messageId");
        Submission submission = messages.endsWithQuestion()
                ? messages.question(
                        regenerating || target != null ? Submission.Intent.REDO : Submission.Intent.SEND,
                        messages.place(target, body, UnaryOperator.identity()),
                        AiSdkRequest::results)
                : results(sent);
        return new AiSdkRequest(submission, body.remove(List.of("messages", "message")));
    }

    private static Optional<Part.File> fileIn(JsonNode part, PageFiles files) {
        return Json.is(part, "type", "file")
                ? Optional.of(files.fromUrl(
                        Json.string(part, "url"), Json.optional(part, "mediaType"), Json.optional(part, "filename")))
                : Optional.empty();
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

package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What {@code useChat} posts.
 *
 * @param rest the body without its messages
 */
record AiSdkRequest(Submission submission, JsonNode rest) {

    private static final Set<String> RESPONDED = Set.of("output-available", "output-error", "approval-responded");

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
        // Other messages may follow the answer that the page has results or decisions for.
        int answer = IntStream.range(0, sent.size())
                .filter(i -> !regenerating
                        && target != null
                        && Json.is(sent.get(i), "id", target)
                        && Json.is(sent.get(i), "role", "assistant"))
                .findFirst()
                .orElse(-1);
        Submission submission = answer >= 0 && hasResults(sent.get(answer))
                ? results(sent.subList(0, answer + 1))
                : messages.endsWithQuestion()
                        ? messages.question(
                                regenerating || target != null ? Submission.Intent.REDO : Submission.Intent.SEND,
                                messages.place(target, body, UnaryOperator.identity()),
                                AiSdkRequest::results)
                        : results(messages.afterLastQuestion());
        return new AiSdkRequest(submission, body.remove(List.of("messages", "message")));
    }

    private static Optional<Part.File> fileIn(JsonNode part, PageFiles files) {
        return Json.is(part, "type", "file")
                ? Optional.of(files.fromUrl(
                        Json.string(part, "url"), Json.optional(part, "mediaType"), Json.optional(part, "filename")))
                : Optional.empty();
    }

    private static Submission.Results results(List<JsonNode> sent) {
        JsonNode last = sent.stream()
                .filter(AiSdkRequest::hasResults)
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> Refusal.malformed(
                        "'messages' must end with a user's message, or an answer with tool results."));
        Map<String, Part.ToolResult> results = new HashMap<>();
        List<Submission.Verdict> verdicts = new ArrayList<>();
        for (JsonNode part : Json.objects(last, "parts")) {
            resultIn(part).ifPresent(result -> results.put(result.callId(), result));
            if (Json.is(part, "state", "approval-responded")) {
                JsonNode approval = part.path("approval");
                verdicts.add(Json.verdict(Json.string(approval, "id"), Json.string(part, "toolCallId"), approval));
            }
        }
        return new Submission.Results(Json.string(last, "id"), results, verdicts);
    }

    private static boolean hasResults(JsonNode message) {
        return Json.is(message, "role", "assistant")
                && message.path("parts")
                        .valueStream()
                        .anyMatch(part -> RESPONDED.contains(part.path("state").stringValue("")));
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

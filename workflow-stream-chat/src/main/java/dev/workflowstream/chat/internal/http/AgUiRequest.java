package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * AG-UI's {@code RunAgentInput}.
 *
 * @param messages as the client has them, since a snapshot must repeat them
 * @param rest the body without its messages
 */
record AgUiRequest(String threadId, String runId, List<JsonNode> messages, Submission submission, JsonNode rest) {

    /** The roles that a chat does not take. Such a message must not hide the question before it. */
    private static final Set<String> ASIDES = Set.of("system", "developer", "activity");

    private static final Set<String> MEDIA = Set.of("image", "audio", "video", "document");

    static AgUiRequest parse(ObjectNode body, long maxQuestion, PageFiles files) {
        String runId = requireNonNullElseGet(
                Json.id(body, "runId"), () -> UUID.randomUUID().toString());
        List<JsonNode> sent = Json.objects(body, "messages");
        checkTools(body);
        List<JsonNode> spoken = sent.stream()
                .filter(message -> !ASIDES.contains(message.path("role").stringValue("")))
                .toList();
        ClientMessages messages = new ClientMessages(spoken, "content", maxQuestion, part -> fileIn(part, files));
        // Its clients add fields of their own only there.
        JsonNode fields = body.has("parentId") || body.has("head") ? body : body.path("forwardedProps");
        List<Submission.Verdict> verdicts = body.hasNonNull("resume")
                ? Json.objects(body, "resume").stream()
                        .map(AgUiRequest::verdict)
                        .toList()
                : List.of();
        Submission.Results results = new Submission.Results(
                null, results(messages.afterLastQuestion(), messages).byCallId(), verdicts, true);
        Submission submission = results;
        if (messages.endsWithQuestion()) {
            Submission.Question question = messages.question(
                    Submission.Intent.EITHER,
                    messages.place(null, fields, AgUiMessages::answerOf),
                    answer -> results(answer, messages));
            submission = verdicts.isEmpty() ? question : new Submission.Resumption(results, question);
        }
        return new AgUiRequest(files.chatId(), runId, sent, submission, body.without("messages"));
    }

    /** Whether it has anything to add, and does not only ask to see the chat. */
    boolean writes() {
        return !(submission instanceof Submission.Results results
                && results.byCallId().isEmpty()
                && results.verdicts().isEmpty());
    }

    /** A client names its protocol's version since 1.0, and an earlier one rejects a run that ends as cancelled. */
    boolean takesCancelledOutcome() {
        return rest.hasNonNull("protocolVersion");
    }

    /** Before version 1.0 there was one type, which had the fields of the source itself. */
    private static Optional<Part.File> fileIn(JsonNode part, PageFiles files) {
        if (Json.is(part, "type", "binary")) {
            String type = Json.optional(part, "mimeType");
            String name = Json.optional(part, "filename");
            return Optional.of(
                    part.hasNonNull("data")
                            ? files.fromBase64(Json.string(part, "data"), type, name)
                            : files.fromUrl(Json.string(part, "url"), type, name));
        }
        if (!MEDIA.contains(Json.string(part, "type"))) {
            return Optional.empty();
        }
        JsonNode source = part.path("source");
        String value = Json.string(source, "value");
        String type = Json.optional(source, "mimeType");
        String name = part.path("metadata").path("filename").stringValue(null);
        return Optional.of(
                Json.is(source, "type", "data")
                        ? files.fromBase64(value, type, name)
                        : files.fromUrl(value, type, name));
    }

    private static Submission.Verdict verdict(JsonNode entry) {
        String id = Json.string(entry, "interruptId");
        if (Json.is(entry, "status", "cancelled")) {
            return new Submission.Verdict(id, null, Submission.Verdict.Choice.DISMISS, null);
        } else if (!Json.is(entry, "status", "resolved")) {
            throw Refusal.malformed("The 'status' of each of 'resume' must be resolved or cancelled.");
        } else if (entry.path("payload").hasNonNull("editedArgs")) {
            throw Refusal.malformed(
                    "A decision cannot change a tool's input. Deny the call, and say what to change as the reason.");
        }
        return Json.verdict(id, null, entry.path("payload"));
    }

    private static void checkTools(JsonNode body) {
        for (JsonNode tool : body.hasNonNull("tools") ? Json.objects(body, "tools") : List.<JsonNode>of()) {
            if (tool.path("name").stringValue("").isBlank()
                    || (tool.hasNonNull("description")
                            && !tool.path("description").isString())) {
                throw Refusal.malformed("Each of 'tools' must have a name, and its description must be a string.");
            }
        }
    }

    private static Submission.Results results(List<JsonNode> answer, ClientMessages messages) {
        Map<String, Part.ToolResult> results = new HashMap<>();
        for (JsonNode message : answer) {
            if (Json.string(message, "role").equals("tool")) {
                String callId = Json.string(message, "toolCallId");
                String content = messages.textOf(message);
                results.put(
                        callId,
                        message.hasNonNull("error")
                                ? Part.ToolResult.error(callId, Json.string(message, "error"))
                                : Part.ToolResult.of(callId, content));
            }
        }
        return new Submission.Results(null, results, List.of());
    }
}

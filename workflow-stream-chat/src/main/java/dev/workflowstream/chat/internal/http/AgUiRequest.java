package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.history.Draft;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    static AgUiRequest parse(byte[] bytes, long maxQuestion) {
        ObjectNode body = Json.parse(bytes);
        String threadId = Json.string(body, "threadId");
        String runId = requireNonNullElseGet(
                Json.id(body, "runId"), () -> UUID.randomUUID().toString());
        List<JsonNode> sent = Json.objects(body, "messages");
        checkTools(body);
        List<JsonNode> spoken = sent.stream()
                .filter(message -> !ASIDES.contains(message.path("role").stringValue("")))
                .toList();
        ClientMessages messages = new ClientMessages(spoken, "content", maxQuestion);
        Submission submission = messages.endsWithQuestion()
                ? messages.question(true, answer -> results(answer, messages))
                : results(messages.afterLastQuestion(), messages);
        return new AgUiRequest(threadId, runId, sent, submission, body.without("messages"));
    }

    /** Whether it has anything to add, and does not only ask to see the chat. */
    boolean writes() {
        return !(submission instanceof Submission.Results results
                && results.byCallId().isEmpty());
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
                String content =
                        messages.textOf(message).stream().map(Draft::textOf).collect(joining("\n"));
                results.put(
                        callId,
                        message.hasNonNull("error")
                                ? Part.ToolResult.error(callId, Json.string(message, "error"))
                                : Part.ToolResult.of(callId, content));
            }
        }
        return new Submission.Results(null, results);
    }
}

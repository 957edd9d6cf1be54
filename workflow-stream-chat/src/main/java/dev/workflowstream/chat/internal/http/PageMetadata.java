package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An answer's metadata as a page gets it, in either dialect: the app's own fields, and the server's over them. */
final class PageMetadata {

    static final String QUEUED = "queued";

    private PageMetadata() {}

    static ObjectNode ofAnswer(ChatMessage answer, boolean isQueued) {
        ObjectNode json = ofAnswer(answer.metadata(), answer.state(), answer.failure(), answer.usage());
        return isQueued && answer.state() == StreamState.OPEN ? json.put(QUEUED, true) : json;
    }

    /** The usage is left out if nothing of it is known. */
    static ObjectNode ofAnswer(
            JsonNode own, StreamState state, ChatMessage.@Nullable Failure failure, List<Part.Usage> calls) {
        ObjectNode json = Json.object().setAll((ObjectNode) own).put("state", state.name());
        if (failure != null) {
            json.put("failure", failure.code().name());
        }
        if (calls.stream().anyMatch(call -> call.inputTokens() != null || call.outputTokens() != null)) {
            json.set(
                    "usage",
                    calls.stream().allMatch(Part.Usage::isKnown)
                            ? sum(calls)
                            : sum(calls).put("incomplete", true));
        }
        return json;
    }

    static ObjectNode sum(List<Part.Usage> calls) {
        return Json.object()
                .put(
                        "inputTokens",
                        calls.stream()
                                .mapToLong(call -> requireNonNullElse(call.inputTokens(), 0L))
                                .sum())
                .put(
                        "outputTokens",
                        calls.stream()
                                .mapToLong(call -> requireNonNullElse(call.outputTokens(), 0L))
                                .sum());
    }
}

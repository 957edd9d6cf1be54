package dev.workflowstream.chat;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Chat.Builder#afterAnswer} is told. An answer that goes on after an approval or the page's tools ends once more, with a new
 * key and only the further model calls. A later version may add components, so use the accessors.
 *
 * @param key the same if this event is delivered again, and different for any other
 * @param answerId the id of the message, as in {@link Turn#answerId()}
 * @param asker who sent the request, or null if nobody was signed in
 * @param failure null unless the state is {@code FAILED}
 * @param usage one for each model call, also for those that failed or were stopped
 * @param approvals the requests that the answer now waits for, as when somebody else must be told of them
 */
public record EndedAnswer(
        String key,
        String chatId,
        String answerId,
        @Nullable ChatUser asker,
        StreamState state,
        ChatMessage.@Nullable Failure failure,
        List<Part.Usage> usage,
        List<Part.Approval> approvals) {

    public EndedAnswer {
        usage = List.copyOf(usage);
        approvals = List.copyOf(approvals);
    }

    /** The input and output tokens of all calls, as far as they are known. */
    public long totalTokens() {
        return usage.stream()
                .mapToLong(call ->
                        requireNonNullElse(call.inputTokens(), 0L) + requireNonNullElse(call.outputTokens(), 0L))
                .sum();
    }
}

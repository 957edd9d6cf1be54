package dev.workflowstream.chat.internal.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which messages to read with a chat.
 *
 * @param ids those of which only the heads are wanted, replaced or not
 * @param atFirstId whether the message with the first id gives the place
 * @param place the seq beside which the messages are
 * @param forwards whether to read after the place, with the replaced messages. Otherwise it is the history before it
 * @param changedAfter a revision, if the messages up to the place that are open or have changed since then are wanted too
 */
public record Query(
        List<String> ids,
        boolean atFirstId,
        long place,
        boolean forwards,
        int limit,
        @Nullable Long changedAfter) {

    /** The chat alone. */
    public static final Query NONE = latest(0);

    public static Query latest(int limit) {
        return before(Long.MAX_VALUE, limit);
    }

    public static Query before(long seq, int limit) {
        return new Query(List.of(), false, seq, false, limit, null);
    }

    /** An id that no message can have finds none. */
    public static Query before(String messageId, int limit) {
        return new Query(List.of(ChatNames.isId(messageId) ? messageId : ""), true, 0, false, limit, null);
    }

    public static Query after(long seq, int limit) {
        return new Query(List.of(), false, seq, true, limit, null);
    }

    /** The messages after a seq, and the others that are open or have changed since a revision. */
    public static Query news(long seq, long revision, int limit) {
        return new Query(List.of(), false, seq, true, limit, revision);
    }

    /** The message with this seq, and those before it. */
    public static Query upTo(long seq, int limit) {
        return before(seq + 1, limit);
    }

    /** The message with this seq, or else a later one. */
    public static Query at(long seq) {
        return after(seq - 1, 1);
    }

    /** If the chat is deleted, the first id is compared with that of its last question. */
    public Query lookingFor(List<String> messageIds) {
        return new Query(messageIds.stream().distinct().toList(), atFirstId, place, forwards, limit, changedAfter);
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an async append has failed. The later appends and the completion of the same thread fail too, until the failure
 * has been thrown, so no hole is written over. Other threads neither inherit it nor clear it. Guarded by the lock of
 * {@link WriteQueue}.
 */
final class Holes {

    private final Map<String, Map<Long, StreamException>> byStream = new Recent<>();

    /** Records a failed write, and returns whether it left a hole. An ended stream has none. */
    boolean add(Write failed, StreamException error) {
        if (failed.mode != Write.Mode.ASYNC || failed.count == 0 || error instanceof StreamEndedException) {
            return false;
        }
        String problem = "nothing was stored, because an earlier async append failed: " + error.getMessage();
        byStream.computeIfAbsent(failed.stream(), stream -> new Recent<>())
                .put(failed.caller, new StreamException(failed.stream(), problem, error));
        return true;
    }

    /** The error for a write that would pass a hole, or null. A blocking caller is thrown it, and then knows. */
    @Nullable
    StreamException refusal(Write write) {
        StreamException error = byStream.isEmpty()
                ? null
                : byStream.getOrDefault(write.stream(), Map.of()).get(write.caller);
        boolean refused = error != null && write.mode != Write.Mode.MANAGED && needsEarlierAppends(write);
        if (refused && write.mode == Write.Mode.BLOCKING) {
            forget(write.stream(), write.caller);
        }
        return refused ? error : null;
    }

    /** Forgets the holes that no longer matter once this write goes ahead. */
    void passedBy(Write write) {
        if (write.command instanceof Command.Append append) {
            if (append.at() != Command.AT_TAIL && write.mode != Write.Mode.MANAGED) {
                forget(write.stream(), write.caller);
            }
        } else if (write.command instanceof Command.Delete
                || (write.command instanceof Command.End end && end.state() != StreamState.COMPLETED)) {
            byStream.remove(write.stream());
        }
    }

    void forget(String stream, long caller) {
        byStream.computeIfPresent(
                stream, (name, holes) -> holes.remove(caller) != null && holes.isEmpty() ? null : holes);
    }

    private static boolean needsEarlierAppends(Write write) {
        return write.command instanceof Command.Append append
                ? append.at() == Command.AT_TAIL
                        && (write.count > 0 || append.extras().completes())
                : write.command instanceof Command.End end && end.state() == StreamState.COMPLETED;
    }
}

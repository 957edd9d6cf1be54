package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The streams on which an async append has failed unseen. Their later appends and their completion fail too, until the
 * failure has been thrown to someone. None is ever forgotten, so each holds only a message. Any thread may call.
 */
final class Holes {
    private final Map<String, Hole> byStream = new ConcurrentHashMap<>();

    final class Hole {
        private final String stream;
        private final String failure;

        private Hole(String stream, String failure) {
            this.stream = stream;
            this.failure = failure;
        }

        /** The error for a write that would pass this hole, or null. */
        @Nullable
        StreamException refusal(Write write) {
            boolean needsEarlierAppends = write.command instanceof Command.Append append
                    ? append.at() == Command.AT_TAIL
                            && (!write.chunks.isEmpty() || append.extras().completes())
                    : write.command instanceof Command.End end && end.state() == StreamState.COMPLETED;
            if (write.owner != null || !needsEarlierAppends) {
                return null;
            }
            write.hole = this;
            return new StreamException(
                    stream, "nothing was stored, because an earlier async append failed: " + failure, null);
        }

        /** Someone has been thrown the failure, and so knows what it is doing. */
        void seen() {
            byStream.remove(stream, this);
        }
    }

    /** Records a failure, and returns the hole that it has left, if any. An ended stream has none. */
    @Nullable
    Hole leftBy(Write failed, StreamException error) {
        Hole reopened = reopen(failed);
        if (failed.hole == null
                && failed.async
                && !failed.chunks.isEmpty()
                && !(error instanceof StreamEndedException)) {
            failed.hole = byStream.computeIfAbsent(
                    failed.stream(), stream -> new Hole(stream, String.valueOf(error.getMessage())));
        }
        return failed.hole == null ? reopened : failed.hole;
    }

    /** A write that was to close a hole has failed. Returns that hole, if there was one. */
    @Nullable
    Hole reopen(Write failed) {
        Hole closing = failed.closing;
        return closing == null ? null : byStream.computeIfAbsent(failed.stream(), stream -> closing);
    }

    /** The error for a new write that would pass a hole, or null. One that makes the hole harmless closes it. */
    @Nullable
    StreamException admit(Write write) {
        Hole hole = byStream.get(write.stream());
        boolean closes = write.command instanceof Command.Append append
                ? append.at() != Command.AT_TAIL
                : write.command instanceof Command.Delete
                        || (write.command instanceof Command.End end && end.state() != StreamState.COMPLETED);
        if (hole != null && closes) {
            hole.seen();
            write.closing = hole;
        }
        return hole == null ? null : hole.refusal(write);
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an async append has failed. Later appends of the same producer, or of none, fail too until the caller has been
 * thrown the failure, so no hole is written over. Guarded by the lock of {@link WriteQueue}.
 */
final class Holes {

    private record Author(String stream, long producer) {

        Author(Write write) {
            this(write.command.stream, write.command.producer);
        }
    }

    private final Map<Author, StreamException> errors = new Recent<>();

    /** Records a failed async append, and returns the error for the writes behind it. An ended stream has no hole. */
    StreamException leftBy(Write failed, StreamException error) {
        if (error instanceof StreamEndedException) {
            return error;
        }
        StreamException followOn = new StreamException(
                failed.command.stream,
                "nothing was stored, because an earlier async append failed: " + error.getMessage(),
                error);
        errors.put(new Author(failed), followOn);
        return followOn;
    }

    /** The error for a new write, or null if it may go ahead. */
    @Nullable
    StreamException refusal(Write write) {
        StreamException followOn = errors.isEmpty() ? null : errors.get(new Author(write));
        if (followOn == null) {
            return null;
        }
        boolean refused = write.needsEarlierAppends();
        if (refused ? !write.async : write.movesOn()) {
            errors.remove(new Author(write));
        }
        return refused ? followOn : null;
    }

    /** The caller knows of the hole. */
    void forget(String stream, long producer) {
        errors.remove(new Author(stream, producer));
    }
}

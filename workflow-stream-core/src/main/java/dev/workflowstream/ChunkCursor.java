package dev.workflowstream;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One pass over chunks, for one thread at a time; any thread may close it. It holds no connection between pages, and
 * closes itself when it finishes or throws.
 */
public interface ChunkCursor extends Iterable<Chunk>, AutoCloseable {

    /** The remaining chunks. Closing the returned stream closes this cursor. */
    Stream<Chunk> stream();

    /** Waits up to {@code timeout} for the next chunk. Throws what iteration would throw. */
    Poll poll(Duration timeout);

    /** The stream's state when this cursor last saw it. */
    StreamState state();

    /** Where this cursor stands, to continue with {@link StreamReader#follow(StreamPosition)}. */
    StreamPosition position();

    /** Stops reading. A thread that is reading gets a {@link StreamException}, never a normal end. */
    @Override
    void close();

    /**
     * The next chunk, nothing yet, or the end.
     *
     * @param chunk empty if there is nothing yet, or nothing more
     * @param ended true if there is nothing more
     */
    record Poll(Optional<Chunk> chunk, boolean ended) {}
}

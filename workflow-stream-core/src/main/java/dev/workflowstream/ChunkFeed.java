package dev.workflowstream;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A follower that never blocks. Call {@link #peek()} and {@link #advance()} from one thread at a time, and when there
 * is no chunk, ask to be called back. A feed that is left standing gives its page back when other readers need the
 * memory, so keep no chunk while waiting for a slow consumer: peek again.
 */
public interface ChunkFeed extends AutoCloseable {

    /**
     * The chunk at the position, or null if it is not at hand yet or the feed has {@link #finished()}. Throws what
     * {@link StreamReader#follow(StreamPosition)} throws.
     */
    @Nullable
    Chunk peek();

    /** Moves past the chunk that {@link #peek()} returned. */
    void advance();

    /** Whether {@link #peek()} has passed the last chunk of a completed stream. */
    boolean finished();

    /**
     * Runs an action once, on a library thread, when {@link #peek()} is worth calling again; at once if that became so
     * in the meantime. Replaces an action that has not run.
     */
    void whenReady(Runnable action);

    /** The stream when {@link #peek()} last saw it; empty until it has found the stream. */
    Optional<StreamInfo> info();

    /** The next chunk's place. A negative start is resolved once {@link #info()} is present. */
    StreamPosition position();

    /** Stops following. Any thread may call it. */
    @Override
    void close();
}

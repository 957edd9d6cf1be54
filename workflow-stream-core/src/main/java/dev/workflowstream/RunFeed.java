package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/** A run's follower that never blocks. It is used like a {@link ChunkFeed}, but never finishes. */
public interface RunFeed extends AutoCloseable {

    /**
     * The next event, or null if it is not at hand. Until {@link #advance()}, no other event takes its place, except
     * that a chunk's stream may turn out to be {@code DELETED}. Throws what {@link StreamReader#followRun} throws.
     */
    @Nullable
    RunEvent peek();

    /** Moves past the event that {@link #peek()} returned. */
    void advance();

    /** See {@link ChunkFeed#whenReady}. */
    void whenReady(Runnable action);

    /**
     * Whether {@link #peek()} has heard from the database that the run can be followed from the start that was given.
     */
    boolean isOpened();

    /** Where it stands. See {@link RunEvent#position()}. */
    String position();

    /** Stops following. Any thread may call it. */
    @Override
    void close();
}

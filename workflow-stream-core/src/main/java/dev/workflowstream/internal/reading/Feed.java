package dev.workflowstream.internal.reading;

import org.jspecify.annotations.Nullable;

/**
 * A reader that never blocks. Cursors, fluxes and input streams are built on one. {@link dev.workflowstream.ChunkFeed}
 * has the rules.
 */
interface Feed<T> {

    @Nullable
    T peek();

    void advance();

    boolean finished();

    void whenReady(Runnable action);

    /** Raised when {@link #peek()} is worth calling again. */
    Signal signal();

    /** Whether the database has answered, so that the start is resolved. */
    boolean isOpened();

    /** Stops it because its thread was interrupted, and returns the error to throw. */
    RuntimeException interrupt();

    void close();
}

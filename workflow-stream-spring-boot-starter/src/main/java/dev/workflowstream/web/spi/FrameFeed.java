package dev.workflowstream.web.spi;

import org.jspecify.annotations.Nullable;

/** The body of a response that is more than one stream. One thread at a time calls it, and it never blocks. */
public interface FrameFeed {

    /**
     * Comes first, and only if the response is sent.
     *
     * @param wake for any thread to run, whenever {@link #next()} is worth calling again
     */
    void start(Runnable wake);

    /**
     * Whole frames, or null if none are at hand. It is called once the last ones have been sent, and before each
     * heartbeat.
     */
    @Nullable
    Frames next();

    /** Whether the response ends, now that {@link #next()} has returned null. */
    boolean finished();

    void close();
}

package dev.workflowstream;

/** One event of a run that is followed. Each stream's events are in order; there is no order between streams. */
public interface RunEvent {

    /** What happened to the stream. */
    enum Type {
        /** It has a {@link RunEvent#chunk()}. */
        CHUNK,
        /** It has ended, after all of its chunks. {@link RunEvent#info()} says how. */
        END,
        /** It was deleted or expired after some of its chunks were delivered, and before its end was. */
        DELETED
    }

    /** What happened to the stream. */
    Type type();

    /** The stream's name. */
    default String stream() {
        return info().name();
    }

    /** The stream when the follower last saw it, which may be ahead of this event. */
    StreamInfo info();

    /**
     * The stream's next chunk.
     *
     * @throws IllegalStateException unless the type is {@code CHUNK}
     */
    Chunk chunk();

    /**
     * Where to go on after this event, with {@link StreamReader#followRun(String, String)} on any node. It is opaque,
     * and safe in a URL or a header.
     *
     * <p>It grows by about eight characters for each stream in progress, and not with the streams that have ended.
     */
    String position();
}

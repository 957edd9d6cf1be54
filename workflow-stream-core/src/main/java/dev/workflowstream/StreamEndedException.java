package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/** A write came after the end, or a follower passed the last chunk of a failed or cancelled stream. */
public final class StreamEndedException extends StreamException {

    private static final long serialVersionUID = 1;

    private final StreamInfo info;

    public StreamEndedException(StreamInfo info) {
        super(
                info.name(),
                "it ended as " + info.state() + " before index " + info.nextIndex()
                        + (info.reason() == null ? "" : ": " + info.reason()),
                null);
        this.info = info;
    }

    /** The stream as it ended. */
    public StreamInfo info() {
        return info;
    }

    /** How it ended. */
    public StreamState state() {
        return info.state();
    }

    /** Why it failed; null in any other state. */
    public @Nullable String reason() {
        return info.reason();
    }
}

package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/**
 * A deadline was missed, or the node is full or shutting down. A reader can resume; a write stored nothing and can be repeated.
 */
public final class StreamUnavailableException extends StreamException {

    private static final long serialVersionUID = 1;

    public StreamUnavailableException(String stream, String problem, @Nullable Throwable cause) {
        super(stream, problem, cause);
    }

    public StreamUnavailableException(StreamPosition position, String problem, @Nullable Throwable cause) {
        super(position, problem, cause);
    }
}

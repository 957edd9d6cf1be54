package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/**
 * A write was sent and no answer came, so it may or may not be stored. One made {@link Batch#at} an index is safe to
 * repeat.
 */
public final class UnknownOutcomeException extends StreamException {

    private static final long serialVersionUID = 1;

    public UnknownOutcomeException(String stream, String problem, @Nullable Throwable cause) {
        super(stream, "the outcome of a write is unknown, so it may or may not be stored: " + problem, cause);
    }
}

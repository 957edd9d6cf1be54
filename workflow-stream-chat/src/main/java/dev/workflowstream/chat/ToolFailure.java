package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;

/**
 * A tool throws it to say what went wrong. The model and the page get its message, and the answer goes on. Of any other
 * exception they learn only that the tool failed.
 */
public final class ToolFailure extends RuntimeException {

    private static final long serialVersionUID = 1;

    /** The message must hold nothing that the user may not see. */
    public ToolFailure(String message) {
        super(requireNonNull(message, "message"));
    }
}

package dev.workflowstream.chat.springai;

import org.jspecify.annotations.Nullable;

/** A failure that another attempt would not mend. */
final class FinalFailure extends RuntimeException {

    private static final long serialVersionUID = 1;

    FinalFailure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}

package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/** The settings, the database or the schema do not allow a start. */
public final class StreamSetupException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final String problem;
    private final String action;

    public StreamSetupException(String problem, String action, @Nullable Throwable cause) {
        super(problem + " " + action, cause);
        this.problem = problem;
        this.action = action;
    }

    /** What is wrong. */
    public String problem() {
        return problem;
    }

    /** What to do about it. */
    public String action() {
        return action;
    }
}

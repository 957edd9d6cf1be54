package dev.workflowstream;

/** The database no longer has what a reader was reading. Resuming cannot succeed. */
public final class StreamGoneException extends StreamException {

    private static final long serialVersionUID = 1;

    public StreamGoneException(StreamPosition position, String problem) {
        super(position, problem, null);
    }

    /** For the follower of a run, which has no position in one stream. */
    public StreamGoneException(String run, String problem) {
        super(run, problem, null);
    }
}

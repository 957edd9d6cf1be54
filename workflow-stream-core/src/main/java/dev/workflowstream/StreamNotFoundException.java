package dev.workflowstream;

/** There is no stream of that name: it was never created, was deleted or has expired. */
public final class StreamNotFoundException extends StreamException {

    private static final long serialVersionUID = 1;

    public StreamNotFoundException(String stream) {
        this(stream, "there is no such stream");
    }

    public StreamNotFoundException(String stream, String problem) {
        super(stream, problem, null);
    }
}

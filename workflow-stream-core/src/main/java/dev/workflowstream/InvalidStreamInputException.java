package dev.workflowstream;

/** A name, chunk or argument is malformed or too large. Nothing was stored. */
public final class InvalidStreamInputException extends StreamException {

    private static final long serialVersionUID = 1;

    public InvalidStreamInputException(String stream, String problem) {
        super(stream, problem, null);
    }

    public InvalidStreamInputException(String stream, String problem, Throwable cause) {
        super(stream, problem, cause);
    }
}

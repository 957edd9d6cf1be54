package dev.workflowstream;

/** A write does not fit the stream as it is. Nothing was stored. */
public final class StreamConflictException extends StreamException {

    private static final long serialVersionUID = 1;

    /** What did not fit. */
    public enum Conflict {
        /** The stream exists with other options. */
        OPTIONS,
        /** The stream has another media type, or holds another kind of chunk. */
        MEDIA_TYPE,
        /** The expected index is past the tail, or holds other bytes. {@code expected()} is the next index. */
        INDEX,
        /** The run has another open stream. */
        RUN_BUSY,
        /** The stream has a producer, and this write is not its own. */
        PRODUCER,
        /** The order key is not after the last one. */
        ORDER,
        /** The sender has moved on to a later epoch, which is {@code expected()}. */
        SENDER_EPOCH,
        /** The sender skipped a number. {@code expected()} is the next one. */
        SENDER_NUMBER
    }

    private final Conflict conflict;
    private final long expected;

    public StreamConflictException(String stream, Conflict conflict, long expected, String problem) {
        super(stream, problem, null);
        this.conflict = conflict;
        this.expected = expected;
    }

    /** What did not fit. */
    public Conflict conflict() {
        return conflict;
    }

    /** The value that would have fitted, where {@link Conflict} names one. */
    public long expected() {
        return expected;
    }
}

package dev.workflowstream.web;

import dev.workflowstream.StreamPosition;

/**
 * A stream as server-sent events, which a browser's {@code EventSource} resumes by itself.
 *
 * @param stream the stream's name
 * @param startIndex where to start if the request has neither {@code Last-Event-ID} nor {@code ?startIndex=}
 * @param showsReason whether the {@code end} event says why a stream failed
 */
public record SseStream(String stream, long startIndex, boolean showsReason) implements StreamResponse {

    /** Serves a stream from where the request says, or else from the first chunk that is kept. */
    public static SseStream of(String stream) {
        return new SseStream(stream, StreamPosition.FIRST_KEPT, false);
    }

    /** Starts here if the request does not say where. */
    public SseStream from(long index) {
        return new SseStream(stream, index, showsReason);
    }

    /** Tells the client why the stream failed. A reason often quotes an exception, so it is hidden by default. */
    public SseStream withFailureReason() {
        return new SseStream(stream, startIndex, true);
    }
}

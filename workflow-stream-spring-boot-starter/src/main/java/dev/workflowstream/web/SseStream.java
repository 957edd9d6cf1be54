package dev.workflowstream.web;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamPosition;

/**
 * A stream, or every stream of a run, as server-sent events, which a browser's {@code EventSource} resumes by itself.
 *
 * <p>A controller may return it inside a {@code ResponseEntity}, an {@code Optional}, a {@code Mono} or a
 * {@code CompletableFuture}. An empty one is a 404, unless the controller has set another status than 200. In a router
 * function, make it the body. A status and headers that the app sets are kept, and {@code no-transform} is added to its
 * {@code Cache-Control}. An error has its own status and is never cached.
 *
 * @param stream the stream's name, or the run's
 * @param startIndex where to start if the request has neither {@code Last-Event-ID} nor {@code ?startIndex=}
 * @param showsReason whether the event for a stream's end says why it failed
 * @param wholeRun whether it is a run
 */
public record SseStream(String stream, long startIndex, boolean showsReason, boolean wholeRun)
        implements StreamResponse {

    public SseStream {
        if (wholeRun && startIndex != StreamPosition.FIRST_KEPT) {
            throw new InvalidStreamInputException(stream, "a start index is for one stream, not for a run");
        }
    }

    /** Serves a stream from where the request says, or else from the first chunk that is kept. */
    public static SseStream of(String stream) {
        return new SseStream(stream, StreamPosition.FIRST_KEPT, false, false);
    }

    /** Serves every stream of a run, including those that are created later, until the client closes the connection. */
    public static SseStream ofRun(String run) {
        return new SseStream(run, StreamPosition.FIRST_KEPT, false, true);
    }

    /** Starts one stream here if the request does not say where. */
    public SseStream from(long index) {
        return new SseStream(stream, index, showsReason, wholeRun);
    }

    /** Tells the client why a stream failed. A reason often quotes an exception, so it is hidden by default. */
    public SseStream withFailureReason() {
        return new SseStream(stream, startIndex, true, wholeRun);
    }
}

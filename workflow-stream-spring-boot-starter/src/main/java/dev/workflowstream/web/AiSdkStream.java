package dev.workflowstream.web;

/**
 * A stream as one message for the Vercel AI SDK's {@code useChat}, always from its first chunk. A JSON stream holds UI
 * message parts, which are sent as they are; a text stream holds tokens, which become one text part.
 *
 * @param name a stream's name, or a run's if {@code resuming}
 * @param resuming see {@link #resume}
 * @param showsReason whether the {@code error} part says why a stream failed
 */
public record AiSdkStream(String name, boolean resuming, boolean showsReason) implements StreamResponse {

    /** Serves one stream: the answer to the {@code POST} that started it. */
    public static AiSdkStream of(String stream) {
        return new AiSdkStream(stream, false, false);
    }

    /**
     * Serves a run's latest stream if that is still open, or if its id is above the request's {@code ?afterStream=}.
     * Otherwise it answers 204: nothing to resume. A page that sends the stream id of the last answer in its history,
     * or 0 for none, so gets an answer that has ended since.
     */
    public static AiSdkStream resume(String run) {
        return new AiSdkStream(run, true, false);
    }

    /** Tells the client why the stream failed. A reason often quotes an exception, so it is hidden by default. */
    public AiSdkStream withFailureReason() {
        return new AiSdkStream(name, resuming, true);
    }
}

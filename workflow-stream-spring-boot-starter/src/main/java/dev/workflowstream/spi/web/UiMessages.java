package dev.workflowstream.spi.web;

import org.springframework.http.HttpHeaders;

/** What every response in the AI SDK's UI message stream has in common. */
public final class UiMessages {

    /** Stands for a failure's reason, which often quotes an exception. */
    public static final String FAILED = "The answer failed.";

    /** For a response that cannot go on, though its answer may. */
    public static final String INTERRUPTED = "The answer was interrupted.";

    /** The last frame. */
    public static final String DONE = "data: [DONE]\n\n";

    private UiMessages() {}

    /** Names the format and its version. */
    public static void announce(HttpHeaders headers) {
        headers.set("x-vercel-ai-ui-message-stream", "v1");
    }
}

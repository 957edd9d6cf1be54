package dev.workflowstream.benchmarks.load;

/** How an answer gets from the model to its client. */
public enum Route {
    FLUX("A plain `Flux`, with nothing stored"),
    REDIS("The same `Flux` through Redis Streams"),
    CHAT("`POST /api/chat`"),
    PIPE("`pipeText` on one node, `SseStream` on another");

    public final String label;

    Route(String label) {
        this.label = label;
    }
}

package dev.workflowstream.benchmarks.chat;

/** How a product takes an answer from its source to its follower. It lives as long as its process. */
interface Carrier {

    /** Starts writing and following an answer. It may block, as the thread of a web request may. */
    void open(Answer answer) throws Exception;

    /** The milliseconds for which the product now gathers tokens, if it says. */
    default double pacing() {
        return Double.NaN;
    }
}

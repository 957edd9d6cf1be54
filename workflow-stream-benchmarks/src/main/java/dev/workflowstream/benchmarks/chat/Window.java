package dev.workflowstream.benchmarks.chat;

/**
 * What followers saw in a stretch of time. Delays are in milliseconds from when a token was due, or NaN.
 *
 * @param heldBack tokens that fell due while their source had been asked for none
 * @param open answers whose follower has not seen the end
 * @param overdue those of them whose last token was due over 2 s ago
 * @param wrong the first wrong or missing token so far, or empty
 * @param error the first failure that the product reported so far, or empty
 */
public record Window(
        double seconds,
        long delivered,
        long heldBack,
        double p50,
        double p99,
        double firstP50,
        int open,
        long overdue,
        String wrong,
        String error) {

    public static final int TOKENS_PER_SECOND = 1000 / Answer.TICK_MILLIS;
    public static final int TOKENS_PER_ANSWER = Answer.TICKS;

    /** Tokens delivered for each token that this many answers offer. */
    public double share(int answers) {
        return delivered / (seconds * answers * TOKENS_PER_SECOND);
    }

    public String failure() {
        return error.isEmpty() ? wrong : error;
    }

    /** The one definition. A delay that grows by over 2% of the window shows as tokens not delivered. */
    public boolean sustains(int answers) {
        return share(answers) >= 0.98 && p99 <= 500 && overdue == 0 && failure().isEmpty();
    }
}

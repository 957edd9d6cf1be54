package dev.workflowstream.benchmarks.load;

/**
 * What the clients saw in some seconds. Delays are in milliseconds.
 *
 * @param tokens that arrived
 * @param answers that ended with every token
 * @param refused questions that got 503 with {@code Retry-After}
 * @param failed answers that ended in any other way
 * @param failure what went wrong first, or empty
 */
public record Window(
        double seconds, long tokens, double p50, double p99, int answers, int refused, int failed, String failure) {

    public static final int LONGEST_P99 = 300;

    /** A client asks again only when its last token has arrived, which takes up to a twentieth off the load. */
    private static final double LEAST_SHARE = 0.94;

    /** How many answers at once its tokens amount to. */
    public double served() {
        return tokens / seconds / Script.TOKENS_PER_SECOND;
    }

    @Override
    public String toString() {
        return "%.0f served, p50 %.0f ms, p99 %.0f ms, %d refused, %d failed %s"
                .formatted(served(), p50, p99, refused, failed, failure);
    }

    public boolean sustains(int clients) {
        return p99 <= LONGEST_P99 && refused == 0 && failed == 0 && served() >= LEAST_SHARE * clients;
    }
}

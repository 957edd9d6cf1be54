package dev.workflowstream.internal.writing;

/**
 * How long the writes that did not fit into a commit have lately been overdue. That grows whichever is short: the node's
 * cores or the database. It stays 0 for a database that is far away but keeps up. Any thread may call.
 */
final class Lag {

    private static final double SMOOTHING = 500e6;
    private static final double LONGEST_STEP = 100e6;
    private static final double LONGEST_WAIT = 130e6;

    /** Refusals keep the lag at this on average. */
    private static final double TARGET = 25e6;

    /** So much more lag takes the share that is refused from none to all. */
    private static final double SPAN = 35e6;

    /** A lag that stays off its target for this long has added as much again to the debt. */
    private static final double PATIENCE = 2e9;

    /** What a node that has kept up may use to work off a pause for garbage collection. */
    private static final double MOST_CREDIT = 2;

    private volatile double nanos;

    /** How far the lag has been off its target, summed over time. It is negative on a node that has kept up. */
    private volatile double debt = -MOST_CREDIT;

    private long seenAt;

    Lag(long now) {
        seenAt = now;
    }

    /** {@code wait} is that of the write that was left behind longest, or 0 if none was. */
    synchronized void see(long now, long wait) {
        // A long wait after a long silence is a pause, and says no more than a short one.
        double step = Math.min(LONGEST_STEP, (double) Math.max(0, now - seenAt));
        nanos += (Math.min((double) wait, LONGEST_WAIT) - nanos) * step / SMOOTHING;
        debt = Math.min(1, Math.max(-MOST_CREDIT, debt + offTarget() * step / PATIENCE));
        seenAt = now;
    }

    long nanos() {
        return (long) nanos;
    }

    /** The share of new work to refuse, from 0 to 1. It rises by degrees, so that the load settles and does not swing. */
    double excess() {
        return Math.min(1, Math.max(0, offTarget() + debt));
    }

    private double offTarget() {
        return (nanos - TARGET) / SPAN;
    }
}

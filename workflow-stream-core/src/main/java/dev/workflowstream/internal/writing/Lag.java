package dev.workflowstream.internal.writing;

/**
 * How long the writes that did not fit into a commit have lately been overdue. That grows whichever is short: the node's
 * cores or the database. It stays 0 for a database that is far away but keeps up. It is smoothed, so that one pause for
 * garbage collection is no overload. Any thread may call.
 */
final class Lag {

    private static final double SMOOTHING = 500e6;
    private static final double HARMLESS = 30e6;
    private static final double TOO_LONG = 65e6;

    private volatile double nanos;
    private long seenAt;

    Lag(long now) {
        seenAt = now;
    }

    /** {@code wait} is that of the write that was left behind longest, or 0 if none was. */
    synchronized void see(long now, long wait) {
        // A long wait after a long silence is a pause, and says no more than a short one.
        nanos += (Math.min((double) wait, 2 * TOO_LONG) - nanos) * Math.min(0.2, Math.max(0, now - seenAt) / SMOOTHING);
        seenAt = now;
    }

    long nanos() {
        return (long) nanos;
    }

    /** The share of new work to refuse, from 0 to 1. It rises by degrees, so that the load settles and does not swing. */
    double excess() {
        return Math.min(1, Math.max(0, (nanos - HARMLESS) / (TOO_LONG - HARMLESS)));
    }
}

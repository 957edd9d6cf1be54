package dev.workflowstream.internal.writing;

import java.time.Duration;

/**
 * Decides when a pipe's items are due. The database's cost is per row, so the more pipes are busy, the longer each
 * gathers items for one. Each waits from its own oldest item, so the pipes stay spread over time. Any thread may call.
 */
final class Pacer {
    /** Pipes that are due within one tick share a commit. */
    private static final long TICK = 10_000_000;

    /** From so many pipes on, a node counts as busy. */
    static final int BUSY = 100;

    /** Pipes gather for as long as they may before the lag counts as an overload. */
    private static final int DELAY_PER_LAG = 6;

    private static final long WINDOW = 1_000_000_000;

    private final long maxDelay;
    private final Lag lag;
    private long window;
    private int busyNow;
    private int busyBefore;

    Pacer(Duration maxDelay, Lag lag) {
        this.maxDelay = maxDelay.toNanos();
        this.lag = lag;
    }

    /**
     * Nothing up to a hundred busy pipes. Then 0.1 ms for each, until a person could begin to notice, and past that only
     * as the committer falls behind.
     */
    synchronized long delay(long now) {
        long current = now / WINDOW;
        if (current > window || current < window - 1) {
            busyBefore = current == window + 1 ? busyNow : 0;
            busyNow = 0;
            window = current;
        }
        long busy = Math.max(busyNow, busyBefore);
        long usual = Math.min(busy * 100_000, 100_000_000);
        return busy < BUSY ? 0 : Math.min(maxDelay, usual + DELAY_PER_LAG * lag.nanos());
    }

    /** On a busy node an end joins the next tick's commit. */
    long endDue(long now) {
        return delay(now) == 0 ? now : tickAfter(now);
    }

    private static long tickAfter(long time) {
        return (Math.floorDiv(time, TICK) + 1) * TICK;
    }

    /** One pipe's place. */
    final class Pace {
        private boolean started;
        private long lastWindow;

        /** When the items that begin to gather now are due. A pipe's first item never waits. */
        long due(long now) {
            synchronized (Pacer.this) {
                long delay = delay(now);
                busyNow += started && lastWindow == window ? 0 : 1;
                lastWindow = window;
                boolean waits = started && delay > 0;
                started = true;
                return waits ? tickAfter(now + delay) : now;
            }
        }
    }
}

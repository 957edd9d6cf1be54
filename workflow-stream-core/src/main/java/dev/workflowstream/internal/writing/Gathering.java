package dev.workflowstream.internal.writing;

import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Callers that write in a loop split into two groups that take turns, so each waits for two commits. That keeps a fast
 * database busy. After a slow commit it is quicker to give those just released a moment to join the others. It affects
 * only timing. One thread waits; any thread may call the rest.
 */
final class Gathering {

    private static final int FEWEST_CALLERS = 5;
    private static final Duration LONGEST_WAIT = Duration.ofMillis(1);

    /** A statement is slow if waking its callers and storing their next writes would take less time than it did. */
    private static final long NANOS_AT_LEAST = 400_000;

    private static final long NANOS_FOR_EACH_CALLER = 16_000;

    private final AtomicInteger missing = new AtomicInteger();
    private volatile Deadline until = Deadline.after(Duration.ZERO);
    private volatile @Nullable Thread waiting;

    /** So many blocked callers are about to be released by a statement that took so long. */
    void releasing(int callers, long nanos) {
        if (callers >= FEWEST_CALLERS && nanos > NANOS_AT_LEAST + callers * NANOS_FOR_EACH_CALLER) {
            until = Deadline.after(Duration.ofNanos(nanos / 2)).orSooner(LONGEST_WAIT);
            missing.set(callers);
        }
    }

    /** A blocking write has been queued. */
    void arrived() {
        if (missing.get() > 0 && missing.decrementAndGet() == 0) {
            LockSupport.unpark(waiting);
        }
    }

    void await() {
        waiting = Thread.currentThread();
        while (missing.get() > 0 && !until.passed()) {
            LockSupport.parkNanos(until.nanosLeft());
        }
        missing.set(0);
    }
}

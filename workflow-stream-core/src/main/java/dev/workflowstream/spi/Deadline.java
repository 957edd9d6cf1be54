package dev.workflowstream.spi;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A moment on the monotonic clock. */
public record Deadline(long nanoTime) {

    private static final Duration LONGEST = Duration.ofDays(36_500);

    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + (wait.compareTo(LONGEST) > 0 ? LONGEST : wait).toNanos());
    }

    public Deadline plus(Duration more) {
        return new Deadline(nanoTime + more.toNanos());
    }

    public Deadline orSooner(Duration wait) {
        Deadline other = after(wait);
        return other.isBefore(this) ? other : this;
    }

    public boolean isBefore(Deadline other) {
        return nanoTime - other.nanoTime < 0;
    }

    public boolean passed() {
        return nanosLeft() <= 0;
    }

    public long nanosLeft() {
        return nanoTime - System.nanoTime();
    }

    /** At least 1, because the drivers and the database read 0 as "no limit". */
    public int millisLeft() {
        return (int) Math.min(Integer.MAX_VALUE, Math.max(1, nanosLeft() / 1_000_000));
    }

    /** Names a deadline as users know it, such as "workflow.stream.deadlines.page (30000 ms)". */
    public static String property(String name, Duration value) {
        return "workflow.stream.deadlines." + name + " (" + value.toMillis() + " ms)";
    }

    /** Waits for a condition that nothing signals, and returns whether it holds. An interrupt ends the wait. */
    public boolean await(BooleanSupplier condition) {
        while (!condition.getAsBoolean() && !passed() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(Math.min(nanosLeft(), 5_000_000));
        }
        return condition.getAsBoolean();
    }
}

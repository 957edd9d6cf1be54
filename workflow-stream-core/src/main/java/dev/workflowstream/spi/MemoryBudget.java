package dev.workflowstream.spi;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes that are held against one of the {@code memory.*} limits. It only counts, and may go over: what happens
 * then is for its owner to decide, who waits, refuses or drops the oldest. Any thread may call, and none blocks.
 */
public final class MemoryBudget {

    private final long limit;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return used.get();
    }

    /** Counts bytes that are taken, or given back if negative. */
    public void add(long bytes) {
        used.addAndGet(bytes);
    }

    /** Whether so many more bytes would keep it within the limit. */
    public boolean fits(long bytes) {
        return bytes <= limit - used.get();
    }

    /** Whether not even one more byte fits. */
    public boolean isFull() {
        return !fits(1);
    }

    /** Whether it holds more than the limit. */
    public boolean isExceeded() {
        return !fits(0);
    }

    /**
     * A bean that adds a module's own budget to the meter {@code workflow.stream.memory}.
     *
     * @param name the value of the tag {@code use}
     */
    public record Named(String name, MemoryBudget budget) {}
}

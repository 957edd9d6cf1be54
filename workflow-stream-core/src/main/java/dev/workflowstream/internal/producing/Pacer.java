package dev.workflowstream.internal.producing;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Decides when pipes commit. The database's cost is per row, so the more pipes are busy, the longer each gathers items
 * for one. A pipe's first item never waits, and its end at most a tick. Each waits from its own oldest item, so the
 * pipes stay spread over time. Any thread may call.
 */
final class Pacer {

    /** Pipes that are due within one tick share a commit. */
    static final Duration TICK = Duration.ofMillis(10);

    private static final long WINDOW_NANOS = 1_000_000_000;

    /** Runs a task once, a tick from now. */
    private final Consumer<Runnable> nextTick;

    private final LongSupplier ticker;
    private final long maxDelay;
    private final Queue<Pace> waiting = new ArrayDeque<>();
    private final List<Pace> ending = new ArrayList<>();
    private boolean ticking;
    private long window;
    private int busyNow;
    private int busyBefore;

    Pacer(Duration maxDelay, LongSupplier ticker, Consumer<Runnable> nextTick) {
        this.maxDelay = maxDelay.toNanos();
        this.ticker = ticker;
        this.nextTick = nextTick;
    }

    /** How long a pipe gathers at present. */
    synchronized Duration delay() {
        turnWindow(ticker.getAsLong());
        return Duration.ofNanos(delayNanos());
    }

    /**
     * Nothing up to a hundred busy pipes. Then 0.1 ms for each, until a person could begin to notice, and past that
     * only what it takes to stay within 50,000 rows a second.
     */
    private long delayNanos() {
        long busy = Math.max(busyNow, busyBefore);
        return busy < 100 ? 0 : Math.min(maxDelay, Math.max(Math.min(busy * 100_000, 102_000_000), busy * 20_000));
    }

    private void turnWindow(long now) {
        long current = now / WINDOW_NANOS;
        if (current != window) {
            busyBefore = current == window + 1 ? busyNow : 0;
            busyNow = 0;
            window = current;
        }
    }

    private void tick() {
        List<Pace> due = new ArrayList<>();
        synchronized (this) {
            due.addAll(ending);
            ending.clear();
            long before = ticker.getAsLong() - delayNanos();
            while (!waiting.isEmpty() && waiting.element().since - before <= 0) {
                waiting.element().queued = false;
                due.add(waiting.remove());
            }
            ticking = !waiting.isEmpty();
            if (ticking) {
                nextTick.accept(this::tick);
            }
        }
        due.forEach(pace -> pace.flushLater.run());
    }

    /** One pipe's place. */
    final class Pace {

        private final Runnable flushNow;
        private final Runnable flushLater;
        private boolean started;
        private long lastWindow;
        private long since;
        private volatile boolean queued;

        Pace(Runnable flushNow, Runnable flushLater) {
            this.flushNow = flushNow;
            this.flushLater = flushLater;
        }

        /** Has the pipe flushed, now or later. */
        void itemCame() {
            if (!queued && !mayWait()) {
                flushNow.run();
            }
        }

        /** On a busy node the last items join the next tick's commit, and the ends of that tick share another. */
        void sourceEnded() {
            synchronized (Pacer.this) {
                if (queued) {
                    ending.add(this);
                    return;
                }
            }
            flushNow.run();
        }

        private boolean mayWait() {
            synchronized (Pacer.this) {
                since = ticker.getAsLong();
                turnWindow(since);
                busyNow += started && lastWindow == window ? 0 : 1;
                lastWindow = window;
                boolean waits = started && delayNanos() > 0;
                started = true;
                if (waits) {
                    queued = true;
                    waiting.add(this);
                    if (!ticking) {
                        ticking = true;
                        nextTick.accept(Pacer.this::tick);
                    }
                }
                return waits;
            }
        }
    }
}

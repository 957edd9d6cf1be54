package dev.workflowstream.benchmarks.chat;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.apache.commons.logging.LogFactory;

/** What has become of a node's answers. Any thread may record; one takes the windows. */
final class Tally {

    private static final long OVERDUE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Recorder micros = new Recorder(TimeUnit.HOURS.toMicros(1), 3);
    private final Recorder firstMicros = new Recorder(TimeUnit.HOURS.toMicros(1), 3);
    private final LongAdder heldBack = new LongAdder();
    private final Set<Answer> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<String> wrong = new AtomicReference<>("");
    private final AtomicReference<String> error = new AtomicReference<>("");
    private long windowBegan = System.nanoTime();

    void opened(Answer answer) {
        open.add(answer);
    }

    void closed(Answer answer) {
        open.remove(answer);
    }

    void heldBack(int tokens) {
        heldBack.add(tokens);
    }

    void delivered(int index, long delayNanos) {
        micros.recordValue(delayNanos / 1000);
        if (index == 0) {
            firstMicros.recordValue(delayNanos / 1000);
        }
    }

    void wrong(String what) {
        wrong.compareAndSet("", what);
    }

    void failed(Throwable cause) {
        if (error.compareAndSet("", cause.toString())) {
            LogFactory.getLog(Tally.class).error("An answer failed", cause);
        }
    }

    private static double millis(Histogram micros, int percentile) {
        return micros.getTotalCount() == 0 ? Double.NaN : micros.getValueAtPercentile(percentile) / 1e3;
    }

    /** Ends a window and begins the next. */
    Window window() {
        long now = System.nanoTime();
        double seconds = (now - windowBegan) / 1e9;
        windowBegan = now;
        Histogram delays = micros.getIntervalHistogram();
        return new Window(
                seconds,
                delays.getTotalCount(),
                heldBack.sumThenReset(),
                millis(delays, 50),
                millis(delays, 99),
                millis(firstMicros.getIntervalHistogram(), 50),
                open.size(),
                open.stream()
                        .filter(answer -> now - answer.lastDue() > OVERDUE_NANOS)
                        .count(),
                requireNonNull(wrong.get()),
                requireNonNull(error.get()));
    }
}

package dev.workflowstream.internal.events;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.spi.EndedEvents.Report;
import dev.workflowstream.spi.EndedEvents.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The events that this node has taken for one group. Each is waiting, then running, then reported. It takes many at a
 * time only while its handlers are quick, and gives back those that wait long, so that other nodes get their share. Any
 * thread may call.
 */
final class Inbox {

    /** The most handlers of one group that run at once. */
    static final int HANDLERS = 4;

    private static final int MOST_TAKEN = 256;
    private static final long QUICK_NANOS = 50_000_000;
    private static final long STALE_NANOS = 1_000_000_000;

    private final String group;
    private final LongSupplier ticker;
    private final Queue<StreamEndedEvent> waiting = new ArrayDeque<>();
    private final Set<Long> running = new HashSet<>();
    private final List<Report> reports = new ArrayList<>();
    private boolean mayHaveMore;
    private int asked;
    private int lastTaken;
    private long takenAt;

    Inbox(String group, LongSupplier ticker) {
        this.group = group;
        this.ticker = ticker;
    }

    /** The database may have events for it. */
    synchronized void hint() {
        mayHaveMore = true;
    }

    /** How many events to take now. */
    synchronized int ask() {
        if (!mayHaveMore || !waiting.isEmpty() || running.size() >= HANDLERS) {
            return 0;
        }
        mayHaveMore = false;
        int free = HANDLERS - running.size();
        asked = ticker.getAsLong() - takenAt < QUICK_NANOS ? Math.min(MOST_TAKEN, Math.max(free, 4 * lastTaken)) : free;
        return asked;
    }

    /** Takes the answer to {@link #ask}. One that is running still can come again after an outage, and is left out. */
    synchronized void add(List<StreamEndedEvent> events) {
        events.stream().filter(event -> !running.contains(event.streamId())).forEach(waiting::add);
        mayHaveMore |= events.size() == asked;
        lastTaken = events.size();
        takenAt = ticker.getAsLong();
    }

    synchronized int waiting() {
        return waiting.size();
    }

    synchronized @Nullable StreamEndedEvent start() {
        StreamEndedEvent event = waiting.poll();
        if (event != null) {
            running.add(event.streamId());
        }
        return event;
    }

    /** Returns whether to report it now, rather than along with those that are about to finish. */
    synchronized boolean finish(long streamId, boolean handled) {
        running.remove(streamId);
        reports.add(new Report(group, streamId, handled ? Verdict.HANDLED : Verdict.FAILED));
        return waiting.isEmpty() || ticker.getAsLong() - takenAt >= QUICK_NANOS;
    }

    /** What the database has yet to hear. It is repeated until {@link #reported}. */
    synchronized List<Report> reports(boolean served) {
        if (!waiting.isEmpty() && (!served || ticker.getAsLong() - takenAt >= STALE_NANOS)) {
            waiting.forEach(event -> reports.add(new Report(group, event.streamId(), Verdict.RETURNED)));
            waiting.clear();
            mayHaveMore = true;
        }
        return List.copyOf(reports);
    }

    synchronized void reported(int count) {
        reports.subList(0, count).clear();
    }

    /** The events that must stay hidden from other nodes. */
    synchronized List<Report> held() {
        List<Report> held = new ArrayList<>();
        waiting.forEach(event -> held.add(new Report(group, event.streamId(), Verdict.HELD)));
        running.forEach(streamId -> held.add(new Report(group, streamId, Verdict.HELD)));
        return held;
    }

    synchronized boolean isEmpty() {
        return waiting.isEmpty() && running.isEmpty() && reports.isEmpty();
    }
}

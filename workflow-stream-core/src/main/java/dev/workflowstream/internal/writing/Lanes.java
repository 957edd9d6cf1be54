package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of a node, by name and by when they are due. A stream has a lane only while it has unsettled writes. It has
 * no thread and reads no clock but the one that it is given. Any thread may call.
 */
@SuppressWarnings("ReferenceEquality")
final class Lanes {
    /** Each stream in a group takes a slot in PostgreSQL's lock table. */
    static final int MAX_GROUP = 256;

    /** A lane's place in the queue. One that the lane has replaced is dropped when it comes up. */
    record Ticket(Lane lane, long due) {}

    private static final Comparator<Ticket> BY_DUE_TIME = (one, other) -> Long.signum(one.due - other.due);

    final StreamSettings settings;
    final Holes holes = new Holes();
    final Outage outage = new Outage();
    final Pacer pacer;
    final ProducerMemory producerMemory;

    /** The bytes of plain writes. */
    final MemoryBudget budget;

    private final Measurements measurements;
    private final LongSupplier clock;
    private final LongConsumer wakeAt;
    private final Map<String, Lane> byName = new ConcurrentHashMap<>();

    /** Lanes with only the items that a pipe has gathered. This object's lock guards both queues, under a lane's. */
    private final Queue<Ticket> paced = new PriorityQueue<>(BY_DUE_TIME);

    private final Queue<Ticket> prompt = new PriorityQueue<>(BY_DUE_TIME);

    private final Lag lag;
    private volatile boolean closed;

    /** {@code wakeAt} is told when {@link #takeDue} will next have something, and must not block. */
    Lanes(StreamSettings settings, Measurements measurements, LongSupplier clock, LongConsumer wakeAt) {
        this.settings = settings;
        this.measurements = measurements;
        this.clock = clock;
        this.wakeAt = wakeAt;
        lag = new Lag(now());
        pacer = new Pacer(settings.getPipes().getMaxDelay(), lag);
        producerMemory = new ProducerMemory(settings.getMemory().getProducers());
        budget = new MemoryBudget(settings.getMemory().getAppends().toBytes());
    }

    long now() {
        return clock.getAsLong();
    }

    /** Runs an action under the lock of a stream's lane. */
    <T> T with(String stream, Function<Lane, T> action) {
        while (true) {
            Lane found = byName.get(stream);
            Lane lane = found != null ? found : byName.computeIfAbsent(stream, name -> new Lane(name, this));
            T result = lane.locked(() -> action.apply(lane));
            if (result != null) {
                return result;
            }
        }
    }

    /** Likewise, given a lane that the stream has had. */
    <T> T with(String stream, @Nullable Lane known, Function<Lane, T> action) {
        T result = known == null ? null : known.locked(() -> action.apply(known));
        return result != null ? result : with(stream, action);
    }

    void change(String stream, Consumer<Lane> action) {
        var unused = with(stream, lane -> {
            action.accept(lane);
            return true;
        });
    }

    /** Accepts a plain write, unless it has an error already or gets one here. */
    void add(Write write, @Nullable StreamException error) {
        change(write.stream(), lane -> {
            lane.add(write); // First, so that closing either refuses it or waits for it.
            StreamException refusal = error != null
                    ? error
                    : closed ? write.cutShort("this node is shutting down", null) : holes.admit(write);
            if (refusal != null) {
                lane.fail(each -> each == write ? refusal : null);
            }
        });
    }

    /** Fails a plain write with the error that it has under the lock, if it has one and is not settled. */
    void withdraw(Write write, Function<Write, @Nullable StreamException> error) {
        change(write.stream(), lane -> lane.fail(each -> each == write ? error.apply(write) : null));
    }

    /** One stream gets half of the room, so one that is locked blocks no other. */
    boolean hasRoom(String stream) {
        Lane lane = byName.get(stream);
        return closed || (!budget.isFull() && (lane == null || lane.plainBytes() < budget.limit() / 2));
    }

    /** The unsettled async writes of a stream, in order. */
    List<Write> asyncWrites(String stream) {
        return with(
                stream,
                lane -> lane.writes().stream().filter(write -> write.async).toList());
    }

    /** The lanes for one commit, longest due first. While others are due too, paced ones get every second place. */
    List<Lane> takeDue() {
        List<Lane> due = new ArrayList<>();
        long now = now();
        for (Ticket ticket; due.size() < MAX_GROUP && (ticket = pollDue(now, due.size() % 2 == 1)) != null; ) {
            if (ticket.lane.take(ticket)) {
                due.add(ticket.lane);
            }
        }
        noteLag(now);
        return due;
    }

    /** The share of new answers to refuse. Only commits renew the lag, so that of a load which has gone does not count. */
    double excess() {
        return byName.size() < Pacer.BUSY ? 0 : lag.excess();
    }

    private synchronized void noteLag(long now) {
        Ticket next = earlier(prompt.peek(), paced.peek());
        lag.see(now, next == null ? 0 : Math.max(0, now - next.due));
    }

    /** Asks to be woken for the lane that is due next, if there is one. */
    synchronized void wakeForNext() {
        Ticket next = earlier(prompt.peek(), paced.peek());
        if (next != null) {
            wakeAt.accept(next.due);
        }
    }

    void expire() {
        long now = now();
        byName.values().forEach(lane -> lane.expire(now));
    }

    /** Counts a missed {@code deadlines.append}, and says so. */
    String overdue(String waitedFor) {
        measurements.missedDeadline("append");
        Duration limit = settings.getDeadlines().getAppend();
        return "the write waited for " + waitedFor + " until " + Deadline.property("append", limit);
    }

    @Nullable
    Throwable cause() {
        return outage.cause();
    }

    /** Refuses further plain writes. */
    void close() {
        closed = true;
    }

    synchronized Ticket schedule(Lane lane, long due, boolean isPaced) {
        Ticket ticket = new Ticket(lane, due);
        (isPaced ? paced : prompt).add(ticket);
        if (earlier(prompt.peek(), paced.peek()) == ticket) {
            wakeAt.accept(due);
        }
        return ticket;
    }

    void retire(Lane lane) {
        byName.remove(lane.stream, lane);
    }

    private synchronized @Nullable Ticket pollDue(long now, boolean pacedFirst) {
        Queue<Ticket> first = pacedFirst ? paced : prompt;
        Queue<Ticket> second = pacedFirst ? prompt : paced;
        return isDue(first, now) ? first.remove() : isDue(second, now) ? second.remove() : null;
    }

    private static boolean isDue(Queue<Ticket> queue, long now) {
        return !queue.isEmpty() && queue.element().due - now <= 0;
    }

    private static @Nullable Ticket earlier(@Nullable Ticket one, @Nullable Ticket other) {
        return one == null || (other != null && other.due - one.due < 0) ? other : one;
    }
}

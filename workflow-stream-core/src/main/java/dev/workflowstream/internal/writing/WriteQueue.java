package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The writes that a node has accepted and not yet settled. Each stream has one lane, and a lane has at most one turn
 * out, so call order is stream order. It has no thread and reads no clock but its ticker. Any thread may call.
 */
final class WriteQueue {

    /** Each stream in a group takes a slot in PostgreSQL's lock table. */
    static final int MAX_STREAMS = 256;

    /** Lets a statement that was sent just before the deadline answer, so that its outcome is known. */
    static final Duration GRACE = Duration.ofMillis(500);

    static final long MAX_TURN_BYTES = 1 << 20;
    static final long MAX_GROUP_BYTES = 4 << 20;

    /** Makes the error for a write whose deadline has passed. */
    @FunctionalInterface
    interface Overdue {
        StreamException error(String stream, boolean sent, String waitedFor);
    }

    /**
     * A lane's first writes, which make one entry of a statement. Whoever took it owns them until it ends the turn.
     *
     * @param misses how many times in a row the stream was found locked
     */
    record Turn(Lane lane, List<Write> writes, int misses) {}

    static final class Lane {

        final String stream;
        private final Deque<Write> waiting = new ArrayDeque<>(2);
        private List<Write> sent = List.of();
        private long bytes;
        private int misses;

        /** Whether it is in the ready list, or resting before it returns there. */
        private boolean scheduled;

        private Lane(String stream) {
            this.stream = stream;
        }

        private Stream<Write> writes() {
            return Stream.concat(sent.stream(), waiting.stream());
        }
    }

    private final MemoryBudget budget;
    private final LongSupplier ticker;
    private final Overdue overdue;

    /** Linked, so that a sweep costs no more after a burst has grown the table. */
    private final Map<String, Lane> lanes = new LinkedHashMap<>();

    private final Deque<Lane> ready = new ArrayDeque<>();
    private final Deque<Lane> readyPaced = new ArrayDeque<>();
    private final Holes holes = new Holes();
    private int waiters;
    private boolean closed;

    WriteQueue(long limit, LongSupplier ticker, Overdue overdue) {
        this.budget = new MemoryBudget(limit);
        this.ticker = ticker;
        this.overdue = overdue;
    }

    /** Accepts a write or fails it. Returns whether it is the only one on this node. */
    synchronized boolean add(Write write) {
        StreamException refusal =
                closed ? Refusals.unavailable(write.stream(), "this node is shutting down", null) : admit(write);
        if (refusal != null) {
            write.outcome.completeExceptionally(refusal);
            return false;
        }
        Lane lane = lanes.computeIfAbsent(write.stream(), Lane::new);
        lane.waiting.add(write);
        count(lane, write.weight);
        schedule(lane);
        return budget.used() == write.weight;
    }

    /** Like {@link #add}, once there is room. One stream gets half of it, so one that is locked blocks no other. */
    synchronized void addWhenRoom(Write write) {
        try {
            while (!closed && !hasRoom(write.stream())) {
                if (isPast(write.deadline)) {
                    fail(write, overdue.error(write.stream(), false, "room in workflow.stream.memory.appends"));
                    return;
                }
                await();
            }
            add(write);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            fail(write, Refusals.interrupted(write.stream(), false));
        }
    }

    synchronized boolean hasRoom(String stream) {
        Lane lane = lanes.get(stream);
        return !budget.isFull() && (lane == null || lane.bytes < budget.limit() / 2);
    }

    /** The error for a write that would follow a failed async append of its thread, or null if it may go ahead. */
    synchronized @Nullable StreamException admit(Write write) {
        StreamException refusal = holes.refusal(write);
        if (refusal == null) {
            holes.passedBy(write);
        }
        return refusal;
    }

    /** The failure of one of that thread's async writes has been thrown, so its owner knows what it is doing. */
    synchronized void forgetFailure(String stream, long caller) {
        holes.forget(stream, caller);
    }

    synchronized boolean hasReady() {
        return readyLanes() > 0;
    }

    synchronized int readyLanes() {
        return ready.size() + readyPaced.size();
    }

    /** Takes a turn from each of the first ready lanes. While others are ready, paced ones get every second place. */
    synchronized List<Turn> take(int maxStreams) {
        List<Turn> group = new ArrayList<>();
        long groupBytes = 0;
        while (hasReady() && group.size() < maxStreams && groupBytes < MAX_GROUP_BYTES) {
            Lane lane =
                    (ready.isEmpty() || (group.size() % 2 == 1 && !readyPaced.isEmpty()) ? readyPaced : ready).remove();
            lane.scheduled = false;
            List<Write> writes = new ArrayList<>(1);
            long turnBytes = 0;
            for (Write next; (next = lane.waiting.peek()) != null; turnBytes += next.weight) {
                if (!writes.isEmpty()
                        && !(writes.get(0).mergesWith(next) && turnBytes + next.weight <= MAX_TURN_BYTES)) {
                    break;
                }
                writes.add(lane.waiting.remove());
            }
            lane.sent = writes;
            groupBytes += turnBytes;
            if (writes.isEmpty()) {
                schedule(lane);
            } else {
                group.add(new Turn(lane, writes, lane.misses));
            }
        }
        return group;
    }

    /** Ends turns that succeeded. Their writes are for the caller to complete. */
    synchronized void finish(List<Turn> turns) {
        for (Turn turn : turns) {
            turn.lane().sent = List.of();
            turn.lane().misses = 0;
            turn.writes().forEach(write -> count(turn.lane(), -write.weight));
            schedule(turn.lane());
        }
    }

    /** Ends a turn that did not succeed. Its writes that have an error fail, and the rest go first in the next turn. */
    synchronized void giveBack(Turn turn, Function<Write, @Nullable StreamException> errors) {
        Lane lane = turn.lane();
        lane.sent = List.of();
        for (int i = turn.writes().size() - 1; i >= 0; i--) {
            Write write = turn.writes().get(i);
            StreamException error = write.outcome.isDone() ? null : errors.apply(write);
            if (error != null) {
                fail(write, error);
            }
            if (write.outcome.isDone()) {
                count(lane, -write.weight);
            } else {
                lane.waiting.addFirst(write);
            }
        }
        schedule(lane);
    }

    /** Ends a turn that found its stream locked. The lane has no other until {@link #resume}. */
    synchronized void rest(Turn turn) {
        turn.lane().scheduled = true;
        turn.lane().misses++;
        giveBack(turn, write -> null);
    }

    synchronized void resume(Lane lane) {
        lane.scheduled = false;
        schedule(lane);
    }

    /** Fails a write unless it has been sent or settled. Returns whether it did. */
    synchronized boolean withdraw(Write write, StreamException error) {
        Lane lane = lanes.get(write.stream());
        boolean waiting = lane != null && lane.waiting.contains(write);
        if (waiting) {
            fail(write, error);
        }
        return waiting;
    }

    /** Fails a write that cannot get its lock, as soon as it is back from trying. */
    synchronized void withdrawSoon(Write write, StreamException error) throws InterruptedException {
        while (!write.outcome.isDone() && !withdraw(write, error)) {
            await();
        }
    }

    /** Fails the writes whose deadline has passed. */
    synchronized void expire() {
        for (Lane lane : lanes.values()) {
            for (Write write : lane.sent) {
                if (!write.outcome.isDone() && isPast(write.deadline.plus(GRACE))) {
                    fail(write, overdue.error(lane.stream, true, "the database's answer"));
                }
            }
            for (Write write; (write = lane.waiting.peek()) != null && isPast(write.deadline); ) {
                String waitedFor = lane.misses > 0 ? "another transaction that writes to this stream" : "the database";
                fail(write, overdue.error(lane.stream, false, waitedFor));
            }
        }
        // While the database is down nothing takes from the ready list, and it must not grow with every name.
        for (Deque<Lane> list : List.of(ready, readyPaced)) {
            list.removeIf(lane -> lane.waiting.isEmpty() && lanes.remove(lane.stream, lane));
        }
    }

    /** The unsettled async writes of a stream, in order. */
    synchronized List<Write> asyncWrites(String stream) {
        Lane lane = lanes.get(stream);
        return lane == null
                ? List.of()
                : lane.writes().filter(write -> write.mode == Write.Mode.ASYNC).toList();
    }

    long bytes() {
        return budget.used();
    }

    /** Refuses further writes, and waits until those of callers are settled, as their deadlines ensure. */
    synchronized void close() throws InterruptedException {
        closed = true;
        notifyAll();
        while (lanes.values().stream()
                .flatMap(Lane::writes)
                .anyMatch(write -> write.mode != Write.Mode.MANAGED && !write.outcome.isDone())) {
            await();
        }
    }

    /** Fails a write, wherever it is, and the waiting writes that its hole stops. */
    private void fail(Write failed, StreamException error) {
        Lane lane = lanes.get(failed.stream());
        if (lane != null && lane.waiting.remove(failed)) {
            count(lane, -failed.weight);
        }
        // The hole comes first: a caller that is thrown the error goes on to forget it.
        boolean hole = holes.add(failed, error);
        failed.outcome.completeExceptionally(error);
        if (hole && lane != null) {
            lane.sent.stream()
                    .filter(write -> write.caller == failed.caller && write.calledAt - failed.calledAt >= 0)
                    .forEach(write -> write.outcome.completeExceptionally(error));
            lane.waiting.removeIf(write -> {
                StreamException refusal = write.calledAt - failed.calledAt >= 0 && write.caller == failed.caller
                        ? holes.refusal(write)
                        : null;
                if (refusal != null) {
                    count(lane, -write.weight);
                    write.outcome.completeExceptionally(refusal);
                }
                return refusal != null;
            });
        }
    }

    private void schedule(Lane lane) {
        if (lane.scheduled || !lane.sent.isEmpty()) {
            return;
        }
        if (lane.waiting.isEmpty()) {
            lanes.remove(lane.stream, lane);
        } else {
            lane.scheduled = true;
            (lane.waiting.element().paced ? readyPaced : ready).add(lane);
        }
    }

    private void count(Lane lane, long change) {
        lane.bytes += change;
        budget.add(change);
        if (change < 0 && waiters > 0) {
            notifyAll();
        }
    }

    private boolean isPast(Deadline deadline) {
        return ticker.getAsLong() - deadline.nanoTime() >= 0;
    }

    @SuppressWarnings("WaitNotInLoop")
    private void await() throws InterruptedException {
        waiters++;
        try {
            wait(Threads.SWEEP.toMillis());
        } finally {
            waiters--;
        }
    }
}

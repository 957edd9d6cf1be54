package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The writes that a node has accepted and not yet settled. Each stream has one lane, and a lane has at most one turn
 * out, so call order is stream order. A failed async append fails the writes behind it that need it. Any thread may
 * call.
 */
final class WriteQueue {

    /** Each stream in a group takes a slot in PostgreSQL's lock table. */
    static final int MAX_STREAMS = 512;

    private static final long MAX_TURN_BYTES = 1 << 20;
    private static final long MAX_GROUP_BYTES = 4 << 20;

    /** Lets a statement that was sent just before the deadline answer, so that its outcome is known. */
    static final Duration GRACE = Duration.ofMillis(500);

    private final Context context;
    private final long limit;
    private final Map<String, Lane> lanes = new HashMap<>();
    private final Deque<Lane> ready = new ArrayDeque<>();
    private final Holes holes = new Holes();
    private volatile long bytes;
    private int waiters;
    private boolean closed;

    /** Why the last attempt at a connection failed. */
    volatile @Nullable Throwable connectionFailure;

    WriteQueue(Context context) {
        this.context = context;
        this.limit = context.settings().getMemory().getAppends().toBytes();
    }

    /** Accepts a write or fails it. Returns whether it is the only one on this node. */
    synchronized boolean add(Write write) {
        String stream = write.command.stream;
        StreamException refusal = closed
                ? new StreamUnavailableException(stream, "nothing was stored: this node is shutting down", null)
                : refusalAfterFailure(write);
        if (refusal != null) {
            write.outcome.completeExceptionally(refusal);
            return false;
        }
        Lane lane = lanes.computeIfAbsent(stream, Lane::new);
        lane.waiting.add(write);
        count(lane, write.weight);
        schedule(lane);
        return bytes == write.weight;
    }

    /** Like {@link #add}, once there is room. One stream gets half of it, so one that is locked blocks no other. */
    synchronized void addWhenRoom(Write write) {
        String stream = write.command.stream;
        try {
            while (!closed && (isFull() || (lanes.containsKey(stream) && lanes.get(stream).bytes >= limit / 2))) {
                if (write.deadline.passed()) {
                    breakLane(
                            write,
                            Verdicts.overdue(
                                    context, stream, "room in workflow.stream.memory.appends", connectionFailure));
                    return;
                }
                await(write.deadline);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            breakLane(write, Verdicts.interrupted(stream));
            return;
        }
        add(write);
    }

    /** The error for a write that would follow a failed async append, or null. */
    synchronized @Nullable StreamException refusalAfterFailure(Write write) {
        return holes.refusal(write);
    }

    /** The caller has been thrown a failure of an async write to this stream, so it knows what it is doing. */
    synchronized void forgetFailure(String stream) {
        holes.forget(stream, 0);
    }

    synchronized boolean hasReady() {
        return !ready.isEmpty();
    }

    /** Takes a turn from each of the first ready lanes. */
    synchronized List<Turn> take(int maxStreams) {
        List<Turn> group = new ArrayList<>();
        long groupBytes = 0;
        while (!ready.isEmpty() && group.size() < maxStreams && groupBytes < MAX_GROUP_BYTES) {
            Lane lane = ready.remove();
            lane.scheduled = false;
            List<Write> writes = new ArrayList<>(1);
            long turnBytes = 0;
            while (!lane.waiting.isEmpty()
                    && (writes.isEmpty()
                            || (writes.get(0).mergesWith(lane.waiting.element())
                                    && turnBytes + lane.waiting.element().weight <= MAX_TURN_BYTES))) {
                turnBytes += lane.waiting.element().weight;
                writes.add(lane.waiting.remove());
            }
            if (writes.isEmpty()) {
                schedule(lane);
            } else {
                lane.sent = writes;
                group.add(new Turn(lane, writes));
                groupBytes += turnBytes;
            }
        }
        return group;
    }

    /** Ends turns whose writes succeeded. */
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
            StreamException error = write.failure != null ? write.failure : errors.apply(write);
            if (error != null) {
                breakLane(write, error);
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
        giveBack(turn, write -> null);
    }

    synchronized void resume(Lane lane) {
        lane.scheduled = false;
        schedule(lane);
    }

    /** Fails a write unless it has been sent or settled. Returns whether it did. */
    synchronized boolean withdraw(Write write, StreamException error) {
        Lane lane = lanes.get(write.command.stream);
        return lane != null && fail(lane, write, error);
    }

    /** Fails a write that cannot get its lock, as soon as it is back from trying. */
    synchronized void withdrawSoon(Write write, StreamException error) {
        try {
            while (!write.outcome.isDone() && !withdraw(write, error)) {
                await(Deadline.after(Duration.ofMillis(1)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fails the writes whose deadline has passed. */
    synchronized void expire() {
        for (Lane lane : lanes.values()) {
            for (Write write : lane.sent) {
                if (!write.outcome.isDone() && write.deadline.plus(GRACE).passed()) {
                    context.measurements().missedDeadline("append");
                    breakLane(
                            write,
                            new UnknownOutcomeException(
                                    lane.stream,
                                    "the database did not answer within "
                                            + Deadline.property(
                                                    "append",
                                                    context.settings()
                                                            .getDeadlines()
                                                            .getAppend()),
                                    null));
                }
            }
            while (!lane.waiting.isEmpty() && lane.waiting.element().deadline.passed()) {
                String waitedFor = lane.misses > 0 ? "another transaction that writes to this stream" : "the database";
                fail(
                        lane,
                        lane.waiting.element(),
                        Verdicts.overdue(context, lane.stream, waitedFor, connectionFailure));
            }
        }
        // While the database is down nothing takes from the ready list, and it must not grow with every name.
        ready.removeIf(lane -> lane.waiting.isEmpty() && lanes.remove(lane.stream, lane));
    }

    /** The unsettled async writes of a stream, in order. */
    synchronized List<Write> asyncWrites(String stream) {
        Lane lane = lanes.get(stream);
        return lane == null
                ? List.of()
                : lane.writes().filter(write -> write.async).toList();
    }

    boolean isFull() {
        return bytes >= limit;
    }

    long bytes() {
        return bytes;
    }

    /** Refuses further writes, and waits until the accepted ones are settled, as their deadlines ensure. */
    synchronized void close() throws InterruptedException {
        closed = true;
        notifyAll();
        while (lanes.values().stream().flatMap(Lane::writes).anyMatch(write -> !write.outcome.isDone())) {
            await(Deadline.after(Threads.SWEEP));
        }
    }

    private boolean fail(Lane lane, Write write, StreamException error) {
        if (!lane.waiting.remove(write)) {
            return false;
        }
        count(lane, -write.weight);
        breakLane(write, error);
        return true;
    }

    /** Fails a write and, if it is an async append, what depends on it. */
    private void breakLane(Write failed, StreamException error) {
        failed.failure = error;
        failed.outcome.completeExceptionally(error);
        if (!failed.async || failed.chunks.isEmpty()) {
            return;
        }
        StreamException followOn = holes.leftBy(failed, error);
        Lane lane = lanes.get(failed.command.stream);
        for (int left = lane == null ? 0 : lane.waiting.size(); lane != null && left > 0; left--) {
            Write write = lane.waiting.remove();
            if (write.calledAt - failed.calledAt >= 0
                    && (write.needsEarlierAppends() || write.command.end == StreamState.COMPLETED)
                    && write.command.producer == failed.command.producer) {
                write.outcome.completeExceptionally(followOn);
                if (!write.async) {
                    holes.forget(lane.stream, failed.command.producer); // Its caller is about to be thrown it.
                }
                count(lane, -write.weight);
            } else {
                lane.waiting.add(write);
            }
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
            ready.add(lane);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock; volatile only for readers without it.
    private void count(Lane lane, long change) {
        lane.bytes += change;
        bytes += change;
        if (change < 0 && waiters > 0) {
            notifyAll();
        }
    }

    @SuppressWarnings("WaitNotInLoop")
    private void await(Deadline deadline) throws InterruptedException {
        waiters++;
        try {
            wait(deadline.millisLeft());
        } finally {
            waiters--;
        }
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.support.Retries;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOffExecution;

/**
 * One stream's unsettled writes. It has one shipment out at a time, so call order is stream order. It has no thread and
 * never blocks. Everything happens inside {@link #locked}, and callers hear their outcomes after that has unlocked.
 */
@SuppressWarnings("ReferenceEquality")
final class Lane {
    /** Lets a statement that was sent just before the deadline answer, so that its outcome is known. */
    static final long GRACE = Duration.ofMillis(500).toNanos();

    private static final long MAX_TURN_BYTES = 1 << 20;
    private static final int LONGEST_LOCK_PAUSE_MILLIS = 32;
    private static final int BRIEF_PAUSE_MILLIS = 10;

    enum State {
        /** It is due when the earliest of its writes is. */
        WAITING,
        /** Another transaction had its stream, and it tries again shortly. */
        LOCKED,
        /** The database failed or could not be reached, and it tries again after a growing pause. */
        RESTING,
        /** The committer has it, and is finding a connection. */
        TAKEN,
        /** Its shipment is out. */
        SENDING,
        /** It ran empty. The stream's next write gets a new lane. */
        RETIRED
    }

    final String stream;
    private final Lanes lanes;
    private final ReentrantLock lock = new ReentrantLock();
    private final Deque<Write> writes = new ArrayDeque<>(2);
    private List<Runnable> news = List.of();
    private State state = State.WAITING;
    private Lanes.@Nullable Ticket ticket;
    private @Nullable BackOffExecution pauses;

    /** No write that it has had is overdue before this. */
    private volatile long firstDeadline;

    private boolean overtaken;

    /** How many times in a row the stream was found locked. */
    private int misses;

    private final AtomicLong plainBytes = new AtomicLong();

    Lane(String stream, Lanes lanes) {
        this.stream = stream;
        this.lanes = lanes;
    }

    /** Runs an action, unless the lane has retired: then it returns null. */
    <T> @Nullable T locked(Supplier<@Nullable T> action) {
        lock.lock();
        try {
            return state == State.RETIRED ? null : action.get();
        } finally {
            List<Runnable> told = news;
            news = List.of();
            try {
                schedule();
            } finally {
                lock.unlock();
                told.forEach(Runnable::run);
            }
        }
    }

    private void change(Runnable action) {
        var unused = locked(() -> {
            action.run();
            return true;
        });
    }

    // For callers and producers, which hold the lock.

    void add(Write write) {
        noteDeadline(write);
        writes.addLast(write);
        count(write, write.weight);
    }

    void addFirst(Write write) {
        noteDeadline(write);
        writes.addFirst(write);
        count(write, write.weight);
    }

    private void noteDeadline(Write write) {
        if (writes.isEmpty() || write.deadline - firstDeadline < 0) {
            firstDeadline = write.deadline;
        }
    }

    Deque<Write> writes() {
        return writes;
    }

    /** Fails the writes that have an error, and those behind them that would pass the hole that this leaves. */
    void fail(Function<Write, @Nullable StreamException> errors) {
        Holes.Hole hole = null;
        for (Iterator<Write> inOrder = writes.iterator(); inOrder.hasNext(); ) {
            Write write = inOrder.next();
            StreamException own = errors.apply(write);
            StreamException error = own != null ? own : hole == null ? null : hole.refusal(write);
            if (error != null) {
                Holes.Hole left = lanes.holes.leftBy(write, error);
                hole = left == null ? hole : left;
                inOrder.remove();
                count(write, -write.weight);
                StreamException truth = write.truthful(error);
                tell(() -> write.outcome.completeExceptionally(truth));
            }
        }
    }

    /** Has something done once the lock is free, since a future runs its callbacks as it completes. */
    void tell(Runnable completion) {
        news = news.isEmpty() ? new ArrayList<>() : news;
        news.add(completion);
    }

    void count(Write write, long change) {
        if (write.owner != null) {
            write.owner.count(change);
        } else {
            plainBytes.addAndGet(change);
            lanes.budget.add(change);
        }
    }

    // For the committer, in this order. A shipment that has ended already is ignored.

    /** Whether this is still its ticket. If so, the caller owes it a {@link #next} or a {@link #postpone}. */
    boolean take(Lanes.Ticket due) {
        return Boolean.TRUE.equals(locked(() -> {
            boolean current = ticket == due;
            state = current ? State.TAKEN : state;
            ticket = current ? null : ticket;
            return current;
        }));
    }

    void postpone() {
        change(this::rest);
    }

    /** Like {@link #postpone}, when the database is only slow. */
    void postponeBriefly() {
        change(() -> pause(State.RESTING, BRIEF_PAUSE_MILLIS));
    }

    /** Its first write and those that merge with it, or null if none is left. The caller must end the shipment. */
    @Nullable
    Shipment next() {
        return locked(() -> {
            List<Write> taken = new ArrayList<>(1);
            Write first = first();
            long bytes = 0;
            for (Write write : writes) {
                if (write.growing != null) {
                    count(write, write.settle());
                }
                if (write == first || (!taken.isEmpty() && fits(taken.get(0), write, bytes))) {
                    taken.add(write);
                    bytes += write.weight;
                } else if (!taken.isEmpty()) {
                    break;
                }
            }
            Shipment shipment = first == null ? null : shipmentOf(taken, bytes);
            state = first == null ? State.WAITING : State.SENDING;
            for (Write write : taken) {
                write.out = true;
                write.gathering = false;
            }
            return shipment;
        });
    }

    /** The database has taken the shipment, or had it already. */
    void stored(Shipment ended, Outcome outcome) {
        end(ended, () -> {
            List<Runnable> answers = new ArrayList<>(ended.writes.size());
            long index = outcome.nextIndex();
            for (Write write : ended.writes) {
                index -= write.chunks.size();
            }
            for (Write write : ended.writes) {
                index += write.chunks.size();
                boolean repeatWasOurs = write.command instanceof Command.Append append && append.isPlain();
                Outcome own = outcome.endingAt(index, repeatWasOurs ? Outcome.Verdict.DONE : outcome.verdict());
                if (writes.remove(write)) {
                    count(write, -write.weight);
                    answers.add(() -> write.outcome.complete(own));
                }
            }
            forgetTrouble();
            if (ended.owner != null) {
                ended.owner.stored(this, ended.entry(), outcome); // A caller that wakes finds its producer up to date.
            }
            answers.forEach(this::tell);
        });
    }

    /** The shipment was refused, or got no answer. Plain writes fail, and a producer decides about its own. */
    void failed(Shipment ended, StreamException error) {
        end(ended, () -> {
            boolean unknown = error instanceof UnknownOutcomeException;
            for (Write write : ended.writes) {
                write.repeat = true;
                write.inDoubt |= unknown;
            }
            if (ended.owner != null && (unknown || error instanceof StreamUnavailableException)) {
                rest();
                return;
            }
            forgetTrouble();
            if (ended.owner != null) {
                ended.owner.refused(this, ended, error);
            } else {
                fail(write -> write.owner == null && write.repeat ? error : null); // No other plain one was sent.
            }
        });
    }

    /** The shipment changed nothing. Its writes keep their places, except those that have an error. */
    void putBack(Shipment ended, Function<Write, @Nullable StreamException> errors) {
        end(ended, () -> {
            if (ended.owner == null) {
                fail(errors);
            } else {
                ended.owner.breakOff(this, errors);
            }
        });
    }

    /** The shipment changed nothing, because another transaction has the stream. */
    void busy(Shipment ended) {
        end(ended, () -> {
            misses++;
            pause(State.LOCKED, Math.min(misses, LONGEST_LOCK_PAUSE_MILLIS));
        });
    }

    /** Fails the plain writes whose deadline has passed, and stops a producer that has tried for too long. */
    void expire(long now) {
        if (now - firstDeadline < 0) {
            return;
        }
        change(() -> {
            Write first = writes.stream()
                    .filter(write -> write.isOverdue(now))
                    .findFirst()
                    .orElse(null);
            if (first != null && first.owner != null) {
                first.owner.outlasted(this);
            } else if (first != null) {
                String locker = misses > 0 ? "another transaction that writes to this stream" : "the database";
                fail(write -> write.owner == null && write.isOverdue(now)
                        ? write.cutShort(lanes.overdue(write.out ? "the database's answer" : locker), lanes.cause())
                        : null);
            }
        });
    }

    /** Only for the thread that has taken it. */
    int misses() {
        return misses;
    }

    long plainBytes() {
        return plainBytes.get();
    }

    /** Others alternate with a producer that is repeating or repairing, so that it can always be stopped. */
    private @Nullable Write first() {
        Write head = writes.peek();
        Write first = head == null || !head.repeat || overtaken
                ? head
                : writes.stream()
                        .filter(write -> write.owner != head.owner)
                        .findFirst()
                        .orElse(head);
        overtaken = first != head;
        return first;
    }

    private static boolean fits(Write first, Write next, long bytes) {
        return first.mergesWith(next) && bytes + next.weight <= MAX_TURN_BYTES;
    }

    private Shipment shipmentOf(List<Write> taken, long bytes) {
        Write first = taken.get(0);
        return first.owner != null
                ? first.owner.shipment(this, taken, bytes)
                : new Shipment(this, taken, bytes, taken.get(taken.size() - 1).deadline, first.command, List.of());
    }

    private void end(Shipment ended, Runnable action) {
        if (!ended.ended) {
            change(() -> {
                ended.ended = true;
                state = State.WAITING;
                ended.writes.forEach(write -> write.out = false);
                action.run();
            });
        }
    }

    private void forgetTrouble() {
        misses = 0;
        pauses = null;
    }

    private void rest() {
        pauses = pauses == null ? Retries.start() : pauses;
        pause(State.RESTING, pauses.nextBackOff());
    }

    private void pause(State why, long millis) {
        state = why;
        ticket = lanes.schedule(this, lanes.now() + millis * 1_000_000, false);
    }

    private void schedule() {
        if (state == State.TAKEN || state == State.SENDING || state == State.RETIRED) {
            return;
        }
        if (writes.isEmpty()) {
            state = State.RETIRED;
            lanes.retire(this);
        } else if (state == State.WAITING) {
            long due = writes.element().due;
            for (Write write : writes) {
                due = write.due - due < 0 ? write.due : due;
                if (write.due == write.calledAt) {
                    break;
                }
            }
            if (ticket == null || due - ticket.due() < 0) {
                ticket = lanes.schedule(
                        this, due, writes.size() == 1 && writes.element().isPaced());
            }
        }
    }
}

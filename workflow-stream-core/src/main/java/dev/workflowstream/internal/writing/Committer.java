package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Dispatcher;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The one loop that commits: it takes the lanes that are due, sends their turns together, and answers each lane
 * whatever goes wrong. A group is whatever came due during the last one, and it never waits for a stream's lock.
 * While more is due than a group takes, the loop runs on a second thread too: a backend has one core, and is idle
 * while its answer is handled.
 */
final class Committer {
    private static final Duration CONNECT = Duration.ofSeconds(3);
    private static final Duration SWEEP = Duration.ofMillis(100);
    private static final long MAX_GROUP_BYTES = 4 << 20;
    private static final int MISSES_BEFORE_WAITING = 4;
    private static final int LOCK_WAIT_MILLIS = 50;

    @FunctionalInterface
    private interface Statement {
        @Nullable
        Outcome[] run(List<WriteStore.Entry> entries) throws SQLException;
    }

    final Lanes lanes;
    private final Context context;
    private final WriteStore store;
    private final Kinds kinds;
    private final Consumer<Commit> commits;
    private final Dispatcher dispatcher;
    private final Job job;
    private final Job second;
    private final Semaphore lockWaiter = new Semaphore(1);

    Committer(Context context, WriteStore store, Kinds kinds, Consumer<Commit> commits) {
        this.context = context;
        this.store = store;
        this.kinds = kinds;
        this.commits = commits;
        dispatcher = new Dispatcher(context);
        job = new Job(context.threads(), "commit", Duration.ZERO, this::run);
        second = new Job(context.threads(), "second commit", Duration.ZERO, this::run);
        lanes = new Lanes(context.settings(), context.measurements(), System::nanoTime, this::wakeAt);
        context.threads().every(SWEEP, lanes::expire);
    }

    private void wakeAt(long time) {
        if (time - System.nanoTime() <= 0) {
            job.request();
        } else {
            var unused = context.threads().at(new Deadline(time), job::request);
        }
    }

    private void run() {
        List<Lane> due = lanes.takeDue();
        try {
            if (due.size() == Lanes.MAX_GROUP) {
                second.request();
            }
            due.removeIf(this::joinsQueueForLock);
            dispatcher.send(due, lane -> lane.stream, group -> commit(group, 0), Lane::postponeBriefly, Lane::postpone);
        } catch (SQLException e) {
            lanes.outage.failed(e);
            due.forEach(SqlStates.isTransient(e) ? Lane::postpone : lane -> refuse(lane, e));
        } finally {
            lanes.wakeForNext();
        }
    }

    private static void refuse(Lane lane, SQLException error) {
        Turn turn = lane.next();
        if (turn != null) {
            lane.failed(turn, Refusals.failed(lane.stream, error));
        }
    }

    /**
     * Transactions that queue for a stream's lock pass it from one to the next, so trying alone could starve. Now and
     * then one lane joins that queue, on a thread and a connection of its own.
     */
    private boolean joinsQueueForLock(Lane lane) {
        boolean joins = (lane.misses() + 1) % MISSES_BEFORE_WAITING == 0 && lockWaiter.tryAcquire();
        if (joins) {
            context.threads().jobs().execute(() -> {
                try {
                    commit(List.of(lane), LOCK_WAIT_MILLIS);
                } finally {
                    lockWaiter.release();
                }
            });
        }
        return joins;
    }

    /** A lane gives its turn only once there is a connection, so a write that times out before is known not stored. */
    private void commit(List<Lane> group, int waitMillis) {
        Queue<Lane> waiting = new ArrayDeque<>(group);
        try {
            context.database().borrow(Deadline.after(CONNECT), connection -> {
                while (!waiting.isEmpty()) {
                    send(connection, waiting, waitMillis);
                }
                return true;
            });
        } catch (SQLException | RuntimeException | Error e) {
            lanes.outage.failed(e);
        } finally {
            waiting.forEach(Lane::postpone);
        }
    }

    /** Simple appends go in one statement, and the rest in another, with those that the first could not decide. */
    private void send(Connection connection, Queue<Lane> waiting, int waitMillis) throws SQLException {
        List<Turn> turns = new ArrayList<>(waiting.size());
        List<Turn> simple = new ArrayList<>(waiting.size());
        List<Turn> others = new ArrayList<>();
        try {
            for (long bytes = 0; !waiting.isEmpty() && bytes < MAX_GROUP_BYTES; waiting.remove()) {
                Turn turn = waiting.element().next();
                if (turn != null) {
                    turns.add(turn);
                    bytes += turn.bytes;
                }
            }
            turns.stream()
                    .filter(Committer::pack)
                    .forEach(turn -> (waitMillis == 0 && turn.entry().isSimple() ? simple : others).add(turn));
            execute(connection, simple, entries -> store.append(connection, entries), others::add);
            execute(connection, others, entries -> store.run(connection, entries, waitMillis), Committer::busy);
        } finally {
            turns.forEach(turn -> turn.lane.putBack(turn, write -> null));
        }
    }

    private static boolean pack(Turn turn) {
        try {
            var unused = turn.entry();
            return true;
        } catch (RuntimeException | OutOfMemoryError e) {
            turn.lane.failed(turn, new StreamException(turn.lane.stream, "nothing was stored: " + e, e));
            return false;
        }
    }

    private static void busy(Turn turn) {
        turn.lane.busy(turn);
    }

    /** One statement, so one commit. {@code undecided} gets the turns that it left untouched. */
    private void execute(Connection connection, List<Turn> turns, Statement statement, Consumer<Turn> undecided)
            throws SQLException {
        if (turns.isEmpty()) {
            return;
        }
        try {
            List<WriteStore.Entry> entries = turns.stream().map(Turn::entry).toList();
            @Nullable
            Outcome[] outcomes = context.database()
                    .<@Nullable Outcome[]>within(latestDeadline(turns), connection, same -> statement.run(entries));
            answer(turns, outcomes, undecided);
        } catch (SQLException e) {
            if (SqlStates.isRaceLost(e)) {
                turns.forEach(undecided);
            } else if (SqlStates.isTransient(e)) {
                fail(connection, turns, e);
                throw e;
            } else if (turns.size() == 1) {
                fail(connection, turns, e);
            } else {
                for (Turn turn : turns) { // One write's error is not the others'.
                    execute(connection, List.of(turn), statement, undecided);
                }
            }
        } catch (RuntimeException | Error e) {
            fail(connection, turns, e);
            throw e;
        }
    }

    private void answer(List<Turn> turns, @Nullable Outcome[] outcomes, Consumer<Turn> undecided) {
        lanes.outage.succeeded();
        int stored = 0;
        for (int i = 0; i < outcomes.length; i++) {
            Turn turn = turns.get(i);
            Outcome outcome = outcomes[i];
            StreamException refusal = outcome == null ? null : Refusals.of(turn.command, outcome);
            if (outcome == null || outcome.verdict() == Outcome.Verdict.BUSY) {
                undecided.accept(turn);
            } else if (outcome.verdict() == Outcome.Verdict.KIND) {
                Map<Write, @Nullable StreamException> misfits = new HashMap<>();
                turn.writes.forEach(write -> misfits.put(
                        write, kinds.learn(write, outcome.requireInfo().kind())));
                turn.lane.putBack(turn, misfits::get);
            } else if (refusal != null) {
                turn.lane.failed(turn, refusal);
            } else {
                announce(turn, outcome);
                turn.lane.stored(turn, outcome);
                stored += turn.writes.size();
            }
        }
        if (stored > 0) {
            context.measurements().group(stored);
        }
    }

    /** Followers hear of a commit before its caller does. If this fails, they find it when they next poll. */
    private void announce(Turn turn, Outcome outcome) {
        try {
            if (outcome.verdict() == Outcome.Verdict.DONE) {
                commits.accept(new Commit(turn.command, outcome, turn.entry().segments()));
            }
            long now = System.nanoTime();
            turn.writes.forEach(write -> context.measurements().append(now - write.calledAt));
        } catch (RuntimeException | Error e) {
            LogFactory.getLog(Committer.class).error("A commit could not be announced", e);
        }
    }

    private static void fail(Connection connection, List<Turn> turns, Throwable error) {
        if (Refusals.failed("", error) instanceof UnknownOutcomeException) {
            Database.abort(connection);
        }
        turns.forEach(turn -> turn.lane.failed(turn, Refusals.failed(turn.lane.stream, error)));
    }

    private static Deadline latestDeadline(List<Turn> turns) {
        long latest = turns.get(0).deadline;
        for (Turn turn : turns) {
            latest = turn.deadline - latest > 0 ? turn.deadline : latest;
        }
        return new Deadline(latest + Lane.GRACE);
    }
}

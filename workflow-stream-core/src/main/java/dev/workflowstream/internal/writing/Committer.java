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
 * The one loop that commits: it takes the lanes that are due, sends their shipments together, and answers each lane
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
        Shipment shipment = lane.next();
        if (shipment != null) {
            lane.failed(shipment, Refusals.failed(lane.stream, error));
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

    /** A lane gives its shipment only once there is a connection, so a write that times out before is known not stored. */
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
        List<Shipment> shipments = new ArrayList<>(waiting.size());
        List<Shipment> simple = new ArrayList<>(waiting.size());
        List<Shipment> others = new ArrayList<>();
        try {
            for (long bytes = 0; !waiting.isEmpty() && bytes < MAX_GROUP_BYTES; waiting.remove()) {
                Shipment shipment = waiting.element().next();
                if (shipment != null) {
                    shipments.add(shipment);
                    bytes += shipment.bytes;
                }
            }
            shipments.stream()
                    .filter(Committer::pack)
                    .forEach(shipment ->
                            (waitMillis == 0 && shipment.entry().isSimple() ? simple : others).add(shipment));
            execute(connection, simple, entries -> store.append(connection, entries), others::add);
            execute(connection, others, entries -> store.run(connection, entries, waitMillis), Committer::busy);
        } finally {
            shipments.forEach(shipment -> shipment.lane.putBack(shipment, write -> null));
        }
    }

    private static boolean pack(Shipment shipment) {
        try {
            var unused = shipment.entry();
            return true;
        } catch (RuntimeException | OutOfMemoryError e) {
            shipment.lane.failed(shipment, new StreamException(shipment.lane.stream, "nothing was stored: " + e, e));
            return false;
        }
    }

    private static void busy(Shipment shipment) {
        shipment.lane.busy(shipment);
    }

    /** One statement, so one commit. {@code undecided} gets the shipments that it left untouched. */
    private void execute(
            Connection connection, List<Shipment> shipments, Statement statement, Consumer<Shipment> undecided)
            throws SQLException {
        if (shipments.isEmpty()) {
            return;
        }
        try {
            List<WriteStore.Entry> entries =
                    shipments.stream().map(Shipment::entry).toList();
            @Nullable
            Outcome[] outcomes = context.database()
                    .<@Nullable Outcome[]>within(latestDeadline(shipments), connection, same -> statement.run(entries));
            answer(shipments, outcomes, undecided);
        } catch (SQLException e) {
            if (SqlStates.isRaceLost(e)) {
                shipments.forEach(undecided);
            } else if (SqlStates.isTransient(e)) {
                fail(connection, shipments, e);
                throw e;
            } else if (shipments.size() == 1) {
                fail(connection, shipments, e);
            } else {
                for (Shipment shipment : shipments) { // One write's error is not the others'.
                    execute(connection, List.of(shipment), statement, undecided);
                }
            }
        } catch (RuntimeException | Error e) {
            fail(connection, shipments, e);
            throw e;
        }
    }

    private void answer(List<Shipment> shipments, @Nullable Outcome[] outcomes, Consumer<Shipment> undecided) {
        lanes.outage.succeeded();
        int stored = 0;
        for (int i = 0; i < outcomes.length; i++) {
            Shipment shipment = shipments.get(i);
            Outcome outcome = outcomes[i];
            StreamException refusal = outcome == null ? null : Refusals.of(shipment.command, outcome);
            if (outcome == null || outcome.verdict() == Outcome.Verdict.BUSY) {
                undecided.accept(shipment);
            } else if (outcome.verdict() == Outcome.Verdict.KIND) {
                Map<Write, @Nullable StreamException> misfits = new HashMap<>();
                shipment.writes.forEach(write -> misfits.put(
                        write, kinds.learn(write, outcome.requireInfo().kind())));
                shipment.lane.putBack(shipment, misfits::get);
            } else if (refusal != null) {
                shipment.lane.failed(shipment, refusal);
            } else {
                announce(shipment, outcome);
                shipment.lane.stored(shipment, outcome);
                stored += shipment.writes.size();
            }
        }
        if (stored > 0) {
            context.measurements().group(stored);
        }
    }

    /** Followers hear of a commit before its caller does. If this fails, they find it when they next poll. */
    private void announce(Shipment shipment, Outcome outcome) {
        try {
            if (outcome.verdict() == Outcome.Verdict.DONE) {
                commits.accept(
                        new Commit(shipment.command, outcome, shipment.entry().segments()));
            }
            long now = System.nanoTime();
            shipment.writes.forEach(write -> context.measurements().append(now - write.calledAt));
        } catch (RuntimeException | Error e) {
            LogFactory.getLog(Committer.class).error("A commit could not be announced", e);
        }
    }

    private static void fail(Connection connection, List<Shipment> shipments, Throwable error) {
        if (Refusals.failed("", error) instanceof UnknownOutcomeException) {
            Database.abort(connection);
        }
        shipments.forEach(shipment -> shipment.lane.failed(shipment, Refusals.failed(shipment.lane.stream, error)));
    }

    private static Deadline latestDeadline(List<Shipment> shipments) {
        long latest = shipments.get(0).deadline;
        for (Shipment shipment : shipments) {
            latest = shipment.deadline - latest > 0 ? shipment.deadline : latest;
        }
        return new Deadline(latest + Lane.GRACE);
    }
}

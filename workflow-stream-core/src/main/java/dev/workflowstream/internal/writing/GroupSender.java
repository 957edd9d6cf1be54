package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Outcome.Verdict;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.Shards;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.writing.WriteQueue.Turn;
import dev.workflowstream.spi.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends a group of turns to the database, shard by shard, and ends every one of them, each with its own outcome. Any
 * thread may call.
 */
final class GroupSender {

    private static final int FEW_CALLERS = 4;
    private static final Duration PROBE = Duration.ofSeconds(2);

    private record Part(Turn turn, WriteStore.Entry entry) {}

    private record Route(Connection connection, int shard) {}

    private record Success(Write write, Outcome outcome) {}

    @FunctionalInterface
    private interface Statement {
        @Nullable
        Outcome[] run(List<WriteStore.Entry> entries) throws SQLException;
    }

    private final Context context;
    private final WriteStore store;
    private final WriteQueue queue;
    private final Kinds kinds;
    private final Gathering gathering;
    private final Outage outage;
    private final Consumer<Commit> commits;
    private final Executor publisher;
    private final AtomicInteger unpublished = new AtomicInteger();

    GroupSender(
            Context context,
            WriteStore store,
            WriteQueue queue,
            Kinds kinds,
            Gathering gathering,
            Outage outage,
            Consumer<Commit> commits) {
        this.context = context;
        this.store = store;
        this.queue = queue;
        this.kinds = kinds;
        this.gathering = gathering;
        this.outage = outage;
        this.commits = commits;
        this.publisher = context.threads().jobsInOrder();
    }

    /**
     * Returns whether the connection is still good, and never throws. {@code locked} must end the turns that it gets.
     */
    boolean send(Connection connection, List<Turn> group, int waitMillis, Consumer<Turn> locked) {
        List<Integer> shards;
        try {
            shards = context.shards().all(connection);
        } catch (SQLException e) {
            outage.failed(e);
            group.forEach(turn -> queue.giveBack(
                    turn, write -> SqlStates.isTransient(e) ? null : Refusals.failed(write.stream(), e)));
            return false;
        }
        boolean good = true;
        for (var part : Shards.split(shards, group, turn -> turn.lane().stream).entrySet()) {
            if (good) {
                good = send(new Route(connection, part.getKey()), part.getValue(), waitMillis, locked);
            } else {
                part.getValue().forEach(turn -> queue.giveBack(turn, write -> null));
            }
        }
        return good;
    }

    private boolean send(Route route, List<Turn> group, int waitMillis, Consumer<Turn> locked) {
        try {
            if (isStillDown(route)) {
                group.forEach(locked);
                return true;
            }
        } catch (SQLException e) {
            group.forEach(locked);
            return SqlStates.isWorkerDown(e);
        }
        Connection connection = route.connection();
        List<Part> simple = new ArrayList<>(group.size());
        List<Part> others = new ArrayList<>();
        for (Turn turn : group) {
            try {
                WriteStore.Entry entry = Write.toEntry(turn.writes());
                (entry.isSimple() && waitMillis == 0 ? simple : others).add(new Part(turn, entry));
            } catch (RuntimeException | OutOfMemoryError e) {
                queue.giveBack(turn, write -> new StreamException(write.stream(), "nothing was stored: " + e, e));
            }
        }
        if (!run(route, simple, entries -> store.append(connection, entries), others::add)) {
            others.forEach(part -> queue.giveBack(part.turn(), write -> null));
            return false;
        }
        return run(
                route,
                others,
                entries -> store.run(connection, entries, waitMillis),
                part -> locked.accept(part.turn()));
    }

    /** A write to a Citus worker that is down has an unknown outcome, so writes wait until it answers a read. */
    private boolean isStillDown(Route route) throws SQLException {
        Deadline nextTry = outage.nextTry(route.shard());
        if (nextTry == null || !nextTry.passed()) {
            return nextTry != null;
        }
        try {
            context.database()
                    .within(
                            Deadline.after(PROBE),
                            route.connection(),
                            connection -> store.probe(connection, route.shard()));
            outage.succeeded(route.shard());
            return false;
        } catch (SQLException e) {
            outage.failed(route.shard(), e);
            throw e;
        }
    }

    /** One statement, so one commit. {@code undecided} gets the parts that it left untouched, without an outcome. */
    private boolean run(Route route, List<Part> parts, Statement statement, Consumer<Part> undecided) {
        if (parts.isEmpty()) {
            return true;
        }
        Connection connection = route.connection();
        List<WriteStore.Entry> entries = new ArrayList<>(parts.size());
        parts.forEach(part -> entries.add(part.entry()));
        long began = System.nanoTime();
        @Nullable Outcome[] outcomes;
        try {
            outcomes = context.database()
                    .<@Nullable Outcome[]>within(latestDeadline(parts), connection, same -> statement.run(entries));
        } catch (SQLException | RuntimeException | Error e) {
            return recover(route, parts, statement, undecided, e);
        }
        long took = System.nanoTime() - began;
        outage.succeeded(route.shard());
        List<Turn> succeeded = new ArrayList<>(parts.size());
        List<Success> successes = new ArrayList<>(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            Outcome outcome = outcomes[i];
            if (outcome == null || outcome.verdict() == Verdict.BUSY) {
                undecided.accept(parts.get(i));
            } else if (settle(connection, parts.get(i), outcome, successes)) {
                succeeded.add(parts.get(i).turn());
            }
        }
        publish(succeeded, successes, took);
        return true;
    }

    /** Adds the turn's writes to the successes and returns true, or else gives the turn back. */
    private boolean settle(Connection connection, Part part, Outcome answer, List<Success> successes) {
        Turn turn = part.turn();
        if (answer.verdict() == Verdict.KIND) {
            // Checking takes time, so it is done before the queue is locked.
            Map<Write, @Nullable StreamException> refusals = new HashMap<>();
            turn.writes()
                    .forEach(write -> refusals.put(
                            write, kinds.learn(write, answer.requireInfo().kind())));
            queue.giveBack(turn, refusals::get);
            return false;
        }
        Outcome outcome;
        try {
            outcome = answer.conflict() == null
                    ? answer
                    : context.database()
                            .within(
                                    latestDeadline(List.of(part)),
                                    connection,
                                    same -> store.recognise(connection, part.entry(), answer));
        } catch (SQLException | RuntimeException | Error e) {
            queue.giveBack(turn, write -> new UnknownOutcomeException(write.stream(), e.toString(), e));
            return false;
        }
        StreamException refusal = Refusals.of(part.entry().command(), outcome);
        if (refusal != null) {
            queue.giveBack(turn, write -> refusal);
            return false;
        }
        if (outcome.verdict() == Verdict.DONE) {
            commits.accept(
                    new Commit(part.entry().command(), outcome, part.entry().segments()));
        }
        long index = outcome.nextIndex() - Segment.count(part.entry().segments());
        for (Write write : turn.writes()) {
            index += write.count;
            successes.add(new Success(write, outcome.endingAt(index, outcome.verdict())));
        }
        return true;
    }

    /**
     * Waking many callers takes as long as a statement, so the next group goes out meanwhile. They keep their order.
     */
    private synchronized void publish(List<Turn> turns, List<Success> successes, long took) {
        // The lanes are free before any caller is, so that a caller's next write finds itself alone if it is.
        queue.finish(turns);
        int blocked = 0;
        for (Success success : successes) {
            blocked += success.write().mode == Write.Mode.BLOCKING ? 1 : 0;
        }
        gathering.releasing(blocked, took);
        boolean few = unpublished.getAndIncrement() == 0 && successes.size() <= FEW_CALLERS;
        (few ? (Executor) Runnable::run : publisher).execute(() -> {
            long now = System.nanoTime();
            for (Success success : successes) {
                context.measurements().append(now - success.write().calledAt);
                success.write().outcome.complete(success.outcome());
            }
            if (!successes.isEmpty()) {
                context.measurements().group(successes.size());
            }
            unpublished.decrementAndGet();
        });
    }

    private boolean recover(
            Route route, List<Part> parts, Statement statement, Consumer<Part> undecided, Throwable error) {
        if (error instanceof SQLException sql && !SqlStates.isOutcomeUnknown(sql) && SqlStates.isRaceLost(sql)) {
            parts.forEach(undecided);
            return true;
        }
        if (error instanceof SQLException sql && SqlStates.isWorkerDown(sql)) {
            outage.failed(route.shard(), error);
            parts.forEach(part -> queue.giveBack(part.turn(), write -> Refusals.failed(write.stream(), error)));
            return true;
        }
        boolean databaseFailed = !(error instanceof SQLException sql) || SqlStates.isTransient(sql);
        if (databaseFailed) {
            outage.failed(error);
        }
        if (Refusals.failed("", error) instanceof UnknownOutcomeException) {
            Database.abort(route.connection());
        }
        boolean healthy = !databaseFailed;
        for (Part part : parts) {
            if (databaseFailed || parts.size() == 1) {
                queue.giveBack(part.turn(), write -> Refusals.failed(write.stream(), error));
            } else if (healthy) {
                healthy = run(route, List.of(part), statement, undecided); // One write's error is not the others'.
            } else {
                queue.giveBack(part.turn(), write -> null);
            }
        }
        return healthy;
    }

    private static Deadline latestDeadline(List<Part> parts) {
        Deadline latest = parts.get(0).turn().writes().get(0).deadline;
        for (Part part : parts) {
            List<Write> writes = part.turn().writes();
            Deadline own = writes.get(writes.size() - 1).deadline;
            latest = latest.isBefore(own) ? own : latest;
        }
        return latest.plus(WriteQueue.GRACE);
    }
}

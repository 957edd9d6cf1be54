package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends a group of turns to the database and ends every one of them, each with its own outcome. Any thread may call. */
final class GroupSender {

    private static final int FEW_CALLERS = 4;

    private record Part(Turn turn, WriteStore.Entry entry) {}

    private final Context context;
    private final WriteStore store;
    private final WriteQueue queue;
    private final Kinds kinds;
    private final Gathering gathering;
    private final Consumer<Commit> commits;
    private final Consumer<Turn> tryLater;
    private final Executor publisher;
    private final AtomicInteger unpublished = new AtomicInteger();

    GroupSender(
            Context context,
            WriteStore store,
            WriteQueue queue,
            Kinds kinds,
            Gathering gathering,
            Consumer<Commit> commits,
            Consumer<Turn> tryLater) {
        this.context = context;
        this.store = store;
        this.queue = queue;
        this.kinds = kinds;
        this.gathering = gathering;
        this.commits = commits;
        this.tryLater = tryLater;
        this.publisher = context.threads().pool("publish", 1);
    }

    /** Returns whether the connection is still good. Never throws. */
    boolean send(Connection connection, List<Turn> group, int waitMillis) {
        List<Part> simple = new ArrayList<>(group.size());
        List<Part> others = new ArrayList<>();
        for (Turn turn : group) {
            try {
                WriteStore.Entry entry = turn.toEntry();
                (entry.isSimple() && waitMillis == 0 ? simple : others).add(new Part(turn, entry));
            } catch (RuntimeException | OutOfMemoryError e) {
                fail(turn, notStored(turn.lane().stream, e));
            }
        }
        if (!run(connection, simple, entries -> store.append(connection, entries), others::add)) {
            others.forEach(part -> queue.giveBack(part.turn(), write -> null));
            return false;
        }
        return run(
                connection,
                others,
                entries -> store.write(connection, entries, waitMillis).toArray(Outcome[]::new),
                part -> tryLater.accept(part.turn()));
    }

    @FunctionalInterface
    private interface Statement {
        @Nullable
        Outcome[] run(List<WriteStore.Entry> entries) throws SQLException;
    }

    /** One statement, so one commit. {@code undecided} gets the parts that it left untouched, without an outcome. */
    private boolean run(Connection connection, List<Part> parts, Statement statement, Consumer<Part> undecided) {
        if (parts.isEmpty()) {
            return true;
        }
        List<WriteStore.Entry> entries = new ArrayList<>(parts.size());
        parts.forEach(part -> entries.add(part.entry()));
        long began = System.nanoTime();
        @Nullable Outcome[] outcomes;
        try {
            outcomes = context.database()
                    .<@Nullable Outcome[]>within(latestDeadline(parts), connection, same -> statement.run(entries));
        } catch (SQLException | RuntimeException | Error e) {
            return recover(connection, parts, statement, undecided, e);
        }
        long took = System.nanoTime() - began;
        List<Turn> succeeded = new ArrayList<>(parts.size());
        List<Written> results = new ArrayList<>(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            Outcome outcome = outcomes[i];
            if (outcome == null || outcome.verdict() == Outcome.Verdict.BUSY) {
                undecided.accept(parts.get(i));
            } else if (settle(connection, parts.get(i), outcome, results)) {
                succeeded.add(parts.get(i).turn());
            }
        }
        // The lanes are free before any caller is, so that a caller's next write finds itself alone if it is.
        queue.finish(succeeded);
        gathering.releasing(succeeded.stream().mapToInt(Turn::blockedCallers).sum(), took);
        if (results.size() <= FEW_CALLERS && unpublished.get() == 0) {
            publish(succeeded, results);
        } else {
            // Waking many callers takes as long as a statement, so the next group goes out meanwhile. Results keep
            // their order.
            unpublished.incrementAndGet();
            publisher.execute(() -> {
                try {
                    publish(succeeded, results);
                } finally {
                    unpublished.decrementAndGet();
                }
            });
        }
        return true;
    }

    /** Adds the turn's results and returns true, or else gives the turn back. */
    private boolean settle(Connection connection, Part part, Outcome answer, List<Written> results) {
        Turn turn = part.turn();
        int earlierResults = results.size();
        try {
            if (answer.verdict() == Outcome.Verdict.KIND) {
                // Checking takes time, so it is done before the queue is locked.
                Map<Write, @Nullable StreamException> refusals = new HashMap<>();
                turn.writes()
                        .forEach(write -> refusals.put(
                                write, kinds.learn(write, answer.requireInfo().kind())));
                queue.giveBack(turn, refusals::get);
                return false;
            }
            Write first = turn.first();
            Outcome outcome = answer.verdict() == Outcome.Verdict.BEHIND
                    ? context.database()
                            .within(
                                    first.deadline.plus(WriteQueue.GRACE),
                                    connection,
                                    same -> store.recognise(connection, first.command, first.chunks, answer))
                    : answer;
            long chunksAfter = Segment.count(part.entry().segments());
            for (Write write : turn.writes()) {
                chunksAfter -= write.chunks.size();
                results.add(Verdicts.resolve(write, outcome, chunksAfter));
            }
            if (outcome.verdict() == Outcome.Verdict.DONE) {
                commits.accept(new Commit(first.command, outcome, part.entry().segments()));
            }
            return true;
        } catch (StreamException refusal) {
            fail(turn, refusal);
        } catch (SQLException | RuntimeException | Error e) {
            fail(turn, new UnknownOutcomeException(turn.lane().stream, e.toString(), e));
        }
        results.subList(earlierResults, results.size()).clear();
        return false;
    }

    private void publish(List<Turn> turns, List<Written> results) {
        long now = System.nanoTime();
        int i = 0;
        for (Turn turn : turns) {
            for (Write write : turn.writes()) {
                context.measurements().append(now - write.calledAt);
                write.outcome.complete(results.get(i++));
            }
        }
        if (i > 0) {
            context.measurements().group(i);
        }
    }

    private boolean recover(
            Connection connection, List<Part> parts, Statement statement, Consumer<Part> undecided, Throwable error) {
        if (!(error instanceof SQLException rolledBack) || SqlStates.isOutcomeUnknown(rolledBack)) {
            Database.abort(connection);
            parts.forEach(part -> fail(
                    part.turn(), new UnknownOutcomeException(part.turn().lane().stream, String.valueOf(error), error)));
            return false;
        }
        if (SqlStates.isRaceLost(rolledBack)) {
            parts.forEach(undecided);
        } else if (parts.size() == 1) {
            fail(parts.get(0).turn(), notStored(parts.get(0).turn().lane().stream, error));
        } else {
            // One write's error must not be the others'.
            boolean healthy = true;
            for (Part part : parts) {
                if (healthy) {
                    healthy = run(connection, List.of(part), statement, undecided);
                } else {
                    queue.giveBack(part.turn(), write -> null);
                }
            }
            return healthy;
        }
        return true;
    }

    private void fail(Turn turn, StreamException error) {
        queue.giveBack(turn, write -> error);
    }

    private static StreamException notStored(String stream, Throwable cause) {
        return new StreamException(stream, "nothing was stored: " + cause, cause);
    }

    private static Deadline latestDeadline(List<Part> parts) {
        Deadline latest = parts.get(0).turn().first().deadline;
        for (Part part : parts) {
            Deadline own = part.turn().writes().get(part.turn().writes().size() - 1).deadline;
            latest = latest.isBefore(own) ? own : latest;
        }
        return latest.plus(WriteQueue.GRACE);
    }
}

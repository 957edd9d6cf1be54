package dev.workflowstream.internal.reading;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.internal.storage.CallerTransaction;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Runs readers' queries on a few threads, so that any number of readers take at most {@code max-concurrent-reads}
 * connections, and gives each an outcome within {@code deadlines.page}. Any thread may call.
 */
@SuppressWarnings("CollectionUndefinedEquality") // A CompletableFuture equals only itself.
final class Queries {

    /** A query that may prepare before it takes a connection, and should stop once it is not wanted. */
    @FunctionalInterface
    interface Task<T> {
        T run(Deadline deadline, BooleanSupplier wanted) throws SQLException, InterruptedException;
    }

    private static final Duration PAUSE = Duration.ofMillis(500);

    private final Database database;
    private final CallerTransaction transaction;
    private final Threads threads;
    private final ThreadPoolExecutor workers;
    private final Duration limit;
    private final Measurements measurements;
    private final Queue<Runnable> paused = new ConcurrentLinkedQueue<>();

    /** Queries that are queued or running. The pool's own counts are approximate. */
    private final Set<CompletableFuture<?>> unfinished = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;

    Queries(Context context) {
        database = context.database();
        transaction = context.transaction();
        threads = context.threads();
        workers = threads.reads(context.settings().getMaxConcurrentReads());
        limit = context.settings().getDeadlines().getPage();
        measurements = context.measurements();
    }

    /** Starts work that is safe to repeat, outside any caller's transaction. */
    <T> CompletableFuture<T> retrying(Database.Work<T> work) {
        return submit((deadline, wanted) -> database.retryingHere(deadline, wanted, work));
    }

    <T> CompletableFuture<T> submit(Task<T> task) {
        Deadline deadline = Deadline.after(limit);
        CompletableFuture<T> result = new CompletableFuture<>();
        Future<?> timeout = threads.at(deadline, () -> result.completeExceptionally(new TimeoutException()));
        var unused = result.whenComplete((value, error) -> timeout.cancel(false));
        enqueue(task, deadline, result);
        return result;
    }

    private <T> void enqueue(Task<T> task, Deadline deadline, CompletableFuture<T> result) {
        unfinished.add(result);
        workers.execute(() -> serve(task, deadline, result));
    }

    /** A query stops counting before its reader wakes, since that reader may ask {@link #isIdle} at once. */
    private <T> void serve(Task<T> task, Deadline deadline, CompletableFuture<T> result) {
        try {
            if (closed || result.isDone()) {
                throw new RejectedExecutionException();
            }
            T value = task.run(deadline, () -> !result.isDone());
            unfinished.remove(result);
            result.complete(value);
        } catch (SQLException | InterruptedException | RuntimeException | Error e) {
            unfinished.remove(result);
            if (e instanceof SQLException sql && SqlStates.isTransient(sql) && !deadline.passed()) {
                // Only a part of the database is away, so it waits off the threads, which other readers need.
                pause(() -> enqueue(task, deadline, result));
            } else {
                result.completeExceptionally(e);
            }
        }
    }

    private void pause(Runnable resume) {
        paused.add(resume);
        if (closed) {
            resumeOldest();
        } else {
            var unused = threads.at(Deadline.after(PAUSE), this::resumeOldest);
        }
    }

    private void resumeOldest() {
        Runnable resume = paused.poll();
        if (resume != null) {
            resume.run();
        }
    }

    /** Whether a query would start at once, and leave a connection for another. */
    boolean isIdle() {
        return unfinished.size() + 1 < workers.getCorePoolSize();
    }

    /** Runs work on this thread, in the caller's transaction. */
    <T> CompletableFuture<T> joined(Database.Work<T> work) {
        Deadline deadline = Deadline.after(limit);
        try {
            return CompletableFuture.completedFuture(transaction.call(deadline, work));
        } catch (SQLException e) {
            return CompletableFuture.failedFuture(deadline.passed() ? e : new JoinedFailure(e));
        }
    }

    /** Waits for work, which runs in the caller's transaction if there is one. */
    <T> T call(StreamPosition position, Database.Work<T> work) {
        CompletableFuture<T> result = transaction.isOpen() ? joined(work) : retrying(work);
        return Futures.await(
                result.exceptionally(error -> {
                    throw explain(position, error);
                }),
                () -> interrupted(position));
    }

    /** The error that a reader gets for a failed query. */
    RuntimeException explain(StreamPosition position, Throwable error) {
        if (error instanceof StreamException known) {
            return known;
        }
        if (error instanceof JoinedFailure) {
            return new StreamException(
                    position,
                    "it could not be read in the caller's transaction, which must roll back: " + error.getMessage(),
                    error.getCause());
        }
        if (closed) {
            return shuttingDown(position);
        }
        if (error instanceof TimeoutException || (error instanceof SQLException sql && SqlStates.isTransient(sql))) {
            measurements.missedDeadline("page");
            return new StreamUnavailableException(
                    position, "the database did not answer within " + Deadline.property("page", limit), error);
        }
        return new StreamException(position, "it could not be read: " + error, error);
    }

    static StreamException shuttingDown(StreamPosition position) {
        return new StreamUnavailableException(position, "this node is shutting down; resume on another", null);
    }

    static StreamException interrupted(StreamPosition position) {
        return new StreamUnavailableException(position, "the reading thread was interrupted", null);
    }

    void close() {
        closed = true;
        while (!paused.isEmpty()) {
            resumeOldest(); // Now, since the timer is about to stop.
        }
    }

    /** Nothing is retried in a caller's transaction, so an early error says nothing about the deadline. */
    private static final class JoinedFailure extends Exception {
        private static final long serialVersionUID = 1;

        JoinedFailure(SQLException cause) {
            super(cause.getMessage(), cause);
        }
    }
}

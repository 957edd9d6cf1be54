package dev.workflowstream.internal.storage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * Connections for the node's own statements, outside any caller's transaction. No wait for a connection or an answer
 * outlasts its deadline: a sweep interrupts the one and aborts the other. Any thread may call.
 *
 * <p>Callers may hold every pooled connection while they wait for a stream, so when the pool gives none at once the
 * reserve, if there is one, stands in for it.
 */
public final class Database {

    private static final Duration POOL_PATIENCE = Duration.ofMillis(100);
    private static final Duration RESERVE_TURN = Duration.ofSeconds(2);
    private static final ExponentialBackOff RETRIES = new ExponentialBackOff(10, 2);

    static {
        RETRIES.setMaxInterval(500);
        RETRIES.setJitter(5);
    }

    /** Work on a connection. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    private final DataSource pool;
    private final @Nullable DataSource reserve;
    private final Executor aborts;
    private final Set<Alarm> alarms = ConcurrentHashMap.newKeySet();
    private volatile Deadline reserveUntil = Deadline.after(Duration.ZERO);
    private volatile boolean closed;

    public Database(DataSource pool, @Nullable DataSource reserve, Threads threads) {
        this.pool = pool;
        this.reserve = reserve;
        this.aborts = threads.unbounded("abort");
        threads.every(Threads.SWEEP, () -> alarms.forEach(Alarm::ringIfDue));
    }

    /** Runs work once, each statement in its own transaction. */
    public <T extends @Nullable Object> T call(Duration limit, Work<T> work) throws SQLException {
        Deadline deadline = Deadline.after(limit);
        return borrow(deadline, connection -> within(deadline, connection, work));
    }

    /**
     * Runs work that is safe to repeat, until it succeeds, fails for good, is no longer wanted or runs out of time. One
     * attempt may hear nothing for a third of that time, which leaves room to leave a dead connection for a new one.
     */
    public <T extends @Nullable Object> T retrying(Deadline deadline, BooleanSupplier wanted, Work<T> work)
            throws SQLException {
        int silence = Math.max(1, deadline.millisLeft() / 3);
        BackOffExecution backOff = RETRIES.start();
        while (true) {
            try {
                return borrow(deadline, connection -> {
                    int before = connection.getNetworkTimeout();
                    connection.setNetworkTimeout(aborts, silence);
                    try {
                        return work.on(connection);
                    } finally {
                        if (!connection.isClosed()) {
                            connection.setNetworkTimeout(aborts, before);
                        }
                    }
                });
            } catch (SQLException e) {
                if (!SqlStates.isTransient(e) || deadline.passed() || closed || !wanted.getAsBoolean()) {
                    throw e;
                }
                LockSupport.parkNanos(Math.min(deadline.nanosLeft(), MILLISECONDS.toNanos(backOff.nextBackOff())));
            }
        }
    }

    /** Waits for a connection until the deadline, and runs work that sets its own limits with {@link #within}. */
    public <T extends @Nullable Object> T borrow(Deadline deadline, Work<T> work) throws SQLException {
        Connection connection = connect(deadline);
        boolean manual = false;
        try {
            manual = !connection.getAutoCommit();
            if (manual) {
                connection.setAutoCommit(true);
            }
            return work.on(connection);
        } finally {
            giveBack(connection, manual);
        }
    }

    /** Runs work on a connection, which is aborted if the deadline passes first. */
    public <T extends @Nullable Object> T within(Deadline deadline, Connection connection, Work<T> work)
            throws SQLException {
        Alarm alarm = new Alarm(deadline, () -> aborts.execute(() -> abort(connection)));
        try {
            return work.on(connection);
        } finally {
            alarm.cancel();
        }
    }

    /** Ends every wait, and every retry. */
    public void close() {
        closed = true;
    }

    private Connection connect(Deadline deadline) throws SQLException {
        if (reserve == null) {
            return connect(pool, deadline);
        }
        while (true) {
            boolean usePool = reserveUntil.passed();
            try {
                return usePool
                        ? connect(pool, deadline.orSooner(POOL_PATIENCE))
                        : connect(reserve, deadline.orSooner(RESERVE_TURN));
            } catch (SQLTimeoutException e) {
                reserveUntil = Deadline.after(usePool ? RESERVE_TURN : Duration.ZERO);
                if (deadline.passed() || closed) {
                    throw e;
                }
            }
        }
    }

    private Connection connect(DataSource source, Deadline deadline) throws SQLException {
        Alarm alarm = new Alarm(deadline, Thread.currentThread()::interrupt);
        try {
            return source.getConnection();
        } catch (SQLException e) {
            throw alarm.cancel() ? new SQLTimeoutException("No database connection came free in time", "08001", e) : e;
        } finally {
            if (alarm.cancel()) {
                Thread.interrupted();
            }
        }
    }

    private static void giveBack(Connection connection, boolean manual) {
        try {
            if (manual) {
                connection.setAutoCommit(false);
            }
        } catch (SQLException e) {
            abort(connection);
        }
        JdbcUtils.closeConnection(connection);
    }

    /** Closes a connection at once, whatever it is doing. */
    public static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LogFactory.getLog(Database.class).debug("A connection could not be aborted", e);
        }
    }

    private final class Alarm {

        private final Deadline deadline;
        private final Runnable action;
        private boolean cancelled;
        private boolean rang;

        Alarm(Deadline deadline, Runnable action) {
            this.deadline = deadline;
            this.action = action;
            alarms.add(this);
        }

        synchronized void ringIfDue() {
            if (!cancelled && !rang && (closed || deadline.passed())) {
                rang = true;
                action.run();
            }
        }

        /** Returns whether it had rung. It never rings afterwards. */
        synchronized boolean cancel() {
            cancelled = true;
            alarms.remove(this);
            return rang;
        }
    }
}

package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.internal.support.Retries;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Pools;
import dev.workflowstream.spi.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Connections for the node's own statements, outside any caller's transaction. No wait for a connection or an answer
 * outlasts its deadline: an alarm interrupts the one, and cancels and aborts the other. A connection that timed out, or
 * turned out to be read-only, is never used again. Any thread may call.
 *
 * <p>Callers may hold every pooled connection while they wait for a stream, so when the pool gives none at once the
 * reserve, if there is one, stands in for it.
 */
public final class Database {

    private static final Duration POOL_PATIENCE = Duration.ofMillis(100);
    private static final Duration RESERVE_TURN = Duration.ofSeconds(2);

    /**
     * A pooler passes a cancel on only while its client is connected, so the cancel starts this long before the abort.
     */
    private static final Duration HEAD_START = Duration.ofMillis(50);

    /** Work on a connection. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T on(Connection connection) throws SQLException;
    }

    @FunctionalInterface
    private interface Wait<T> {
        T get() throws SQLException;
    }

    private record Loan(DataSource source, Connection pooled, Backend backend) {}

    private final Pools pools;
    private final boolean distributed;
    private final Executor aborts;
    private final Alarms alarms;
    private final Set<Connection> readOnly = ConcurrentHashMap.newKeySet();
    private volatile Deadline reserveUntil = Deadline.after(Duration.ZERO);
    private volatile @Nullable String url;

    public Database(Pools pools, Threads threads) {
        this(pools, threads, false);
    }

    /**
     * @param distributed whether work gets the driver's own connection. A pool takes the error for a Citus worker that
     *     is down for the end of the connection, and would fail the statements for the other workers.
     */
    Database(Pools pools, Threads threads, boolean distributed) {
        this.pools = pools;
        this.distributed = distributed;
        this.aborts = threads.jobs();
        this.alarms = new Alarms(threads);
    }

    Pools pools() {
        return pools;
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
        return retrying(deadline, error -> wanted.getAsBoolean(), work);
    }

    /** The same, but a Citus worker that is down is the caller's to wait for. */
    public <T extends @Nullable Object> T retryingHere(Deadline deadline, BooleanSupplier wanted, Work<T> work)
            throws SQLException {
        return retrying(deadline, error -> !SqlStates.isWorkerDown(error) && wanted.getAsBoolean(), work);
    }

    private <T extends @Nullable Object> T retrying(Deadline deadline, Predicate<SQLException> again, Work<T> work)
            throws SQLException {
        int silence = Math.max(1, deadline.millisLeft() / 3);
        BackOffExecution backOff = Retries.start();
        while (true) {
            try {
                return borrow(deadline, connection -> {
                    Backend backend = Backend.of(connection);
                    int before = connection.getNetworkTimeout();
                    connection.setNetworkTimeout(aborts, silence);
                    try {
                        return within(deadline, connection, work);
                    } finally {
                        if (!backend.isCutOff()) {
                            connection.setNetworkTimeout(aborts, before);
                        }
                    }
                });
            } catch (SQLException e) {
                if (!SqlStates.isTransient(e) || deadline.passed() || alarms.isClosed() || !again.test(e)) {
                    throw e;
                }
                LockSupport.parkNanos(Math.min(deadline.nanosLeft(), MILLISECONDS.toNanos(backOff.nextBackOff())));
            }
        }
    }

    /** Waits for a connection until the deadline, and runs work that sets its own limits with {@link #within}. */
    public <T extends @Nullable Object> T borrow(Deadline deadline, Work<T> work) throws SQLException {
        Loan loan = connect(deadline);
        Connection connection = loan.backend().connection();
        boolean manual = false;
        try {
            if (url == null) {
                url = connection.getMetaData().getURL();
            }
            manual = !connection.getAutoCommit();
            if (manual) {
                connection.setAutoCommit(true);
            }
            return work.on(connection);
        } catch (SQLException e) {
            throw noted(connection, e);
        } finally {
            giveBack(loan, manual);
        }
    }

    /**
     * Runs work on a borrowed connection. If the deadline passes first, the statement is cancelled, the connection is
     * aborted and the outcome is unknown.
     */
    public <T extends @Nullable Object> T within(Deadline deadline, Connection connection, Work<T> work)
            throws SQLException {
        try {
            return limited(deadline, Backend.of(connection), work);
        } catch (SQLException e) {
            throw noted(connection, e);
        }
    }

    /** Like {@link #within}, on the connection of a caller's transaction, which a lazy proxy may have yet to fetch. */
    <T extends @Nullable Object> T joined(Deadline deadline, Connection connection, Work<T> work) throws SQLException {
        return limited(deadline, await(deadline, () -> Backend.of(connection)), work);
    }

    /** The JDBC URL of the node's database. */
    String url(Deadline deadline) throws SQLException {
        String known = url;
        return known != null ? known : borrow(deadline, connection -> requireNonNull(url));
    }

    /** Ends every wait, and every retry. */
    public void close() {
        alarms.close();
    }

    private <T extends @Nullable Object> T limited(Deadline deadline, Backend backend, Work<T> work)
            throws SQLException {
        Alarms.Alarm alarm = alarms.set(deadline, () -> stop(backend));
        try {
            T result = work.on(backend.connection());
            if (alarm.cancel()) {
                // A commit that waits for a synchronous standby takes a cancel as leave to succeed without it.
                throw new SQLException("The statement was answered only after it had been cancelled");
            }
            return result;
        } catch (SQLException e) {
            if (alarm.cancel()) {
                throw new SQLTimeoutException("The database did not answer in time", "08006", e);
            }
            if (SqlStates.isSilence(e) && !alarms.isClosed()) {
                aborts.execute(backend::cancel);
            }
            if (backend.isCutOff() && !SqlStates.isOutcomeUnknown(e)) {
                e.setNextException(new SQLException("The connection is closed", "08006"));
            }
            throw e;
        } finally {
            if (alarm.cancel()) {
                abort(backend.connection()); // At once, or a cancel that is late could stop its next borrower.
            }
        }
    }

    private void stop(Backend backend) {
        aborts.execute(backend::cancel);
        aborts.execute(() -> {
            LockSupport.parkNanos(HEAD_START.toNanos());
            abort(backend.connection());
        });
    }

    /** The borrower may go on with a read-only connection, and would take an abort for an unknown outcome. */
    private SQLException noted(Connection connection, SQLException error) {
        if (SqlStates.isReadOnly(error)) {
            readOnly.add(connection);
        }
        return error;
    }

    private Loan connect(Deadline deadline) throws SQLException {
        DataSource reserve = pools.reserve();
        if (reserve == null) {
            return connect(pools.main(), deadline);
        }
        while (true) {
            boolean usePool = reserveUntil.passed();
            try {
                return usePool
                        ? connect(pools.main(), deadline.orSooner(POOL_PATIENCE))
                        : connect(reserve, deadline.orSooner(RESERVE_TURN));
            } catch (SQLTimeoutException e) {
                reserveUntil = Deadline.after(usePool ? RESERVE_TURN : Duration.ZERO);
                if (deadline.passed() || alarms.isClosed()) {
                    throw e;
                }
            }
        }
    }

    private Loan connect(DataSource source, Deadline deadline) throws SQLException {
        return await(deadline, () -> {
            Connection connection = SqlStates.logIn(source);
            try {
                boolean direct = distributed && connection.isWrapperFor(BaseConnection.class);
                return new Loan(
                        source, connection, Backend.of(direct ? connection.unwrap(BaseConnection.class) : connection));
            } catch (SQLException | RuntimeException e) {
                JdbcUtils.closeConnection(connection);
                throw e;
            }
        });
    }

    private <T> T await(Deadline deadline, Wait<T> connection) throws SQLException {
        Alarms.Alarm alarm = alarms.set(deadline, Thread.currentThread()::interrupt);
        try {
            return connection.get();
        } catch (SQLException e) {
            throw alarm.cancel() ? new SQLTimeoutException("No database connection came free in time", "08001", e) : e;
        } finally {
            if (alarm.cancel()) {
                Thread.interrupted();
            }
        }
    }

    private void giveBack(Loan loan, boolean manual) {
        Connection connection = loan.backend().connection();
        boolean usable;
        try {
            usable = (readOnly.isEmpty() || !readOnly.remove(connection))
                    && !loan.backend().isCutOff();
            if (usable && manual) {
                connection.setAutoCommit(false);
            }
        } catch (SQLException e) {
            usable = false;
        }
        try {
            if (!usable) {
                abort(loan.pooled());
                pools.evict(loan.source(), loan.pooled());
            }
        } finally {
            JdbcUtils.closeConnection(loan.pooled());
        }
    }

    /** Closes a connection at once, whatever it is doing. */
    public static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LogFactory.getLog(Database.class).debug("A connection could not be aborted", e);
        }
    }
}

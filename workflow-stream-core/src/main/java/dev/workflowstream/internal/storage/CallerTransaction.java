package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.jta.JtaTransactionObject;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The Spring transaction, if any, that the calling thread has open on the node's database. It keeps no state of its
 * own, so any thread may call.
 */
public final class CallerTransaction {

    /**
     * Marks what a thread cannot otherwise tell about its transaction: that it is JTA's, and that it has committed,
     * since it still looks open to the {@code afterCommit} callbacks that follow.
     */
    public static final TransactionExecutionListener LISTENER = new TransactionExecutionListener() {
        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
            if (failure == null
                    && transaction instanceof DefaultTransactionStatus status
                    && status.getTransaction() instanceof JtaTransactionObject) {
                register(new JtaMark());
            }
        }

        @Override
        public void beforeCommit(TransactionExecution transaction) {
            if (!transaction.isNested()) {
                register(new CommitMark());
            }
        }
    };

    private enum Kind {
        /** There is none, or it is on another {@link DataSource}. */
        NONE,
        OURS,
        JTA,
        /** It was routed to another database. */
        DIVERTED,
        /** It was routed, and there is no telling where. */
        UNREACHABLE
    }

    private final DataSource dataSource;
    private final Database database;
    private final Duration limit;

    /** {@code limit} is for finding out where a routed transaction is. */
    public CallerTransaction(DataSource dataSource, Database database, Duration limit) {
        this.dataSource = Routing.transactional(dataSource);
        this.database = database;
        this.limit = limit;
    }

    /** Whether there is one that statements can run in. */
    public boolean isOpen() {
        return kind() == Kind.OURS;
    }

    /**
     * Like {@link #isOpen}, for a blocking write.
     *
     * @throws StreamException if the caller would expect the write to roll back with a transaction that it cannot join
     */
    public boolean joins(String stream) {
        return switch (kind()) {
            case NONE -> false;
            case OURS -> true;
            case JTA -> throw cannotJoin(stream, "a JTA transaction");
            case DIVERTED -> throw cannotJoin(stream, "a transaction that was routed to another database");
            case UNREACHABLE ->
                throw new StreamUnavailableException(
                        stream, "nothing was stored: the database of the caller's transaction cannot be reached", null);
        };
    }

    /** Runs work in the open transaction. */
    public <T extends @Nullable Object> T call(Deadline deadline, Database.Work<T> work) throws SQLException {
        return withConnection(connection -> {
            try {
                return database.joined(deadline, connection, work);
            } catch (SQLException e) {
                if (SqlStates.isReadOnly(e)) {
                    register(new Eviction(connection));
                }
                throw e;
            }
        });
    }

    /** Runs an action once the open transaction is over, or at once if there is none. */
    public void afterwards(Runnable action) {
        if (!isOpen()) {
            action.run();
            return;
        }
        register(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                action.run();
            }
        });
    }

    private Kind kind() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            return Kind.NONE;
        }
        List<TransactionSynchronization> marks = TransactionSynchronizationManager.getSynchronizations();
        if (marks.stream().anyMatch(each -> each instanceof CommitMark mark && mark.committed)) {
            return Kind.NONE;
        }
        if (marks.stream().anyMatch(JtaMark.class::isInstance)) {
            return Kind.JTA;
        }
        try {
            // A transaction on another resource can leave a connection of ours bound that is no part of it.
            if (!TransactionSynchronizationManager.hasResource(dataSource)
                    || withConnection(Connection::getAutoCommit)) {
                return Kind.NONE;
            }
        } catch (SQLException broken) {
            return Kind.OURS; // Its next statement says what is wrong.
        }
        return Routing.mayDivert(dataSource) ? routed() : Kind.OURS;
    }

    private Kind routed() {
        Deadline deadline = Deadline.after(limit);
        try {
            String url = call(deadline, connection -> connection.getMetaData().getURL());
            return Routing.isSameDatabase(url, database.url(deadline)) ? Kind.OURS : Kind.DIVERTED;
        } catch (SQLException e) {
            LogFactory.getLog(CallerTransaction.class).debug("A transaction's database could not be found out", e);
            return Kind.UNREACHABLE;
        }
    }

    private static StreamException cannotJoin(String stream, String transaction) {
        return new StreamException(
                stream,
                "nothing was stored: a write cannot join " + transaction
                        + ", and would outlast its rollback; write after the commit, with writeAsync, or under PROPAGATION_NOT_SUPPORTED",
                null);
    }

    private <T extends @Nullable Object> T withConnection(Database.Work<T> work) throws SQLException {
        Connection connection = DataSourceUtils.doGetConnection(dataSource);
        try {
            return work.on(connection);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    private static void register(TransactionSynchronization synchronization) {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(synchronization);
        }
    }

    /** Spring suspends and resumes it with its transaction. */
    private static final class JtaMark implements TransactionSynchronization {}

    /** Set before any other callback runs, but after the commit itself, during which JPA still flushes. */
    private static final class CommitMark implements TransactionSynchronization {
        boolean committed;

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void afterCommit() {
            committed = true;
        }
    }

    /** Keeps a read-only connection from going back into the pool, once its transaction has no more use for it. */
    private record Eviction(Connection connection) implements TransactionSynchronization {
        @Override
        public void afterCompletion(int status) {
            Database.abort(connection);
        }
    }
}

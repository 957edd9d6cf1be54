package dev.workflowstream.internal.storage;

import dev.workflowstream.internal.support.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The Spring transaction, if any, that the calling thread has open on the node's {@link DataSource}. */
public final class CallerTransaction {

    /**
     * Marks a transaction as over when it commits. Without it, a transaction still looks open to the
     * {@code afterCommit} callbacks that follow.
     */
    public static final TransactionExecutionListener LISTENER = new TransactionExecutionListener() {
        @Override
        public void beforeCommit(TransactionExecution transaction) {
            if (!transaction.isNested() && TransactionSynchronizationManager.isSynchronizationActive()) {
                TransactionSynchronizationManager.registerSynchronization(new CommitMark());
            }
        }
    };

    private final DataSource dataSource;
    private final Database database;

    public CallerTransaction(DataSource dataSource, Database database) {
        this.dataSource = dataSource;
        this.database = database;
    }

    public boolean isOpen() {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.hasResource(dataSource)
                || TransactionSynchronizationManager.getSynchronizations().stream()
                        .anyMatch(each -> each instanceof CommitMark mark && mark.committed)) {
            return false;
        }
        try {
            // A transaction on another resource can leave a connection of ours bound that is no part of it.
            return !withConnection(Connection::getAutoCommit);
        } catch (SQLException broken) {
            return true;
        }
    }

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

    /** Runs work in the open transaction. */
    public <T extends @Nullable Object> T call(Deadline deadline, Database.Work<T> work) throws SQLException {
        return withConnection(connection -> database.within(deadline, connection, work));
    }

    private <T extends @Nullable Object> T withConnection(Database.Work<T> work) throws SQLException {
        Connection connection = DataSourceUtils.doGetConnection(dataSource);
        try {
            return work.on(connection);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }
}

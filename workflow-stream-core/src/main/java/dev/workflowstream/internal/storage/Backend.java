package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/**
 * The server's end of a connection, which works on a statement even after the socket is closed. Any thread may call.
 *
 * @param driver null if a wrapper hides it
 */
record Backend(Connection connection, @Nullable QueryExecutor driver) {

    /** A lazy proxy fetches its connection here. */
    static Backend of(Connection connection) throws SQLException {
        return new Backend(
                connection,
                connection.isWrapperFor(BaseConnection.class)
                        ? connection.unwrap(BaseConnection.class).getQueryExecutor()
                        : null);
    }

    /** A pool's own {@code isClosed} may not know yet. */
    boolean isCutOff() throws SQLException {
        return driver == null ? connection.isClosed() : driver.isClosed();
    }

    /**
     * Stops whichever statement is running, so the connection must never be used again. It connects anew, and blocks
     * for seconds if the network is silent. Unlike the driver's {@code cancelQuery}, it works once the socket is
     * closed.
     */
    void cancel() {
        try {
            if (driver != null) {
                driver.sendQueryCancel();
            }
        } catch (SQLException e) {
            LogFactory.getLog(Backend.class).debug("A statement could not be cancelled", e);
        }
    }
}

package dev.workflowstream.postgres.spi;

import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Routing;
import dev.workflowstream.internal.storage.SqlStates;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** How a node treats its connections, for a module that opens more of them. */
public final class Connections {

    private Connections() {}

    /** The pool that a thread with no tenant and no transaction is led to. */
    public static DataSource poolBehind(DataSource dataSource) {
        return Routing.pin(dataSource);
    }

    /** Whether the same call may succeed later. */
    public static boolean isTransient(SQLException error) {
        return SqlStates.isTransient(error);
    }

    /** Closes a connection at once, whatever it is doing. */
    public static void abort(Connection connection) {
        Database.abort(connection);
    }
}

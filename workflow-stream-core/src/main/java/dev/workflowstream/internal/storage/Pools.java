package dev.workflowstream.internal.storage;

import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where a node's own connections come from, which is always one database. Any thread may call. */
@FunctionalInterface
public interface Pools {

    /** Only the pool that a data source is {@linkplain Routing#pin pinned} to. */
    static Pools behind(DataSource dataSource) {
        DataSource pool = Routing.pin(dataSource);
        return () -> pool;
    }

    /** The app's pool. */
    DataSource main();

    /** Connections for when the app's pool has none free. */
    default @Nullable DataSource reserve() {
        return null;
    }

    /** Says that a borrowed connection was aborted on purpose. A pool that is not told finds out, but may warn. */
    default void evict(DataSource pool, Connection connection) {}
}

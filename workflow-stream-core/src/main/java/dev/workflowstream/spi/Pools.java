package dev.workflowstream.spi;

import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Where a node's own connections come from, which is always one database. Any thread may call. */
@FunctionalInterface
public interface Pools {

    /** The app's pool. */
    DataSource main();

    /** Connections for when the app's pool has none free. */
    default @Nullable DataSource reserve() {
        return null;
    }

    /** Says that a borrowed connection was aborted on purpose. A pool that is not told finds out, but may warn. */
    default void evict(DataSource pool, Connection connection) {}
}

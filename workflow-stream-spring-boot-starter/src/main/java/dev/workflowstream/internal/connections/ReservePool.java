package dev.workflowstream.internal.connections;

import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;

/** Keeps the reserve's connections open between statements, and closes them soon after the last. */
final class ReservePool {

    private static final int SIZE = 3;

    private ReservePool() {}

    static DataSource over(DataSource unpooled) {
        HikariDataSource pool = new HikariDataSource();
        pool.setPoolName("workflow-stream-reserve");
        pool.setMaximumPoolSize(SIZE);
        pool.setMinimumIdle(0);
        pool.setIdleTimeout(10_000);
        pool.setValidationTimeout(1000);
        pool.setInitializationFailTimeout(-1);
        pool.setDataSource(unpooled);
        return pool;
    }
}

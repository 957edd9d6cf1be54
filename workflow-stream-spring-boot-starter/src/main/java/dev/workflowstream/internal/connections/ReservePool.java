package dev.workflowstream.internal.connections;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.workflowstream.spi.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Keeps the reserve's connections open between statements, and closes them soon after the last. */
final class ReservePool {

    private static final Duration PAUSE = Duration.ofMillis(200);

    private ReservePool() {}

    static DataSource over(DataSource unpooled, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setPoolName("workflow-stream-reserve");
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(0);
        pool.setIdleTimeout(10_000);
        pool.setValidationTimeout(1000);
        pool.setInitializationFailTimeout(-1);
        pool.setDataSource(new Persistent(unpooled, pool));
        return pool;
    }

    /**
     * Keeps trying while somebody waits. HikariCP's own pauses grow to 5 s, which is how long both it and the app's
     * pool could overlook a server that is back. Only the pool's connecting thread calls.
     */
    private static final class Persistent extends DelegatingDataSource {

        private final HikariDataSource pool;

        Persistent(DataSource unpooled, HikariDataSource pool) {
            super(unpooled);
            this.pool = pool;
        }

        @Override
        public Connection getConnection() throws SQLException {
            while (true) {
                try {
                    return super.getConnection();
                } catch (SQLException e) {
                    if (!Postgres.isTransient(e) || !isAwaited()) {
                        throw e;
                    }
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
            }
        }

        private boolean isAwaited() {
            HikariPoolMXBean state = pool.getHikariPoolMXBean();
            return !pool.isClosed() && state != null && state.getThreadsAwaitingConnection() > 0;
        }
    }
}

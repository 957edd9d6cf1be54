package dev.workflowstream.internal.connections;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.spi.Pools;
import dev.workflowstream.spi.Postgres;
import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * Opens connections to the app's database outside its pool. The pool's login is read at each connect, since credentials
 * may be rotated. Any thread may call.
 */
public final class DirectConnections implements Pools, AutoCloseable {

    private static final int RESERVE = 3;

    private final DataSource pool;
    private final @Nullable DataSource reserve;

    private DirectConnections(DataSource pool) {
        this.pool = pool;
        DataSource unpooled = new Unpooled();
        reserve = Logins.of(pool) == null
                ? null
                : Logins.HIKARI ? ReservePool.over(unpooled, RESERVE) : new Capped(unpooled, RESERVE);
    }

    public static DirectConnections behind(DataSource dataSource) {
        return new DirectConnections(Postgres.poolBehind(dataSource));
    }

    /**
     * Opens a connection that is the caller's to close.
     *
     * @param url null for the pool's own
     * @param defaults driver properties that the pool's own replace
     * @param overrides a {@code user} and {@code password} that replace the pool's
     */
    public Connection open(@Nullable String url, Properties defaults, Properties overrides) throws SQLException {
        Login login = Logins.of(pool);
        if (login == null && url == null) {
            throw new SQLException(
                    "The URL and login behind " + pool.getClass().getName() + " cannot be read", "0A000");
        }
        return (login == null ? new Login(url, null, new Properties(), List.of()) : login)
                .open(url, defaults, overrides);
    }

    @Override
    public DataSource main() {
        return pool;
    }

    /** A few connections for when the app's pool has none free, opened only then. Null if there can be none. */
    @Override
    public @Nullable DataSource reserve() {
        return reserve;
    }

    @Override
    public void evict(DataSource source, Connection connection) {
        if (Logins.HIKARI) {
            Hikari.evict(source, connection);
        }
    }

    @Override
    public void close() throws IOException {
        if (reserve instanceof Closeable closeable) {
            closeable.close();
        }
    }

    /** Of the known pools only this one warns, with a stack trace, of each aborted connection that comes back. */
    private static final class Hikari {

        static void evict(DataSource source, Connection connection) {
            HikariDataSource pool =
                    DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class);
            if (pool != null) {
                pool.evictConnection(DataSourceUtils.getTargetConnection(connection));
            }
        }
    }

    /** Connections like those of the pool. */
    private final class Unpooled extends AbstractDataSource {

        @Override
        public Connection getConnection() throws SQLException {
            Login login = requireNonNull(Logins.of(pool));
            Properties defaults = new Properties();
            defaults.setProperty("connectTimeout", "3"); // An address that has moved may answer a new attempt.
            Connection connection = login.open(null, defaults, new Properties());
            try (Statement statement = connection.createStatement()) {
                for (String sql : login.initSql()) {
                    statement.execute(sql);
                }
                return connection;
            } catch (SQLException e) {
                JdbcUtils.closeConnection(connection);
                throw e;
            }
        }

        @Override
        public Connection getConnection(String username, String password) throws SQLException {
            return getConnection();
        }

        @Override
        public void setLoginTimeout(int seconds) {}

        /** How long a closing Hikari pool waits for its connecting thread. With none, it warns at shutdown. */
        @Override
        public int getLoginTimeout() {
            return 1;
        }
    }
}

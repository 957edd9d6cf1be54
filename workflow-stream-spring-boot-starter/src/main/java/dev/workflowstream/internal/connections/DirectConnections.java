package dev.workflowstream.internal.connections;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * Opens connections to the app's database outside its pool. The pool's login is read at each connect, since credentials
 * may be rotated. Any thread may call.
 */
public final class DirectConnections implements AutoCloseable {

    private final DataSource pool;
    private final @Nullable DataSource reserve;

    private DirectConnections(DataSource pool) {
        this.pool = pool;
        DataSource unpooled = new Unpooled();
        reserve = Logins.of(pool) == null ? null : Logins.HIKARI ? ReservePool.over(unpooled) : unpooled;
    }

    public static DirectConnections behind(DataSource dataSource) {
        return new DirectConnections(dataSource);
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
            throw new SQLException("The URL and login behind " + pool.getClass().getName() + " cannot be read");
        }
        return (login == null ? new Login(url, null, new Properties(), List.of()) : login)
                .open(url, defaults, overrides);
    }

    /** A few connections for when the app's pool has none free, opened only then. Null if there can be none. */
    public @Nullable DataSource reserve() {
        return reserve;
    }

    @Override
    public void close() throws IOException {
        if (reserve instanceof Closeable closeable) {
            closeable.close();
        }
    }

    /** Connections like those of the pool. */
    private final class Unpooled extends AbstractDataSource {

        @Override
        public Connection getConnection() throws SQLException {
            Login login = requireNonNull(Logins.of(pool));
            Connection connection = login.open(null, new Properties(), new Properties());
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

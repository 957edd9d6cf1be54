package dev.workflowstream.internal.connections;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import com.zaxxer.hikari.util.PropertyElf;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.util.ClassUtils;

/** Connects as a Hikari pool does. Its settings are read at each connect, since credentials may be rotated. */
final class HikariConnections extends DirectConnections {

    private static final int RESERVE_SIZE = 3;

    private final HikariDataSource pool;
    private final HikariDataSource reserve = new HikariDataSource();

    private HikariConnections(HikariDataSource pool) {
        this.pool = pool;
        reserve.setPoolName("workflow-stream-reserve");
        reserve.setMaximumPoolSize(RESERVE_SIZE);
        reserve.setMinimumIdle(0);
        reserve.setIdleTimeout(10_000);
        reserve.setValidationTimeout(1000);
        reserve.setInitializationFailTimeout(-1);
        reserve.setConnectionInitSql(pool.getConnectionInitSql());
        reserve.setDataSource(new AbstractDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return open(null, new Properties(), new Properties());
            }

            @Override
            public Connection getConnection(String username, String password) throws SQLException {
                return getConnection();
            }

            @Override
            public void setLoginTimeout(int seconds) {}
        });
    }

    static @Nullable DirectConnections ifHikari(DataSource dataSource) {
        HikariDataSource pool =
                DataSourceUnwrapper.unwrap(dataSource, HikariConfigMXBean.class, HikariDataSource.class);
        return pool == null ? null : new HikariConnections(pool);
    }

    @Override
    public Connection open(@Nullable String url, Properties defaults, Properties overrides) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(defaults);
        properties.putAll(pool.getDataSourceProperties());
        var credentials = pool.getCredentialsProvider() == null
                ? pool.getCredentials()
                : pool.getCredentialsProvider().getCredentials();
        boolean provided = pool.getCredentialsProvider() != null;
        // A subclass that makes tokens overrides the two getters.
        String user = overrides.getProperty("user", provided ? credentials.getUsername() : pool.getUsername());
        String password = overrides.getProperty("password", provided ? credentials.getPassword() : pool.getPassword());
        DataSource source = url == null ? configuredSource() : null;
        if (source == null) {
            source = new DriverDataSource(
                    url == null ? pool.getJdbcUrl() : url,
                    url == null ? pool.getDriverClassName() : null,
                    properties,
                    user,
                    password);
        }
        return user == null ? source.getConnection() : source.getConnection(user, password);
    }

    /** Null if the pool connects by URL. */
    private @Nullable DataSource configuredSource() {
        if (pool.getDataSource() != null || pool.getDataSourceClassName() == null) {
            return pool.getDataSource();
        }
        DataSource source = (DataSource)
                BeanUtils.instantiateClass(ClassUtils.resolveClassName(pool.getDataSourceClassName(), null));
        PropertyElf.setTargetFromProperties(source, pool.getDataSourceProperties());
        return source;
    }

    @Override
    public DataSource reserve() {
        return reserve;
    }

    @Override
    public void close() {
        reserve.close();
    }
}

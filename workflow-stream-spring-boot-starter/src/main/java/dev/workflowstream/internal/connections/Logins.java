package dev.workflowstream.internal.connections;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import com.zaxxer.hikari.util.PropertyElf;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.commons.dbcp2.BasicDataSourceMXBean;
import org.apache.tomcat.jdbc.pool.DataSourceProxy;
import org.apache.tomcat.jdbc.pool.PoolConfiguration;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.AbstractDriverBasedDataSource;
import org.springframework.util.ClassUtils;

/**
 * Reads the login of each kind of {@link DataSource} that Boot sets up for PostgreSQL. Boot's own way to derive one
 * loses the driver's properties, TLS settings among them, and for two of the pools the password too. So nothing is
 * guessed about any other kind.
 */
final class Logins {

    static final boolean HIKARI = isPresent("com.zaxxer.hikari.HikariDataSource");
    private static final boolean TOMCAT = isPresent("org.apache.tomcat.jdbc.pool.DataSourceProxy");
    private static final boolean DBCP = isPresent("org.apache.commons.dbcp2.BasicDataSource");

    private Logins() {}

    /** The login as it is now, or null for an unknown kind. It sees through proxies. */
    static @Nullable Login of(DataSource dataSource) {
        Login login = HIKARI ? Hikari.login(dataSource) : null;
        login = login == null && TOMCAT ? Tomcat.login(dataSource) : login;
        login = login == null && DBCP ? Dbcp.login(dataSource) : login;
        return login == null ? unpooled(dataSource) : login;
    }

    private static @Nullable Login unpooled(DataSource dataSource) {
        DataSource source = DataSourceUnwrapper.unwrap(dataSource, AbstractDriverBasedDataSource.class);
        if (source instanceof AbstractDriverBasedDataSource spring) {
            return new Login(
                    null,
                    spring,
                    Login.properties(spring.getConnectionProperties(), spring.getUsername(), spring.getPassword()),
                    List.of());
        }
        PGSimpleDataSource driver = DataSourceUnwrapper.unwrap(dataSource, PGSimpleDataSource.class);
        return driver == null
                ? null
                : new Login(
                        null,
                        driver,
                        Login.properties(
                                Driver.parseURL(driver.getUrl(), null), driver.getUser(), driver.getPassword()),
                        List.of());
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, Logins.class.getClassLoader());
    }

    // A class for each, so that only the pools that the app has are loaded.

    private static final class Hikari {

        static @Nullable Login login(DataSource dataSource) {
            HikariDataSource pool =
                    DataSourceUnwrapper.unwrap(dataSource, HikariConfigMXBean.class, HikariDataSource.class);
            if (pool == null) {
                return null;
            }
            // A subclass that makes short-lived passwords overrides the two getters.
            Credentials credentials = pool.getCredentialsProvider() == null
                    ? Credentials.of(pool.getUsername(), pool.getPassword())
                    : pool.getCredentialsProvider().getCredentials();
            return new Login(
                    pool.getJdbcUrl(),
                    source(pool),
                    Login.properties(
                            pool.getDataSourceProperties(), credentials.getUsername(), credentials.getPassword()),
                    Stream.ofNullable(pool.getConnectionInitSql()).toList());
        }

        private static @Nullable DataSource source(HikariDataSource pool) {
            if (pool.getDataSource() != null || pool.getDataSourceClassName() == null) {
                return pool.getDataSource();
            }
            DataSource source = (DataSource)
                    BeanUtils.instantiateClass(ClassUtils.resolveClassName(pool.getDataSourceClassName(), null));
            PropertyElf.setTargetFromProperties(source, pool.getDataSourceProperties());
            return source;
        }
    }

    private static final class Tomcat {

        static @Nullable Login login(DataSource dataSource) {
            DataSourceProxy proxy =
                    DataSourceUnwrapper.unwrap(dataSource, PoolConfiguration.class, DataSourceProxy.class);
            if (proxy == null) {
                return null;
            }
            PoolConfiguration pool = proxy.getPoolProperties();
            return new Login(
                    pool.getUrl(),
                    pool.getDataSource() instanceof DataSource source ? source : null,
                    Login.properties(pool.getDbProperties(), pool.getUsername(), pool.getPassword()),
                    Stream.ofNullable(pool.getInitSQL()).toList());
        }
    }

    private static final class Dbcp {

        /** The pool has no public getter for the driver's properties, and is giving up the one for the password. */
        static @Nullable Login login(DataSource dataSource) {
            BasicDataSource pool =
                    DataSourceUnwrapper.unwrap(dataSource, BasicDataSourceMXBean.class, BasicDataSource.class);
            if (pool == null) {
                return null;
            }
            DirectFieldAccessor fields = new DirectFieldAccessor(pool);
            return new Login(
                    pool.getUrl(),
                    null,
                    Login.properties(
                            (Properties) fields.getPropertyValue("connectionProperties"),
                            (String) fields.getPropertyValue("userName"),
                            (String) fields.getPropertyValue("password")),
                    pool.getConnectionInitSqls());
        }
    }
}

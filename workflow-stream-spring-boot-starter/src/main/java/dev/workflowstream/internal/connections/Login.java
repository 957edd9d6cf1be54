package dev.workflowstream.internal.connections;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a pool connects with.
 *
 * @param url null if the pool has only a {@code source}
 * @param source what the pool takes its connections from, if not from the driver
 * @param properties the driver's, {@code user} and {@code password} among them
 * @param initSql what the pool runs on each new connection, such as {@code SET ROLE}
 */
record Login(@Nullable String url, @Nullable DataSource source, Properties properties, List<String> initSql) {

    /** Copies the driver's properties, and puts in whichever of the credentials are not null. */
    static Properties properties(@Nullable Properties driver, @Nullable String user, @Nullable String password) {
        Properties properties = new Properties();
        if (driver != null) {
            // The driver ignores a value that is not a string, such as a boolean that was set in code.
            driver.forEach((name, value) -> properties.setProperty(name.toString(), value.toString()));
        }
        Optional.ofNullable(user).ifPresent(value -> properties.setProperty("user", value));
        Optional.ofNullable(password).ifPresent(value -> properties.setProperty("password", value));
        return properties;
    }

    /** The parameters are those of {@link DirectConnections#open}. */
    Connection open(@Nullable String otherUrl, Properties defaults, Properties overrides) throws SQLException {
        Properties all = new Properties();
        Stream.of(defaults, properties, overrides).forEach(all::putAll);
        if (otherUrl != null || source == null) {
            // Not DriverManager.getConnection, whose errors quote the URL and any password in it.
            String target = otherUrl != null ? otherUrl : url;
            return DriverManager.getDriver(target).connect(target, all);
        }
        String user = all.getProperty("user");
        return user == null ? source.getConnection() : source.getConnection(user, all.getProperty("password"));
    }
}

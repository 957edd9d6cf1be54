package dev.workflowstream.internal.connections;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Opens connections to the app's database outside its pool. For any pool but Hikari, Boot knows the URL and login. */
public abstract class DirectConnections implements AutoCloseable {

    public static DirectConnections behind(DataSource dataSource) {
        DirectConnections hikari =
                ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", DirectConnections.class.getClassLoader())
                        ? HikariConnections.ifHikari(dataSource)
                        : null;
        return hikari != null ? hikari : new DerivedConnections(dataSource);
    }

    /**
     * Opens a connection that is the caller's to close.
     *
     * @param url null for the pool's own
     * @param defaults driver properties that the pool's own replace
     * @param overrides a {@code user} and {@code password} that replace the pool's
     */
    public abstract Connection open(@Nullable String url, Properties defaults, Properties overrides)
            throws SQLException;

    /** A few connections for when the app's pool has none free, opened only then. Null if there can be none. */
    public @Nullable DataSource reserve() {
        return null;
    }

    @Override
    public void close() {}
}

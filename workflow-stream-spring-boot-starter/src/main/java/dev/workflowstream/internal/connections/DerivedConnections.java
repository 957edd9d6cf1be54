package dev.workflowstream.internal.connections;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.UnsupportedDataSourcePropertyException;
import org.springframework.jdbc.datasource.AbstractDriverBasedDataSource;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** Connects with the URL and login that Boot can read from a {@link DataSource}. */
final class DerivedConnections extends DirectConnections {

    private final DataSource dataSource;

    DerivedConnections(DataSource dataSource) {
        this.dataSource = dataSource;
    }

    @Override
    public Connection open(@Nullable String url, Properties defaults, Properties overrides) throws SQLException {
        DataSource unpooled = DataSourceUnwrapper.unwrap(dataSource, AbstractDriverBasedDataSource.class);
        unpooled = unpooled != null ? unpooled : DataSourceUnwrapper.unwrap(dataSource, PGSimpleDataSource.class);
        if (unpooled != null && url == null && overrides.isEmpty()) {
            return unpooled.getConnection();
        }
        SimpleDriverDataSource direct;
        try {
            direct = DataSourceBuilder.derivedFrom(dataSource)
                    .type(SimpleDriverDataSource.class)
                    .driverClassName(Driver.class.getName())
                    .build();
        } catch (UnsupportedDataSourcePropertyException e) {
            if (url == null) {
                throw new SQLException("The URL behind " + dataSource.getClass().getName() + " cannot be read", e);
            }
            direct = new SimpleDriverDataSource(new Driver(), url);
        }
        direct.setUrl(url == null ? direct.getUrl() : url);
        direct.setUsername(overrides.getProperty("user", direct.getUsername()));
        direct.setPassword(overrides.getProperty("password", direct.getPassword()));
        direct.setConnectionProperties(defaults);
        return direct.getConnection();
    }
}

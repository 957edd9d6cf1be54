package dev.workflowstream.test;

import dev.workflowstream.autoconfigure.WorkflowStreamDataSource;
import java.sql.Connection;
import java.sql.Statement;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/** Chooses a test's database, and cleans up after it. It applies only through {@link AutoConfigureStreams}. */
@AutoConfiguration(
        before = DataSourceAutoConfiguration.class,
        afterName = "org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration")
final class TestDatabaseAutoConfiguration {

    private static final String URL = "spring.datasource.url";

    /** Chosen here and not by a condition, because a bean may add dynamic properties after those are evaluated. */
    @Bean
    @ConditionalOnMissingBean({JdbcConnectionDetails.class, DataSource.class})
    JdbcConnectionDetails workflowStreamTestDatabase(
            ConfigurableEnvironment environment, DataSourceProperties properties) {
        return hasUrlOfItsOwn(environment) ? new Configured(properties) : new EmbeddedDatabase();
    }

    @Bean
    static ConfigurationPropertiesBindHandlerAdvisor workflowStreamTestLogins(ConfigurableEnvironment environment) {
        return parent -> new IgnoredLogins(parent, environment);
    }

    @Bean
    DisposableBean workflowStreamTestSchema(
            @WorkflowStreamDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> any,
            ConfigurableBeanFactory beans,
            Environment environment) {
        beans.registerDependentBean("workflowStreamTestSchema", "workflowStreamNode"); // The node stops first.
        DataSource dataSource = marked.getIfUnique(any::getObject);
        String schema = environment.getRequiredProperty(SchemaPerClass.GENERATED);
        return () -> drop(new JdbcTemplate(dataSource), schema);
    }

    private static void drop(JdbcTemplate jdbc, String schema) {
        jdbc.execute((Connection connection) -> {
            connection.setAutoCommit(true); // An app's pool may have it off.
            try (Statement statement = connection.createStatement()) {
                return statement.execute("drop schema if exists " + schema + " cascade");
            }
        });
    }

    private static boolean hasUrlOfItsOwn(ConfigurableEnvironment environment) {
        return IgnoredLogins.isSetByTheTest(URL, environment)
                || environment.resolvePlaceholders("${" + URL + ":}").startsWith("jdbc:tc:");
    }

    private record Configured(DataSourceProperties properties) implements JdbcConnectionDetails {

        @Override
        public String getJdbcUrl() {
            return properties.determineUrl();
        }

        @Override
        public @Nullable String getUsername() {
            return properties.determineUsername();
        }

        @Override
        public @Nullable String getPassword() {
            return properties.determinePassword();
        }
    }
}

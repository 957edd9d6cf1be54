package dev.workflowstream.protocol;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.TestPostgres;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;

/** Nodes on one servlet container and a schema of their own, closed and dropped together. */
final class Apps implements AutoCloseable {

    private final Class<?> container;
    private final String schema = TestPostgres.newSchema();
    private final List<ConfigurableApplicationContext> contexts = new ArrayList<>();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {}

    /** Takes the container's auto-configuration. */
    Apps(Class<?> container) {
        this.container = container;
    }

    String schema() {
        return schema;
    }

    App start(WebApplicationType type, Class<?> beans, String... properties) {
        contexts.add(new SpringApplicationBuilder(Base.class, container, beans)
                .web(type)
                .properties(
                        "spring.datasource.url=" + TestPostgres.url(),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "workflow.stream.schema.name=" + schema)
                .properties(properties)
                .run());
        return new App(contexts.get(contexts.size() - 1));
    }

    record App(ConfigurableApplicationContext context) {

        <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        StreamReader reader() {
            return bean(StreamReader.class);
        }

        StreamWriter writer() {
            return bean(StreamWriter.class);
        }

        int port() {
            return context.getEnvironment().getRequiredProperty("local.server.port", int.class);
        }
    }

    @Override
    public void close() {
        contexts.forEach(ConfigurableApplicationContext::close);
        try (HikariDataSource pool = TestPostgres.pool(1)) {
            new JdbcTemplate(pool).execute("drop schema if exists " + schema + " cascade");
        }
    }
}

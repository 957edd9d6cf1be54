package dev.workflowstream;

import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.TestPostgres;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jetty.autoconfigure.reactive.JettyReactiveWebServerAutoConfiguration;
import org.springframework.boot.jetty.autoconfigure.servlet.JettyServletWebServerAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;

/** Boot apps on a schema of their own, closed and dropped together. */
final class Apps implements AutoCloseable {

    final String schema = TestPostgres.newSchema();
    private final List<ConfigurableApplicationContext> contexts = new ArrayList<>();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {}

    /** {@code sources} are configuration classes and {@code name=value} properties. */
    App start(WebApplicationType type, Object... sources) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Base.class)
                .web(type)
                .properties(
                        // With several servers on the class path, Boot would choose Jetty.
                        "spring.autoconfigure.exclude="
                                + JettyServletWebServerAutoConfiguration.class.getName() + ","
                                + JettyReactiveWebServerAutoConfiguration.class.getName(),
                        "spring.datasource.url=" + TestPostgres.url(),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "workflow.stream.schema.name=" + schema);
        for (Object source : sources) {
            builder = source instanceof Class<?> configuration
                    ? builder.sources(configuration)
                    : builder.properties((String) source);
        }
        ConfigurableApplicationContext context = builder.run();
        contexts.add(context);
        return new App(context);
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

        App awaitPush() {
            await().until(bean(Node.class)::isPushed);
            return this;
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

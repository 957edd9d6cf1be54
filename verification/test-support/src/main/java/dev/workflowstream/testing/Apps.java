package dev.workflowstream.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;

/** Boot apps on a schema of their own, closed and dropped together. */
public final class Apps implements AutoCloseable {

    /** With several servers on the class path, Boot would choose Jetty. A test that wants it names it as a part. */
    private static final String NOT_JETTY = "spring.autoconfigure.exclude="
            + "org.springframework.boot.jetty.autoconfigure.servlet.JettyServletWebServerAutoConfiguration,"
            + "org.springframework.boot.jetty.autoconfigure.reactive.JettyReactiveWebServerAutoConfiguration";

    private final String schema = TestPostgres.newSchema();
    private final List<App> started = new ArrayList<>();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {}

    public String schema() {
        return schema;
    }

    /** A part is a configuration class, an initializer, a {@code name=value} property, or an array of parts. */
    public App start(WebApplicationType type, Object... parts) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Base.class)
                .web(type)
                .properties(
                        NOT_JETTY,
                        "spring.datasource.url=" + TestPostgres.url(),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.main.banner-mode=off",
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "workflow.stream.schema.name=" + schema);
        add(parts, builder);
        App app = new App(builder.run());
        started.add(app);
        return app;
    }

    private static void add(Object[] parts, SpringApplicationBuilder builder) {
        for (Object part : parts) {
            if (part instanceof Object[] more) {
                add(more, builder);
            } else if (part instanceof Class<?> configuration) {
                builder.sources(configuration);
            } else if (part instanceof ApplicationContextInitializer<?> initializer) {
                builder.initializers(initializer);
            } else {
                builder.properties((String) part);
            }
        }
    }

    @Override
    public void close() {
        started.forEach(App::close);
        try (HikariDataSource pool = TestPostgres.pool(1)) {
            new JdbcTemplate(pool).execute("drop schema if exists " + schema + " cascade");
        }
    }
}

package dev.workflowstream.testing;

import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.jdbc.core.JdbcTemplate;

/** Boot apps on a schema of their own, closed and dropped together. */
public final class Apps implements AutoCloseable {

    /** With several servers on the class path, Boot would choose Jetty. A test that wants it names it as a part. */
    private static final String NOT_JETTY = "spring.autoconfigure.exclude="
            + "org.springframework.boot.jetty.autoconfigure.servlet.JettyServletWebServerAutoConfiguration,"
            + "org.springframework.boot.jetty.autoconfigure.reactive.JettyReactiveWebServerAutoConfiguration";

    private final String schema = TestPostgres.newSchema();
    private final List<App> started = new ArrayList<>();

    public String schema() {
        return schema;
    }

    /** The parts are those of {@link App#start}. */
    public App start(WebApplicationType type, Object... parts) {
        App app = App.start(
                type,
                NOT_JETTY,
                "spring.datasource.url=" + TestPostgres.url(),
                "spring.datasource.hikari.minimum-idle=0",
                "workflow.stream.schema.name=" + schema,
                parts);
        started.add(app);
        return app;
    }

    @Override
    public void close() {
        started.forEach(App::close);
        try (HikariDataSource pool = TestPostgres.pool(1)) {
            new JdbcTemplate(pool).execute("drop schema if exists " + schema + " cascade");
        }
    }
}

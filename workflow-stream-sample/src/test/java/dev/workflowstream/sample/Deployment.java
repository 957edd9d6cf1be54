package dev.workflowstream.sample;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.TestPostgres;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Nodes of the sample that share an agent and a schema of their own. */
final class Deployment implements AutoCloseable {

    final GatedAgent agent = new GatedAgent();
    private final String database;
    private final String schema = TestPostgres.newSchema();
    private final List<App> nodes = new ArrayList<>();

    Deployment(String jdbcUrl) {
        database = jdbcUrl;
    }

    /** Port 0 is any free one. */
    App start(int port, Class<?>... moreConfiguration) {
        App node = new App(new SpringApplicationBuilder(SampleApplication.class)
                .sources(moreConfiguration)
                .initializers((GenericApplicationContext context) -> context.registerBean(
                        "gatedAgent", SimulatedAgent.class, () -> agent, bean -> bean.setPrimary(true)))
                .run(Stream.of(
                                "server.port=" + port,
                                "spring.main.banner-mode=off",
                                "spring.datasource.url=" + database,
                                "spring.datasource.hikari.minimum-idle=0",
                                "spring.datasource.hikari.connection-timeout=5000",
                                "workflow.stream.shutdown.drain=1s",
                                "workflow.stream.schema.name=" + schema)
                        .map("--"::concat)
                        .toArray(String[]::new)));
        nodes.add(node);
        return node;
    }

    @Override
    public void close() {
        nodes.forEach(App::close);
        try (HikariDataSource pool = TestPostgres.pool(database, 1)) {
            new JdbcTemplate(pool).execute("drop schema if exists " + schema + " cascade");
        }
    }
}

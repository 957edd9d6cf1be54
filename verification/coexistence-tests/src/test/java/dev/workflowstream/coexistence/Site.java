package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.workflowstream.StreamSetupException;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.StatementCallback;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database of its own, the roles that log in to it and the apps that run on it, all removed together. */
final class Site implements AutoCloseable {

    private static final JdbcTemplate SERVER = new JdbcTemplate(new DriverManagerDataSource(TestPostgres.url()));
    private static final String PASSWORD = "p@ss word";

    final String database = TestPostgres.newSchema();
    final PGSimpleDataSource superuser = new PGSimpleDataSource();
    final JdbcTemplate dba = new JdbcTemplate(superuser);
    private final List<ConfigurableApplicationContext> contexts = new CopyOnWriteArrayList<>();
    private final List<String> roles = new ArrayList<>();

    Site() {
        this("");
    }

    /** The options are those of {@code CREATE DATABASE}. */
    Site(String options) {
        SERVER.execute("create database " + database + " " + options);
        superuser.setUrl(TestPostgres.url());
        superuser.setDatabaseName(database);
    }

    /** Without credentials. */
    String url() {
        return "jdbc:postgresql://%s:%d/%s"
                .formatted(superuser.getServerNames()[0], superuser.getPortNumbers()[0], database);
    }

    /** The properties that make an app log in as a new role, which has no rights yet. */
    Map<String, String> newRole(String name) {
        SERVER.execute("create role " + name + " login password '" + PASSWORD + "'");
        roles.add(name);
        return Map.of("spring.datasource.username", name, "spring.datasource.password", PASSWORD);
    }

    Map<String, String> connection() {
        return Map.of(
                "spring.datasource.url", url(),
                "spring.datasource.username", superuser.getUser(),
                "spring.datasource.password", Objects.toString(superuser.getPassword(), ""));
    }

    /** Starts an app on this database. The parts are those of {@link SiteApp#start}. */
    SiteApp start(Object... parts) {
        SiteApp app = SiteApp.start(
                Stream.concat(Stream.of(connection()), Stream.of(parts)).toArray());
        contexts.add(app.context());
        return app;
    }

    /** Why an app with these parts does not start. */
    StreamSetupException refusal(Object... parts) {
        Throwable failure = catchThrowable(() -> start(parts));
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(StreamSetupException.class::isInstance)
                .map(StreamSetupException.class::cast)
                .findFirst()
                .orElseThrow(() -> new AssertionError("It was not refused", failure));
    }

    /** Loads a dump as if it had been made so long ago, and returns how far that has moved its times. */
    Duration load(String dump, Instant madeAt, Duration age) {
        dba.execute((StatementCallback<Boolean>) statement -> {
            statement.setEscapeProcessing(false);
            return statement.execute(dump);
        });
        Duration shift = Duration.ofSeconds(
                Duration.between(madeAt, Instant.now().minus(age)).toSeconds());
        dba.queryForList("""
                        select format('update workflow_stream.%I set %I = %2$I + interval ''%s seconds''',
                                      table_name, column_name, ?::bigint)
                        from information_schema.columns join information_schema.tables using (table_schema, table_name)
                        where table_schema = 'workflow_stream' and table_type = 'BASE TABLE' and udt_name = 'timestamptz'
                        """, String.class, shift.toSeconds()).forEach(dba::execute);
        return shift;
    }

    List<String> tablesIn(String schema) {
        return dba.queryForList("select tablename from pg_tables where schemaname = ?", String.class, schema);
    }

    @Override
    public void close() {
        contexts.forEach(ConfigurableApplicationContext::close);
        SERVER.execute("drop database " + database + " with (force)");
        roles.forEach(role -> SERVER.execute("drop role " + role));
    }
}

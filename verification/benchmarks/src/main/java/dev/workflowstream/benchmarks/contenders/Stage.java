package dev.workflowstream.benchmarks.contenders;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Workspace;
import dev.workflowstream.testing.TestPostgres;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/**
 * A database of its own on the run's PostgreSQL, with whatever a scenario starts beside it. Closing it ends them all,
 * so that no background work of one scenario runs during the next. Peers start when they are first asked for.
 */
public final class Stage implements AutoCloseable {

    private static final String STREAMS = "workflow_stream.stream";
    public static final String SEGMENTS = "workflow_stream.stream_segment";

    public final String url;
    public final JdbcTemplate jdbc;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Supplier<WorldPostgres> world;
    private final Supplier<Redis> redis = once(Redis::new);

    /** On a database that exists, and outlives it. */
    public Stage(String url) {
        this.url = url;
        jdbc = new JdbcTemplate(own(TestPostgres.pool(url, App.POOL_SIZE)));
        world = once(() -> new WorldPostgres(url, new PagedSql(jdbc)));
    }

    /** On a new database, which ends with it. */
    public Stage(DriverManagerDataSource postgres) {
        this(postgres, Workspace.numbered("benchmark_" + ProcessHandle.current().pid()));
    }

    private Stage(DriverManagerDataSource postgres, String name) {
        this(requireNonNull(postgres.getUrl()).replaceFirst("(//[^/]*/)[^?]*", "$1" + name));
        JdbcTemplate server = new JdbcTemplate(postgres);
        server.execute("create database " + name);
        started.addLast(() -> server.execute("drop database " + name + " with (force)"));
    }

    public synchronized <T extends AutoCloseable> T own(T resource) {
        started.push(resource);
        return resource;
    }

    private <T extends AutoCloseable> Supplier<T> once(ThrowingSupplier<T> start) {
        SingletonSupplier<T> singleton = SingletonSupplier.of(() -> own(start.get()));
        return singleton::obtain;
    }

    /** Starts another node. */
    public Ours node(String... properties) {
        return own(new Ours(url, properties));
    }

    public WorldPostgres world() {
        return world.get();
    }

    public PagedSql paged() {
        world(); // It makes the table.
        return new PagedSql(jdbc);
    }

    public Redis redis() {
        return redis.get();
    }

    public long number(String query) {
        return requireNonNull(jdbc.queryForObject(query, Long.class));
    }

    /** Lets a node compact every stream that is due, without the usual delay before it starts. */
    public void compact() throws Exception {
        Ours compactor = node("workflow.stream.compaction.delay=1ms");
        Timing.until("compaction", () -> number("select count(compact_at) from " + STREAMS) == 0);
        compactor.close();
    }

    /** Does now what autovacuum and the checkpointer would do in the middle of a measurement. */
    public void settle() {
        jdbc.execute("vacuum analyze");
        jdbc.execute("checkpoint");
    }

    @Override
    public synchronized void close() {
        while (!started.isEmpty()) {
            ThrowingConsumer.of(AutoCloseable::close).accept(started.pop());
        }
    }
}

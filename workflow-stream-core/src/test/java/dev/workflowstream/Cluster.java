package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Nodes on a schema of their own, closed and dropped after each test. */
final class Cluster implements AfterEachCallback, AutoCloseable {

    final String schema = TestPostgres.newSchema();
    final HikariDataSource pool = TestPostgres.pool(10);
    final JdbcTemplate jdbc = new JdbcTemplate(pool);
    final JdbcTransactionManager transactionManager = new JdbcTransactionManager(pool);
    final TransactionTemplate transaction = new TransactionTemplate(transactionManager);
    final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Node> nodes = new CopyOnWriteArrayList<>();

    Node node() {
        return node(settings -> {});
    }

    Node node(Consumer<StreamSettings> customizer) {
        return node(pool, customizer);
    }

    Node node(DataSource dataSource, Consumer<StreamSettings> customizer) {
        StreamSettings settings = settings(schema);
        settings.getShutdown().setDrain(Duration.ZERO);
        customizer.accept(settings);
        Node node = Node.start(settings, dataSource, null, JsonMapper.shared(), Measurements.NONE);
        nodes.add(node);
        return node;
    }

    /** The defaults, but for the schema, which is distributed if the tests run on Citus. */
    static StreamSettings settings(String schema) {
        StreamSettings settings = new StreamSettings();
        settings.getSchema().setName(schema);
        if (TestPostgres.isCitus()) {
            settings.getSchema().setDistribution(StreamSettings.Distribution.CITUS);
        }
        return settings;
    }

    /** Fills in {@code {schema}}. */
    String sql(String template) {
        return template.replace("{schema}", schema);
    }

    long count(String from) {
        return jdbc.queryForObject(sql("select count(*) from " + from), Long.class);
    }

    /** Runs work in a transaction on another thread, and leaves that open. */
    OpenTransaction openTransaction(Runnable work) {
        CompletableFuture<Void> worked = new CompletableFuture<>();
        CompletableFuture<Boolean> commit = new CompletableFuture<>();
        CompletableFuture<Void> done = CompletableFuture.runAsync(
                () -> transaction.executeWithoutResult(status -> {
                    work.run();
                    worked.complete(null);
                    if (!commit.orTimeout(60, SECONDS).join()) {
                        status.setRollbackOnly();
                    }
                }),
                threads);
        CompletableFuture.anyOf(worked, done).join();
        return committing -> {
            commit.complete(committing);
            done.join();
        };
    }

    /** Makes every query that reads segments wait until the returned transaction ends. */
    OpenTransaction blockReads() {
        return openTransaction(() -> jdbc.execute(sql("lock table {schema}.stream_segment")));
    }

    long blockedQueries(String containing) {
        String activity = TestPostgres.isCitus() ? "citus_stat_activity" : "pg_stat_activity";
        return count(activity + " where wait_event_type = 'Lock' and query like '%{schema}%" + containing + "%'");
    }

    void awaitBlockedQuery(String containing) {
        await().until(() -> blockedQueries(containing) > 0);
    }

    interface OpenTransaction {
        void end(boolean commit);
    }

    static List<String> texts(Iterable<Chunk> chunks) {
        List<String> texts = new ArrayList<>();
        chunks.forEach(chunk -> texts.add(chunk.text()));
        return texts;
    }

    /** The numbers from {@code from} up to {@code to}, as text. */
    static List<String> numbers(long from, long to) {
        return LongStream.range(from, to).mapToObj(Long::toString).toList();
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        nodes.forEach(Node::close);
        jdbc.execute(sql("drop schema if exists {schema} cascade"));
        pool.close();
    }
}

package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.TestPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionStatus;
import reactor.core.publisher.Flux;

/** Every kind of call keeps its deadline when no connection can be had, or none answers. */
@NotOnCitus("It starts its own server")
class StallTest {

    private static final Duration DEADLINE = Duration.ofSeconds(1);

    /** How long the pool waits for a connection, and tests a dead one. A call that took less has not waited for it. */
    private static final Duration LATEST = Duration.ofSeconds(30);

    private static final String[] PROPERTIES = {
        "workflow.stream.deadlines.page=" + DEADLINE,
        "workflow.stream.deadlines.append=" + DEADLINE,
        "spring.datasource.hikari.validation-timeout=" + LATEST.toMillis(),
        "spring.datasource.hikari.maximum-pool-size=4"
    };

    @AutoClose
    final Nodes nodes = new Nodes();

    @AutoClose("shutdownNow")
    final ExecutorService threads = Executors.newCachedThreadPool();

    final FaultProxy proxy = nodes.proxy(Server.shared());
    final String url = Server.url(proxy.port());

    @Test
    @Tag("extended")
    void withoutAReserveAnExhaustedPoolFailsEveryCallInTimeAndStoresNothing() throws Exception {
        HikariDataSource pool = pool();
        PostgresStreams streams = nodes.plain(pool, StallTest::shorten);
        Map<String, Runnable> calls = calls(streams.reader(), streams.writer());
        List<Connection> held = exhaust(pool);

        assertAllFailInTime(calls, StreamUnavailableException.class);

        for (Connection connection : held) {
            connection.close();
        }
        assertThat(streams.writer().append("w/append", "b")).isEqualTo(1);
        assertThat(streams.reader().list("new", 10)).isEmpty();
    }

    @Test
    void theStartersReserveServesEveryCallWhileThePoolIsExhausted() throws Exception {
        FaultNode app = nodes.app(url, "spring.datasource.hikari.maximum-pool-size=4");
        Map<String, Runnable> calls = calls(app.reader(), app.writer());
        exhaust(app.context().getBean(HikariDataSource.class));

        app.writer().append("live", "b");

        run(calls)
                .forEach((name, result) ->
                        assertThat(result.join().error()).as(name).isNull());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("extended")
    void swallowedPacketsFailEveryCallInTime(boolean starter) {
        Map<String, Runnable> calls;
        if (starter) {
            FaultNode app = nodes.app(url, PROPERTIES);
            calls = calls(app.reader(), app.writer());
        } else {
            PostgresStreams streams = nodes.plain(pool(), StallTest::shorten);
            calls = calls(streams.reader(), streams.writer());
        }
        swallow();

        assertAllFailInTime(calls, StreamUnavailableException.class, UnknownOutcomeException.class);
    }

    @Test
    @Tag("extended")
    void swallowedPacketsFailCallsInsideATransactionInTime() {
        HikariDataSource pool = pool();
        PostgresStreams streams = nodes.plain(pool, StallTest::shorten);
        JdbcTransactionManager manager = new JdbcTransactionManager(pool);
        streams.writer().append("s", "a");
        Map<String, Runnable> calls = new TreeMap<>();
        BiConsumer<String, Runnable> inTransaction = (name, call) -> {
            ExecutorService thread = Executors.newSingleThreadExecutor();
            nodes.own(thread::shutdownNow);
            TransactionStatus status = CompletableFuture.supplyAsync(() -> manager.getTransaction(null), thread)
                    .join();
            assertThat(status.isNewTransaction()).isTrue();
            calls.put(name, () -> CompletableFuture.runAsync(call, thread).join());
        };
        inTransaction.accept("append", () -> streams.writer().append("s", "b"));
        inTransaction.accept("read", () -> streams.reader().read("s", 0));
        swallow();

        assertAllFailInTime(calls, StreamUnavailableException.class);
    }

    private HikariDataSource pool() {
        HikariDataSource pool = nodes.own(TestPostgres.pool(url, 4));
        pool.setValidationTimeout(LATEST.toMillis());
        return pool;
    }

    private void swallow() {
        proxy.swallow();
        nodes.own(proxy); // So that it closes first, and the pools need not wait for their dead connections.
    }

    private static void shorten(StreamSettings settings) {
        settings.getDeadlines().setPage(DEADLINE);
        settings.getDeadlines().setAppend(DEADLINE);
    }

    private List<Connection> exhaust(HikariDataSource pool) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < pool.getMaximumPoolSize()) {
            held.add(nodes.own(pool.getConnection()));
        }
        return held;
    }

    /** Each would succeed on a healthy node, the live follower once its stream gets a chunk. */
    private Map<String, Runnable> calls(StreamReader reader, StreamWriter writer) {
        StreamWriter other = nodes.plain(Server.url(Server.shared())).writer();
        List.of("s", "live", "w/append", "w/complete", "w/fail", "w/cancel", "w/delete", "run/s")
                .forEach(stream -> other.append(stream, "a"));
        ChunkCursor live = Waits.atTail(reader, "live");
        StreamProducer producer = writer.produce("w/producer", StreamOptions.text());
        Map<String, Runnable> calls = new TreeMap<>();
        calls.put("info", () -> assertThat(reader.info("s")).isPresent());
        calls.put("list", () -> reader.list("w", 10));
        calls.put("page", () -> reader.page("s", 0, 10));
        calls.put("read", () -> reader.read("s", 0));
        calls.put("readBackwards", () -> reader.readBackwards("s", -1));
        calls.put("follow", () -> reader.follow("s", 0));
        calls.put("followFlux", () -> reader.followFlux("s", 0).blockFirst());
        calls.put("live follower", () -> Waits.take(live, 1));
        calls.put("create", () -> writer.create("new/create", StreamOptions.text()));
        calls.put("append", () -> writer.append("w/append", "b"));
        calls.put(
                "writeAsync",
                () -> writer.writeAsync("new/async", Batch.text("a")).join());
        calls.put("complete", () -> writer.complete("w/complete"));
        calls.put("fail", () -> writer.fail("w/fail", "why"));
        calls.put("cancel", () -> writer.cancel("w/cancel"));
        calls.put("delete", () -> writer.delete("w/delete"));
        calls.put("deleteRun", () -> writer.deleteRun("run"));
        calls.put("produce", () -> writer.produce("new/produce", StreamOptions.text()));
        calls.put(
                "pipeText",
                () -> writer.pipeText("new/pipe", Flux.just("a"))
                        .toCompletableFuture()
                        .join());
        calls.put("producer's append", () -> producer.append("a"));
        return calls;
    }

    private record Result(Throwable error, Duration time) {}

    private Map<String, CompletableFuture<Result>> run(Map<String, Runnable> calls) {
        Map<String, CompletableFuture<Result>> results = new TreeMap<>();
        calls.forEach((name, call) -> results.put(
                name,
                CompletableFuture.supplyAsync(
                                () -> {
                                    long began = System.nanoTime();
                                    Throwable error = catchThrowable(call::run);
                                    return new Result(
                                            error instanceof CompletionException ? error.getCause() : error,
                                            Waits.since(began));
                                },
                                threads)
                        .completeOnTimeout(
                                new Result(null, Waits.PATIENCE), Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)));
        return results;
    }

    private void assertAllFailInTime(Map<String, Runnable> calls, Class<?>... errors) {
        SoftAssertions.assertSoftly(softly -> run(calls).forEach((name, future) -> {
            Result result = future.join();
            softly.assertThat(result.error()).as(name).isInstanceOfAny(errors);
            softly.assertThat(result.time()).as(name).isLessThan(LATEST);
        }));
    }
}

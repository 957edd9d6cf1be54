package dev.workflowstream.coexistence;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.App;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** An {@link App} that has only the {@link Stack}s that a test names, with the checks that many set-ups must pass. */
record SiteApp(App app) implements AutoCloseable {

    /** The parts are those of {@link App#start}, and {@link Stack}s. */
    static SiteApp start(Object... parts) {
        List<Object> all = List.of(parts);
        return new SiteApp(App.start(
                all.contains(Stack.MVC)
                        ? WebApplicationType.SERVLET
                        : all.contains(Stack.WEBFLUX) ? WebApplicationType.REACTIVE : WebApplicationType.NONE,
                "spring.autoconfigure.exclude=" + String.join(",", Stack.absentFrom(all)),
                "spring.datasource.hikari.minimum-idle=0",
                "spring.liquibase.analytics-enabled=false",
                all.stream().filter(part -> !(part instanceof Stack)).toArray()));
    }

    /** A part that adds a bean, which the app closes with itself if it is a pool. */
    static <T> Object bean(Class<T> type, T instance) {
        return new Registration<>(type, instance);
    }

    private record Registration<T>(Class<T> type, T instance)
            implements ApplicationContextInitializer<GenericApplicationContext> {
        @Override
        public void initialize(GenericApplicationContext context) {
            context.registerBean(
                    type.getName(),
                    type,
                    () -> instance,
                    definition -> definition.setDestroyMethodName(instance instanceof HikariDataSource ? "close" : ""));
        }
    }

    ConfigurableApplicationContext context() {
        return app.context();
    }

    <T> T bean(Class<T> type) {
        return app.bean(type);
    }

    StreamReader reader() {
        return bean(StreamReader.class);
    }

    StreamWriter writer() {
        return bean(StreamWriter.class);
    }

    List<String> texts(String stream) {
        try (ChunkCursor cursor = reader().read(stream, 0)) {
            return cursor.stream().map(Chunk::text).toList();
        }
    }

    String url(String path) {
        return app.url(path);
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return App.send(app.request(path));
    }

    SiteApp awaitPush() {
        await().until(bean(Node.class)::isPushed);
        return this;
    }

    /** Follows a new stream here while another app writes it. */
    void assertHears(SiteApp other) {
        String stream = UUID.randomUUID().toString();
        other.writer().append(stream, "history");
        try (ChunkCursor cursor = awaitPush().reader().follow(stream, 0)) {
            assertThat(next(cursor)).isEqualTo("history");
            for (String token : List.of("a", "b", "c")) {
                assertThat(cursor.poll(Duration.ofMillis(10)).chunk()).isEmpty();
                other.writer().append(stream, token);
                assertThat(next(cursor)).isEqualTo(token);
            }
        }
    }

    /** A rollback leaves nothing, and a write after a commit needs no connection of the app's pool. */
    void assertJoinsTransactions() {
        String stream = UUID.randomUUID().toString();
        TransactionTemplate transactions = bean(TransactionTemplate.class);
        transactions.executeWithoutResult(status -> {
            writer().append(stream, "undone");
            status.setRollbackOnly();
        });
        transactions.executeWithoutResult(status -> {
            writer().append(stream, "in");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    writer().append(stream, "after");
                    assertThat(reader().followFlux(stream, -1).blockFirst().text())
                            .isEqualTo("after");
                }
            });
        });
        assertThat(texts(stream)).containsExactly("in", "after");
    }

    static String next(ChunkCursor cursor) {
        return cursor.poll(PATIENCE).chunk().orElseThrow().text();
    }

    @Override
    public void close() {
        app.close();
    }
}

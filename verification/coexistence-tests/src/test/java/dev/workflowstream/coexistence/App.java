package dev.workflowstream.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.node.Node;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A running Boot app. */
record App(ConfigurableApplicationContext context) implements AutoCloseable {

    /** With this, only a notification can wake a follower in time. */
    static final String NO_POLLING = "workflow.stream.poll-interval=1h";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Base {}

    /**
     * The parts are {@link Stack}s, configuration classes, {@code name=value} properties, maps of properties and {@link
     * #bean(Class, Object) beans}.
     */
    @SuppressWarnings("unchecked")
    static App start(Object... parts) {
        List<Object> all = List.of(parts);
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Base.class)
                .web(
                        all.contains(Stack.MVC)
                                ? WebApplicationType.SERVLET
                                : all.contains(Stack.WEBFLUX) ? WebApplicationType.REACTIVE : WebApplicationType.NONE)
                .properties(
                        "spring.autoconfigure.exclude=" + String.join(",", Stack.absentFrom(all)),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.main.banner-mode=off",
                        "spring.liquibase.analytics-enabled=false",
                        "server.address=127.0.0.1",
                        "server.port=0");
        for (Object part : all) {
            if (part instanceof Class<?> configuration) {
                builder.sources(configuration);
            } else if (part instanceof String property) {
                builder.properties(property);
            } else if (part instanceof Registration<?> registration) {
                builder.initializers(registration);
            } else if (part instanceof Map<?, ?> properties) {
                builder.properties((Map<String, Object>) properties);
            }
        }
        return new App(builder.run());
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

    <T> T bean(Class<T> type) {
        return context.getBean(type);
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
        return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path;
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url(path))));
    }

    HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    App awaitPush() {
        await().pollInterval(Duration.ofMillis(10)).until(bean(Node.class)::isPushed);
        return this;
    }

    /** Follows a new stream here while another app writes it. */
    void assertHears(App other) {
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
        return cursor.poll(Duration.ofSeconds(20)).chunk().orElseThrow().text();
    }

    @Override
    public void close() {
        context.close();
    }
}

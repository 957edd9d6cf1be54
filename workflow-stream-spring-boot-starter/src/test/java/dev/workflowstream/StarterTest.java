package dev.workflowstream;

import static dev.workflowstream.testing.App.NO_POLLING;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.NONE;

import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.jdbc.channel.PostgresSubscribableChannel;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.MessageHandler;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Sinks;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class StarterTest {

    @AutoClose
    final Apps apps = new Apps();

    @Test
    void aWriteOnOneNodeWakesAReaderAndStopsAProducerOnAnother() {
        App a = pushed(apps.start(NONE, NO_POLLING, "workflow.stream.lease-time=1d"));
        App b = pushed(apps.start(NONE, NO_POLLING));
        Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
        CompletionStage<StreamInfo> piped = a.bean(StreamWriter.class).pipeText("s", source.asFlux());
        ChunkCursor cursor = b.bean(StreamReader.class).follow("s", 0);

        for (String token : List.of("a", "b", "c")) {
            assertThat(cursor.poll(Duration.ofMillis(20)).chunk()).isEmpty();
            source.tryEmitNext(token).orThrow();
            assertThat(cursor.iterator().next().text()).isEqualTo(token);
        }
        b.bean(StreamWriter.class).cancel("s");

        assertThat(piped.toCompletableFuture().join())
                .extracting(StreamInfo::state, StreamInfo::lastIndex)
                .containsExactly(StreamState.CANCELLED, 2L);
        assertThat(source.currentSubscriberCount()).isZero();

        RunCursor run = b.bean(StreamReader.class).followRun("run");
        assertThat(run.poll(Duration.ofMillis(20))).isEmpty();
        a.bean(StreamWriter.class).append("run/new", "d");
        assertThat(run.poll(PATIENCE).orElseThrow().stream()).isEqualTo("run/new");
    }

    @Test
    void anEndIsDeliveredOnOneNodeAndAFailingHandlerHoldsUpNoOther() throws Exception {
        App a = apps.start(NONE, "workflow.stream.poll-interval=100ms");
        App b = apps.start(NONE, "workflow.stream.poll-interval=100ms");
        BlockingQueue<StreamEndedEvent> handled = new LinkedBlockingQueue<>();
        List<Long> attempts = new CopyOnWriteArrayList<>();
        MessageHandler handler = message -> {
            StreamEndedEvent event = (StreamEndedEvent) message.getPayload();
            if (event.name().equals("poison") && attempts.add(System.nanoTime()) && attempts.size() < 3) {
                throw new IllegalStateException("not yet");
            }
            handled.add(event);
        };
        a.bean(PostgresSubscribableChannel.class).subscribe(handler);
        b.bean(PostgresSubscribableChannel.class).subscribe(handler);

        a.bean(StreamWriter.class).write("poison", Batch.text("a").thenComplete());
        a.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            a.bean(StreamWriter.class).write("rolled-back", Batch.text("a").thenComplete());
            status.setRollbackOnly();
        });
        long id = b.bean(StreamWriter.class).write("s", Batch.text("a")).streamId();
        b.bean(StreamWriter.class).fail("s", "why");
        b.bean(StreamWriter.class).cancel("s");

        assertThat(handled.take()).isEqualTo(new StreamEndedEvent(id, "s", StreamState.FAILED, "why"));
        assertThat(handled.take().name()).isEqualTo("poison");
        assertThat(Duration.ofNanos(attempts.get(2) - attempts.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(3));
        await().until(() -> events(a) == 0);
        assertThat(handled).isEmpty();
    }

    @Test
    void eventsWaitForTheNextSubscriberButNotForEver() throws Exception {
        App producer = apps.start(NONE);
        producer.bean(StreamWriter.class).write("before", Batch.text("a").thenComplete());
        assertThat(events(producer)).isZero();
        App first = apps.start(NONE);
        first.bean(PostgresSubscribableChannel.class).subscribe(message -> {});
        first.close();

        producer.bean(StreamWriter.class).write("between", Batch.text("a").thenComplete());
        App second = pushed(apps.start(NONE, NO_POLLING));
        BlockingQueue<String> handled = new LinkedBlockingQueue<>();
        second.bean(PostgresSubscribableChannel.class)
                .subscribe(message -> handled.add(((StreamEndedEvent) message.getPayload()).name()));

        assertThat(handled.take()).isEqualTo("between");
        await().until(() -> events(producer) == 0);
        producer.bean(StreamWriter.class).write("pushed", Batch.text("a").thenComplete());
        assertThat(handled.take()).isEqualTo("pushed");
        second.close();
        producer.bean(StreamWriter.class).write("unclaimed", Batch.text("a").thenComplete());
        assertThat(events(producer)).isOne();
        producer.bean(JdbcTemplate.class)
                .update("update " + apps.schema() + ".stream_subscription set expires_at = now()");
        await().until(() -> events(producer) == 0);
    }

    @Test
    void callersThatHoldTheWholePoolCanStillWriteAndRead() {
        App app = apps.start(NONE, "spring.datasource.hikari.maximum-pool-size=1");
        AtomicLong committed = new AtomicLong();

        app.bean(TransactionTemplate.class).executeWithoutResult(status -> {
            app.bean(StreamWriter.class).append("s", "in");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    app.bean(StreamWriter.class).append("s", "after");
                    committed.set(app.bean(StreamReader.class)
                            .followFlux("s", 0)
                            .take(2)
                            .count()
                            .block());
                }
            });
        });

        assertThat(committed).hasValue(2);
    }

    @Configuration(proxyBeanMethods = false)
    static class OwnBeans {
        @Bean
        JsonMapper snakeCase() {
            return JsonMapper.builder()
                    .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .build();
        }

        @Bean
        StreamWriter ownWriter(StreamNode node) {
            return node.writer();
        }
    }

    @Test
    void theAppsOwnMapperAndBeansAreUsed() {
        record Step(String toolName) {}
        App app = apps.start(NONE, OwnBeans.class);

        app.bean(StreamWriter.class).appendJson("s", new Step("search"));

        Chunk chunk = app.bean(StreamReader.class).page("s", 0, 1).chunks().get(0);
        assertThat(chunk.text()).isEqualTo("{\"tool_name\":\"search\"}");
        assertThat(chunk.json(Step.class)).isEqualTo(new Step("search"));
        assertThat(app.context().getBeanNamesForType(StreamWriter.class)).containsExactly("ownWriter");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "page-size=0",
                "page-bytes=-1MB",
                "deadlines.page=0s",
                "schema.name=a;b",
                "listener.url=localhost",
                "retention=-1d"
            })
    void aNonsensicalPropertyStopsTheStartAndIsNamed(String property) {
        assertThatThrownBy(() -> apps.start(NONE, "workflow.stream." + property))
                .rootCause()
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContaining("workflow.stream." + property.substring(0, property.indexOf('=')));
    }

    private static App pushed(App app) {
        await().until(app.bean(StreamNode.class)::isPushed);
        return app;
    }

    private long events(App app) {
        return app.bean(JdbcTemplate.class)
                .queryForObject("select count(*) from " + apps.schema() + ".stream_event", Long.class);
    }
}

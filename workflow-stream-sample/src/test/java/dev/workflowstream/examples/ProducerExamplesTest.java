package dev.workflowstream.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/** The examples in docs/agents.md that need no model. */
class ProducerExamplesTest {

    private static final String SCHEMA = TestPostgres.newSchema();

    private static HikariDataSource pool;
    private static PostgresStreams streams;
    private static StreamReader reader;
    private static StreamWriter writer;

    @BeforeAll
    static void start() {
        pool = TestPostgres.pool(6);
        streams = node();
        reader = streams.reader();
        writer = streams.writer();
    }

    @AfterAll
    static void stop() {
        streams.close();
        new JdbcTemplate(pool).execute("drop schema " + SCHEMA + " cascade");
        pool.close();
    }

    private static PostgresStreams node() {
        StreamSettings settings = new StreamSettings();
        settings.getSchema().setName(SCHEMA);
        settings.getShutdown().setDrain(Duration.ZERO);
        return PostgresStreams.start(pool, settings, JsonMapper.shared());
    }

    private static final class Model {

        Flux<String> tokens(String prompt) {
            return Flux.just(prompt).concatWith(Flux.never());
        }

        Flux<String> continueAfter(StreamInfo stored) {
            return Flux.just("the rest, from " + stored.nextIndex());
        }
    }

    private static void answer(StreamWriter writer, Model model, String run, String prompt) {
        StreamOptions options = StreamOptions.text().handingOverWithin(Duration.ofMinutes(1));
        writer.produce(run + "/answer", options).pipeText(model.tokens(prompt));
    }

    private static HandOverHandler finishAnswers(Model model) {
        return producer -> producer.pipeText(model.continueAfter(producer.info()));
    }

    @Test
    void anotherNodeFinishesAnAnswerThatIsHandedOver() {
        streams.onHandOver(finishAnswers(new Model()));
        try (PostgresStreams leaving = node()) {
            answer(leaving.writer(), new Model(), "handed", "the start");
            reader.followFlux("handed/answer", 0).blockFirst();
        }

        assertThat(reader.follow("handed/answer", 0).stream().map(Chunk::text))
                .containsExactly("the start", "the rest, from 1");
    }

    private static void runSteps(String run, List<Supplier<String>> steps) {
        try (StreamProducer producer = writer.produce(run + "/steps", StreamOptions.text())) {
            for (Supplier<String> step : steps) {
                producer.append(step.get());
            }
            producer.complete();
        }
    }

    private static void retrySteps(String run, List<Supplier<String>> steps) {
        StreamOptions options = StreamOptions.text().takeOver();
        try (StreamProducer producer = writer.produce(run + "/steps", options)) {
            for (int i = (int) producer.info().nextIndex(); i < steps.size(); i++) {
                producer.append(steps.get(i).get());
            }
            producer.complete();
        }
    }

    @Test
    void anExceptionFailsTheStreamForGoodAndKeepsItsChunks() {
        List<Supplier<String>> steps = List.of(() -> "a", () -> {
            throw new IllegalStateException("no model");
        });

        assertThatThrownBy(() -> runSteps("thrown", steps)).hasMessage("no model");

        assertStored("thrown/steps", StreamState.FAILED, "a");
        assertThatThrownBy(() -> retrySteps("thrown", steps)).isInstanceOf(StreamEndedException.class);
    }

    @Test
    void aCancelStopsBlockingCodeAtItsNextAppend() {
        List<Supplier<String>> steps =
                List.of(() -> "a", () -> writer.cancel("stopped/steps").name());

        assertThatThrownBy(() -> runSteps("stopped", steps)).isInstanceOf(StreamEndedException.class);

        assertStored("stopped/steps", StreamState.CANCELLED, "a");
    }

    @Test
    void aRetryContinuesFromTheTailAndFencesOffTheEarlierAttempt() {
        StreamProducer earlier = writer.produce("retried/steps", StreamOptions.text());
        earlier.append("a, first attempt");

        retrySteps("retried", List.of(() -> "a", () -> {
            assertThatThrownBy(() -> earlier.append("late")).isInstanceOf(StreamConflictException.class);
            earlier.close();
            return "b";
        }));

        assertStored("retried/steps", StreamState.COMPLETED, "a, first attempt", "b");
    }

    @Test
    void aRunHasOneOpenStreamAtATimeAndIsDeletedWhole() {
        StreamOptions alone = StreamOptions.text().onlyIfRunIsIdle();
        writer.create("chat/1", alone);
        assertThatThrownBy(() -> writer.create("chat/2", alone)).isInstanceOf(StreamConflictException.class);
        writer.complete("chat/1");
        writer.create("chat/2", alone);

        assertThat(reader.latest("chat").map(StreamInfo::name)).contains("chat/2");
        assertThat(writer.deleteRun("chat")).isEqualTo(2);
        assertThat(reader.list("chat", 10)).isEmpty();
    }

    @Test
    void anIdleStreamExpiresEvenUnderAProducerAndInfoDoesNotRenewIt() {
        try (StreamProducer producer =
                writer.produce("idle", StreamOptions.text().expiringWhenIdle(Duration.ofSeconds(1)))) {
            await().until(() -> reader.info("idle").isEmpty());
            await().until(() -> !producer.isActive());
        }
    }

    private static void assertStored(String stream, StreamState state, String... chunks) {
        try (ChunkCursor cursor = reader.read(stream, 0)) {
            assertThat(cursor.stream().map(Chunk::text)).containsExactly(chunks);
            assertThat(cursor.state()).isEqualTo(state);
        }
    }
}

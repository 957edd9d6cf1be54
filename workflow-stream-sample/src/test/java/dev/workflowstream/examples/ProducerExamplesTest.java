package dev.workflowstream.examples;

import static dev.workflowstream.test.StreamAssert.assertThatStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.Chunk;
import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.test.AutoConfigureStreams;
import dev.workflowstream.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestPropertySource;
import reactor.core.publisher.Flux;
import tools.jackson.databind.json.JsonMapper;

/** The examples in docs/agents.md that need no model. */
@SpringBootTest(classes = ProducerExamplesTest.App.class, webEnvironment = SpringBootTest.WebEnvironment.NONE)
@AutoConfigureStreams
@TestPropertySource(properties = "spring.main.banner-mode=off")
class ProducerExamplesTest {

    @Autowired
    StreamReader reader;

    @Autowired
    StreamWriter writer;

    /** The server that the module's other tests use. */
    @DynamicPropertySource
    static void database(DynamicPropertyRegistry properties) {
        properties.add("spring.datasource.url", TestPostgres::url);
    }

    @Configuration(proxyBeanMethods = false)
    static class App {
        @Bean
        HandOverHandler handOvers() {
            return finishAnswers(new Model());
        }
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
    void anotherNodeFinishesAnAnswerThatIsHandedOver(@Autowired DataSource pool, @Autowired StreamSettings settings) {
        try (PostgresStreams leaving = PostgresStreams.start(pool, settings, JsonMapper.shared())) {
            answer(leaving.writer(), new Model(), "handed", "the start");
            reader.followFlux("handed/answer", 0).blockFirst();
        }

        assertThat(reader.follow("handed/answer", 0).stream().map(Chunk::text))
                .containsExactly("the start", "the rest, from 1");
    }

    private void runSteps(String run, List<Supplier<String>> steps) {
        try (StreamProducer producer = writer.produce(run + "/steps", StreamOptions.text())) {
            for (Supplier<String> step : steps) {
                producer.append(step.get());
            }
            producer.complete();
        }
    }

    private void retrySteps(String run, List<Supplier<String>> steps) {
        StreamOptions options = StreamOptions.text().takeOver();
        try (StreamProducer producer = writer.produce(run + "/steps", options)) {
            for (int i = (int) producer.info().nextIndex(); i < steps.size(); i++) {
                producer.append(steps.get(i).get());
            }
            producer.complete();
        }
    }

    @Test
    void itRunsOnTheDatabaseThatItsDynamicPropertyNames(@Autowired HikariDataSource pool) {
        assertThat(pool.getJdbcUrl()).isEqualTo(TestPostgres.url());
    }

    @Test
    void anExceptionFailsTheStreamForGoodAndKeepsItsChunks() {
        List<Supplier<String>> steps = List.of(() -> "a", () -> {
            throw new IllegalStateException("no model");
        });

        assertThatThrownBy(() -> runSteps("thrown", steps)).hasMessage("no model");

        assertThatStream(reader, "thrown/steps").hasFailedWith("closed").texts().containsExactly("a");
        assertThatThrownBy(() -> retrySteps("thrown", steps)).isInstanceOf(StreamEndedException.class);
    }

    @Test
    void aCancelStopsBlockingCodeAtItsNextAppend() {
        List<Supplier<String>> steps =
                List.of(() -> "a", () -> writer.cancel("stopped/steps").name());

        assertThatThrownBy(() -> runSteps("stopped", steps)).isInstanceOf(StreamEndedException.class);

        assertThatStream(reader, "stopped/steps").isCancelled().texts().containsExactly("a");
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

        assertThatStream(reader, "retried/steps").isCompleted().texts().containsExactly("a, first attempt", "b");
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
}

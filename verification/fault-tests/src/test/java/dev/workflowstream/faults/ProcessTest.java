package dev.workflowstream.faults;

import static dev.workflowstream.faults.Waits.event;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.faults.AnswerRoutes.Kind;
import dev.workflowstream.testing.NotOnCitus;
import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** One node is a JVM of its own, which gets a signal. It has the default settings. */
@Order(2)
@Tag("extended")
@NotOnCitus("It starts its own server")
class ProcessTest {

    private static final int MANY = 200;
    private static final StreamSettings DEFAULTS = new StreamSettings();

    /** How long Kubernetes waits before it kills. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    /** A node that takes less has not waited out its drain. */
    private static final Duration SOON = DEFAULTS.getShutdown().getDrain().minusSeconds(5);

    @AutoClose
    final Nodes nodes = new Nodes();

    final String url = Server.url(Server.shared());

    final List<Clients.Reader> readers = new ArrayList<>();

    FaultNode survivor;
    Program leaving;
    Clients clients;

    /** Where the load balancer sends readers. */
    volatile String serving;

    @BeforeEach
    void start() throws IOException {
        survivor = nodes.webApp(url);
        leaving = nodes.process(url);
        serving = leaving.url();
        clients = nodes.own(new Clients(() -> serving));
    }

    @Test
    void withNothingRunningSigtermSkipsTheDrainAndItsClientsResumeOnAnotherNode() throws Exception {
        survivor.writer().append("s", "a");
        List<SseClient> followers = new ArrayList<>();
        List<String> lastIds = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            followers.add(nodes.own(SseClient.get(leaving.url() + "/sse/s", null)));
            lastIds.add(event(followers.get(i)).id());
        }

        Instant signalled = terminate();

        assertWithin(SOON, "From SIGTERM to the exit of an idle node", signalled, awaitExit());
        for (SseClient client : followers) {
            assertThat(client.rest()).singleElement().satisfies(each -> {
                assertThat(each.name()).isEqualTo("interrupted");
                assertThat(each.retry()).containsOnlyDigits();
            });
        }
        survivor.writer().write("s", Batch.text("b").thenComplete());
        for (String lastId : lastIds) {
            SseClient resumed = nodes.own(survivor.sse("s", lastId));
            assertThat(event(resumed).data()).isEqualTo("\"b\"");
            assertThat(event(resumed).name()).isEqualTo("end");
        }
    }

    @Test
    void answersWithFiveSecondsToGoCompleteAfterSigtermAndTheirFollowersSeeThemWhole() throws Exception {
        List<History> answers = produce(MANY, Kind.LATE, 10 + AnswerRoutes.LAST_CHUNKS, 20);
        follow(answers, List.of("sse"));
        SseClient chat = nodes.own(SseClient.get(leaving.url() + "/chat/" + answers.get(0).stream, null));

        terminate();

        List<String> parts = chat.rest().stream().map(SseClient.Event::data).toList();
        Instant exited = awaitExit();
        assertThat(parts).endsWith("{\"type\":\"finish\"}", "[DONE]");
        assertThat(parts.subList(0, parts.size() - 1).stream()
                        .map(JsonMapper.shared()::readTree)
                        .filter(part -> part.has("delta"))
                        .map(part -> Chunks.number(part.get("delta").stringValue())))
                .isEqualTo(answers.get(0).source.chunks());
        finishReaders();
        assertThat(clients.reconnects).hasValueGreaterThanOrEqualTo(MANY);
        assertWithin(
                SOON, "From the last answer's end to the exit", assertSound(answers, StreamState.COMPLETED), exited);
    }

    @Test
    void answersThatOutlastTheDrainFailOrAreHandedOverAndTheProcessEndsInTime() throws Exception {
        List<History> failing = produce(MANY / 2, Kind.PIPE, 100_000, 500);
        List<History> relayed = produce(MANY / 2, Kind.RELAY, 200, 1000);
        follow(failing, List.of("sse"));
        follow(relayed, List.of("sse"));
        SseClient chat = nodes.own(SseClient.get(leaving.url() + "/chat/" + failing.get(0).stream, null));

        Instant signalled = terminate();

        assertWithin(GRACE, "From SIGTERM to the exit after a full drain", signalled, awaitExit());
        assertThat(failing)
                .allSatisfy(answer -> assertThat(info(answer))
                        .returns("The producer's node shut down", StreamInfo::reason)
                        .satisfies(info -> assertThat(info.endedAt())
                                .isAfter(signalled.plus(DEFAULTS.getShutdown().getDrain()))));
        assertThat(chat.text()).contains("The answer failed.").endsWith("data: [DONE]\n");
        finishReaders();
        assertSound(failing, StreamState.FAILED);
        assertSound(relayed, StreamState.COMPLETED);
    }

    @Test
    void afterKillAnswersFailWithinTheLeaseTimeUnlessAnotherNodeMayFinishThem() throws Exception {
        serving = survivor.url();
        List<History> failing = new ArrayList<>(produce(MANY - 1, Kind.PIPE, 100_000, 500));
        failing.addAll(produce(1, Kind.PIPE, 100_000, 10)); // The route for a Flux sends only full buffers.
        List<History> relayed = produce(MANY, Kind.RELAY, 200, 1000);
        History blocking = clients.newAnswer(Kind.BLOCKING, 100_000);
        Future<?> request = clients.threads.submit(() -> clients.produce(leaving.url(), blocking, 10));
        failing.add(blocking);
        follow(failing.subList(0, MANY - 1), List.of("sse"));
        follow(failing.subList(MANY - 1, MANY + 1), Clients.FORMS);
        List<Clients.Reader> toFail = List.copyOf(readers);
        follow(relayed, List.of("sse"));

        leaving.kill();
        Instant killed = Instant.now();

        Waits.until(() -> toFail.stream().allMatch(Clients.Reader::hasStopped));
        assertWithin(DEFAULTS.getLeaseTime(), "From kill -9 until every reader has FAILED", killed, Instant.now());
        request.get();
        finishReaders();
        assertSound(failing, StreamState.FAILED);
        assertSound(relayed, StreamState.COMPLETED);
    }

    private List<History> produce(int answers, Kind kind, int chunks, int pauseMillis) throws InterruptedException {
        List<History> histories = Stream.generate(() -> clients.newAnswer(kind, chunks))
                .limit(answers)
                .toList();
        for (History history : histories) {
            clients.produce(leaving.url(), history, pauseMillis);
        }
        return histories;
    }

    private void follow(List<History> answers, List<String> forms) {
        answers.forEach(answer -> forms.forEach(form -> readers.add(clients.follow(answer, form, 0))));
        Waits.until(() -> readers.stream().allMatch(reader -> reader.delivered() > 1));
    }

    private Instant terminate() {
        serving = survivor.url();
        Instant now = Instant.now();
        leaving.terminate();
        return now;
    }

    private Instant awaitExit() {
        leaving.awaitTermination();
        return Instant.now();
    }

    private void finishReaders() throws Exception {
        for (Clients.Reader reader : readers) {
            reader.finish();
        }
    }

    /** Each has this state, and is stored and was read as its source emitted it. Returns when the last one ended. */
    private Instant assertSound(List<History> answers, StreamState state) {
        Audit audit = nodes.own(new Audit(Server.shared(), nodes.schema));
        for (History answer : answers) {
            answer.orphaned = true;
            assertThat(info(answer).state()).as(answer.stream).isEqualTo(state);
            assertThat(answer.reads).isNotEmpty();
            assertThat(audit.violations(answer)).isEmpty();
        }
        return answers.stream()
                .map(answer -> info(answer).endedAt())
                .max(Instant::compareTo)
                .orElseThrow();
    }

    private StreamInfo info(History answer) {
        return survivor.reader().info(answer.stream).orElseThrow();
    }

    private static void assertWithin(Duration limit, String what, Instant from, Instant to) {
        Duration took = Duration.between(from, to);
        System.out.println(what + ": " + took.toMillis() + " ms");
        assertThat(took).as(what).isLessThan(limit);
    }
}

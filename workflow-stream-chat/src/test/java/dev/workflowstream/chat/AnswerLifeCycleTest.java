package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatPage.question;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.chat.Part.Usage;
import dev.workflowstream.chat.internal.answering.AnswerTimers;
import dev.workflowstream.testing.Apps;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.util.retry.Retry;
import tools.jackson.databind.JsonNode;

/** What an app is told before and after an answer. */
class AnswerLifeCycleTest extends ChatFixture {

    private final List<EndedAnswer> ended = new CopyOnWriteArrayList<>();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private volatile Consumer<Turn> check;
    private volatile Consumer<EndedAnswer> listener;

    @Override
    void configure(Chat.Builder chat) {
        chat.beforeAnswer(turn -> check.accept(turn)).afterAnswer(event -> listener.accept(event));
    }

    @BeforeEach
    void listen() {
        check = turn -> {};
        listener = ended::add;
    }

    @Test
    void aQuotaRefusesAQuestionButNotAStop() {
        held("Half");
        Response running = page.ask("q", "Hi").until("text-delta");
        check = turn -> {
            throw new ResponseStatusException(HttpStatus.TOO_MANY_REQUESTS, "No tokens are left, " + turn.user());
        };
        ChatPage other = node.page(newName(), "owner");

        other.submit(question("q", Map.of("type", "file", "url", "data:text/plain,a")))
                .isRefused(429, "No tokens are left, owner");

        assertThat(node.traces(other.chatId())).isZero();
        assertThat(page.stop().status).isEqualTo(204);
        assertThat(running.types()).endsWith("abort");
        page.regenerate("q", "Hi").isRefused(429, "No tokens");
    }

    @Test
    void theHookTheAgentThePageAndTheEventHaveOneId() {
        List<Turn> checked = new CopyOnWriteArrayList<>();
        check = checked::add;

        String id = page.ask("q", "Hi").messageId();

        assertThat(List.of(checked.get(0), turns.get(0))).map(Turn::answerId).containsOnly(id);
        assertThat(checked.get(0).prompt()).isEqualTo("Hi");
        assertThat(events(1).get(0))
                .returns(id, EndedAnswer::answerId)
                .returns(ChatUser.named("owner"), EndedAnswer::asker);
    }

    @Test
    void everyModelCallHasItsUsageOrIsUnknown() {
        script.add(
                failingAfter(Part.ToolCall.of("c", "any", Map.of()), Usage.of("m", 10, 1), Part.ToolResult.of("c", 1)));
        script.add(Flux.just(new Text("Done"), Usage.of("m", 20, 2)));

        Response answer = page.ask("q", "Hi");

        JsonNode sum = ChatPage.json("{\"inputTokens\":30,\"outputTokens\":3,\"incomplete\":true}");
        assertThat(answer.events())
                .filteredOn(event -> event.has("messageMetadata"))
                .last()
                .returns(sum, event -> event.at("/messageMetadata/usage"));
        assertThat(page.messages("").at("/1/metadata/usage")).isEqualTo(sum);
        assertThat(events(1).get(0).usage()).containsExactly(Usage.of("m", 10, 1), Usage.of("m", 20, 2), Usage.UNKNOWN);
    }

    @Test
    void aContinuationReportsOnlyItsOwnCallsAndThePageSeesTheSum() {
        script.add(Flux.just(Part.ToolCall.forClient("c", "any", Map.of()), Usage.of("m", 10, 1)));
        script.add(Flux.just(new Text("Done"), Usage.of("m", 20, 2)));
        String id = page.ask("q", "Hi").messageId();

        Response continued = page.submit(withResult(id, "c", 1));

        JsonNode sum = ChatPage.json("{\"inputTokens\":30,\"outputTokens\":3}");
        assertThat(continued.events())
                .anyMatch(event -> event.at("/messageMetadata/usage").equals(sum));
        assertThat(page.messages("").at("/1/metadata/usage")).isEqualTo(sum);
        assertThat(events(2))
                .map(EndedAnswer::usage)
                .containsExactlyInAnyOrder(List.of(Usage.of("m", 10, 1)), List.of(Usage.of("m", 20, 2)));
        assertThat(events(2)).map(EndedAnswer::key).doesNotHaveDuplicates();
    }

    @Test
    void anAnswerIsReportedThoughItsChatIsDeletedUnderIt() {
        script.add(Flux.just(Part.ToolCall.of("c", "any", Map.of()), Usage.of("m", 10, 1), Part.ToolResult.of("c", 1))
                .concatWith(Flux.never()));
        page.ask("q", "Hi").until("tool-output-available");

        page.delete();

        assertThat(events(1).get(0))
                .returns(StreamState.CANCELLED, EndedAnswer::state)
                .returns(List.of(Usage.of("m", 10, 1), Usage.UNKNOWN), EndedAnswer::usage);
    }

    @Test
    void aListenerThatThrowsIsToldAgainWhyTheAnswerFailed() {
        listener = event -> {
            if (event.chatId().equals(page.chatId())) {
                listener = ended::add;
                throw new IllegalStateException("The ledger is away");
            }
        };
        IntStream.range(0, 3).forEach(i -> script.add(failingAfter()));

        page.ask("q", "Hi").events();

        assertThat(events(1).get(0))
                .returns(
                        new ChatMessage.Failure(ChatMessage.Failure.Code.ERROR, "IOException: secret"),
                        EndedAnswer::failure)
                .returns(Collections.nCopies(3, Usage.UNKNOWN), EndedAnswer::usage);
    }

    @Test
    void aStreamThatIsNoAnswerStoresNoEvent() {
        StreamWriter writer = node.bean(StreamWriter.class);

        new TransactionTemplate(node.bean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
            writer.write("job/log", Batch.text("a").thenComplete());

            assertThat(node.query("select 1 from {schema}.stream_event where name = 'job/log'"))
                    .isEmpty();
        });
    }

    @Test
    void metersCountOutcomesRetriesAndFirstTokens() {
        try (Apps apps = new Apps()) {
            ChatAgent agent = turn -> requireNonNull(script.poll());
            ChatNode own = server().start(
                            apps,
                            Chat.builder(agent, ChatAccess.owner())
                                    .retry(Retry.max(1))
                                    .build());
            own.bean(AnswerTimers.class).bindTo(meters);
            ChatPage chat = own.page("chat", "owner");
            script.addAll(List.of(failingAfter(), Flux.just(new Text("Fine")), failingAfter(), failingAfter()));
            held("Half");

            chat.ask("q1", "Hi").events();
            chat.ask("q2", "Hi").events();
            chat.ask("q3", "Hi").until("text-delta");
            chat.stop();

            await().untilAsserted(() -> assertThat(
                            meters.get("workflow.stream.chat.answers").counters())
                    .map(counter -> counter.getId().getTag("outcome") + " " + counter.count())
                    .containsExactlyInAnyOrder("completed 1.0", "failed 1.0", "cancelled 1.0"));
            assertThat(meters.get("workflow.stream.chat.retries").counter().count())
                    .isEqualTo(2);
            assertThat(meters.get("workflow.stream.chat.first.token").timer().count())
                    .isEqualTo(2);
        }
    }

    private List<EndedAnswer> events(int count) {
        return await().until(
                        () -> ended.stream()
                                .filter(event -> event.chatId().equals(page.chatId()))
                                .toList(),
                        own -> own.size() == count);
    }

    @Test
    void anAgUiRunEndsWithTheUsageOfEachModel() {
        script.add(Flux.just(
                Part.Usage.of("small", 1, 2), new Part.Step(), new Part.Text("Hi"), Part.Usage.of("small", 10, 20)));

        List<JsonNode> events = page.run("run", said("q", "Hi")).events();

        assertThat(events.get(events.size() - 1).path("usage"))
                .isEqualTo(ChatPage.json("[{\"model\":\"small\",\"inputTokens\":11,\"outputTokens\":22}]"));
    }
}

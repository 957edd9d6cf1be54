package dev.workflowstream.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class SampleTest {

    private static Deployment deployment;
    private static App node;
    private static String url;

    @BeforeAll
    static void start() {
        deployment = new Deployment(TestPostgres.url());
        node = deployment.start(0);
        url = node.url("");
    }

    @AfterAll
    static void stop() {
        deployment.close();
    }

    @Test
    void aGivenDatabaseReplacesTheEmbeddedOne() {
        assertThat(node.context().getBeansOfType(EmbeddedPostgres.class)).isEmpty();
    }

    @Test
    void aRunCarriesOnWithoutItsReaderAndIsResumedAfterTheLastEvent() throws Exception {
        String prompt = "100% of %s, <b>日本語</b> 🙂\r\n\ndata: x";
        String run = url + "/runs/" + URLEncoder.encode("Größe", UTF_8);
        assertThat(Http.startRun(run, prompt).status()).isEqualTo(202);
        List<SseClient.Event> events = new ArrayList<>();
        try (SseClient first = SseClient.get(run + "/output", null)) {
            while (events.size() < 10) {
                events.add(first.next());
            }
        }

        deployment.agent.gate(prompt).complete(null);
        awaitEnd("Größe", StreamState.COMPLETED);
        try (SseClient second = SseClient.get(run + "/output", events.get(9).id())) {
            events.addAll(second.rest());
        }

        assertThat(Http.texts(events)).isEqualTo(deployment.agent.wholeAnswer(prompt));
        assertThat(String.join("", Http.texts(events))).contains(prompt);
    }

    @Test
    void stoppingCutsOffTheAgentAndKeepsItsWords() throws Exception {
        Http.startRun(url + "/runs/stopped", "stop me");
        await().until(() -> deployment.agent.gate("stop me").getNumberOfDependents() > 0);

        assertThat(Http.post(url + "/runs/stopped/stop").status()).isEqualTo(200);

        await().until(deployment.agent.gate("stop me")::isCancelled);
        awaitEnd("stopped", StreamState.CANCELLED);
        try (SseClient replay = SseClient.get(url + "/runs/stopped/output", null)) {
            assertThat(Http.texts(replay.rest())).hasSize(GatedAgent.BEFORE_GATE);
        }
    }

    @Test
    void anIdIsUsedOnceWhetherItsRunIsOpenOrEnded() throws Exception {
        Http.startRun(url + "/runs/once", "first");
        assertThat(Http.startRun(url + "/runs/once", "second").status()).isEqualTo(409);

        deployment.agent.gate("first").completeExceptionally(new IllegalStateException("no model"));

        awaitEnd("once", StreamState.FAILED);
        assertThat(Http.startRun(url + "/runs/once", "third").status()).isEqualTo(409);
    }

    @Test
    void aBadRunIsRefusedWithItsCauseAndNotStored() throws Exception {
        for (String prompt : List.of(" ", "x".repeat(2001))) {
            assertRefused(Http.startRun(url + "/runs/bad", prompt), 400, "1 to 2000 characters");
        }
        assertRefused(Http.post(url + "/runs/bad"), 400, "prompt");
        assertRefused(Http.startRun(url + "/runs/" + "x".repeat(600), "long"), 400, "512 bytes");
        assertRefused(Http.post(url + "/runs/bad/stop"), 404, "run-bad/output");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'id':'bad'}",
                "{'id':'bad','messages':[]}",
                "{'id':'bad','messages':null}",
                "{'messages':[{'id':'1','role':'user','parts':[{'type':'text','text':'hi'}]}]}",
                "{'id':'bad/other','messages':[{'id':'1','role':'user','parts':[{'type':'text','text':'hi'}]}]}"
            })
    void aBadChatRequestIsRefusedAndNotStored(String body) throws Exception {
        Http.Reply reply = Http.post(url + "/api/chat", "application/json", body.replace('\'', '"'));

        assertThat(reply.status()).isEqualTo(400);
        assertThat(Http.get(url + "/api/chat/bad/messages").body().toString()).isEqualTo("[]");
    }

    @Test
    void aChatIsAnsweredWithAToolCallAndListedByItsFirstQuestion() throws Exception {
        String question = "How many\0 words 🙂";
        ask("listed", question);
        ask("listed", "And now?");

        JsonNode messages = Http.get(url + "/api/chat/listed/messages").body();
        assertThat(messages).hasSize(4);
        assertThat(messages.at("/1/parts"))
                .extracting(part -> part.path("type").asString())
                .containsExactly("step-start", "reasoning", "tool-countWords", "step-start", "text");
        assertThat(messages.at("/1/parts/2/output/words").asInt()).isEqualTo(4);
        assertThat(messages.at("/1/parts/4/text").asString()).contains(question);
        assertThat(messages.at("/1/metadata/usage/inputTokens").asInt()).isEqualTo(8);
        assertThat(Http.get(url + "/api/chat").body())
                .filteredOn(chat -> chat.path("id").asString().equals("listed"))
                .singleElement()
                .satisfies(chat -> assertThat(chat.path("title").asString()).startsWith("How many"));
    }

    @Test
    void thePageFindsTheClientInTheChatsJar() throws Exception {
        assertThat(Http.get(url + "/workflow-stream/chat.js").text()).contains("export class LiveChat");
    }

    @Test
    void theModelFailsOnceWhenItIsAskedToAndDoesNotCallItsToolAgain() throws Exception {
        assertThat(ask("retried", "Fail halfway"))
                .containsOnlyOnce("reset-step")
                .containsOnlyOnce("tool-output-available");

        JsonNode answer = Http.get(url + "/api/chat/retried/messages").body().get(1);
        assertThat(answer.at("/parts/4/text").asString())
                .isEqualTo(String.join("", deployment.agent.wholeAnswer("Fail halfway")));
    }

    @Test
    void theLargeStreamContinuesFromWhereAnEarlierProducerStopped() throws Exception {
        StreamProducer earlier = node.bean(StreamWriter.class).produce("large/output", StreamOptions.text());
        earlier.write(Batch.text(Collections.nCopies(11_550, "earlier")));

        assertThat(Http.post(url + "/large").body().path("state").asString()).isEqualTo("COMPLETED");

        try (ChunkCursor tail = node.bean(StreamReader.class).read("large/output", 11_549)) {
            List<String> chunks = tail.stream().map(Chunk::text).toList();
            assertThat(chunks).hasSize(48).startsWith("earlier").doesNotHaveDuplicates();
            assertThat(chunks.get(1)).startsWith("step 11550:");
            assertThat(chunks.get(47)).startsWith("step 11596:").hasSize(30_180);
        }
    }

    /** Returns the events of the whole answer. */
    private static String ask(String chatId, String question) throws Exception {
        deployment.agent.gate(question).complete(null);
        var parts = List.of(Map.of("type", "text", "text", question));
        var messages = List.of(Map.of("id", UUID.randomUUID(), "role", "user", "parts", parts));
        String request = JsonMapper.shared().writeValueAsString(Map.of("id", chatId, "messages", messages));
        return Http.post(url + "/api/chat", "application/json", request).text();
    }

    private static void assertRefused(Http.Reply reply, int status, String cause) {
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.body().path("detail").asString()).contains(cause);
    }

    private static void awaitEnd(String id, StreamState state) {
        StreamReader reader = node.bean(StreamReader.class);
        await().until(() -> reader.info("run-" + id + "/output").orElseThrow().state() == state);
    }
}

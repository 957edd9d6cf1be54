package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.http.Deliveries;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.SseClient.Event;
import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** What a client sees, whichever server delivers it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HttpAcceptance {

    @RestController
    static class Routes {

        @GetMapping("/sse")
        SseStream sse(@RequestParam String stream) {
            return SseStream.of(stream);
        }

        @GetMapping("/entity")
        ResponseEntity<SseStream> entity(@RequestParam String stream) {
            return stream.equals("secret")
                    ? ResponseEntity.status(403).build()
                    : ResponseEntity.ok()
                            .header("X-Own", "yes")
                            .body(SseStream.of(stream).from(-1).withFailureReason());
        }

        @GetMapping("/later")
        Mono<SseStream> later(@RequestParam String stream) {
            return Mono.just(SseStream.of(stream));
        }

        @GetMapping("/chat")
        AiSdkStream chat(@RequestParam String stream) {
            return AiSdkStream.of(stream);
        }

        @GetMapping("/resume")
        AiSdkStream resume(@RequestParam String stream) {
            return AiSdkStream.resume(stream);
        }
    }

    private final Apps apps = new Apps();
    private Apps.App app;
    private StreamWriter writer;
    private String name;

    abstract Apps.App start(Apps apps, String... properties);

    @BeforeAll
    void startApp() {
        app = start(apps, "workflow.stream.deadlines.creation=300ms");
        writer = app.writer();
    }

    @BeforeEach
    void newName() {
        name = UUID.randomUUID().toString();
    }

    @AfterAll
    void stopApps() {
        apps.close();
    }

    @Test
    void tokensArriveExactlyAndThenTheEnd() throws Exception {
        long id = writer.write(name, Batch.text("La", " frase")).streamId();
        SseClient client = get("/sse", "", null);
        assertThat(List.of(
                        client.header("Content-Type"),
                        client.header("Cache-Control"),
                        client.header("X-Accel-Buffering")))
                .containsExactly("text/event-stream", "no-cache, no-store", "no");
        assertThat(client.next()).isEqualTo(new Event(null, id + ":-1", null, null));
        assertThat(List.of(client.next().data(), client.next().data())).containsExactly("\"La\"", "\" frase\"");

        writer.write(name, Batch.text("", "a\n\nb\r").thenComplete());

        assertThat(client.rest())
                .containsExactly(
                        new Event(null, id + ":2", "\"\"", null),
                        new Event(null, id + ":3", "\"a\\n\\nb\\r\"", null),
                        new Event("end", id + ":end", "{\"state\":\"COMPLETED\"}", null));
    }

    @Test
    void chunksLargerThanASliceArriveExactlyInEveryKind() throws Exception {
        String text = "é😀\"\n日x".repeat(30_000);
        String json = "{\n" + "\"k\": \"é😀\",\n".repeat(20_000) + " \"z\": 1\n}\n";
        byte[] binary = new byte[200_001];
        new Random(1).nextBytes(binary);
        writer.write(name + "/text", Batch.text(text).thenComplete());
        writer.write(name + "/json", Batch.text(json).as("application/json").thenComplete());
        writer.write(name + "/binary", Batch.bytes(binary).thenComplete());

        assertThat(JsonMapper.shared()
                        .readValue(get("/sse", "/text", null).rest().get(1).data(), String.class))
                .isEqualTo(text);
        assertThat(get("/sse", "/json", null).rest().get(1).data()).isEqualTo(json);
        assertThat(Base64.getDecoder()
                        .decode(get("/later", "/binary", null).rest().get(1).data()))
                .isEqualTo(binary);
    }

    @Test
    void lastEventIdOverridesTheStartIndexAndOnlyTheEndsIdGets204() throws Exception {
        long id =
                writer.write(name, Batch.json(List.of(0, 1, 2)).thenComplete()).streamId();

        assertThat(ids(get("/sse", "&startIndex=-1", null))).containsExactly(id + ":1", id + ":2", id + ":end");
        assertThat(ids(get("/sse", "&startIndex=%20%2B2", null))).containsExactly(id + ":1", id + ":2", id + ":end");
        assertThat(ids(get("/sse", "&startIndex=-1", id + ":0")))
                .containsExactly(id + ":0", id + ":1", id + ":2", id + ":end");
        assertThat(ids(get("/sse", "", id + ":2"))).containsExactly(id + ":2", id + ":end");
        assertThat(get("/sse", "", id + ":end").status()).isEqualTo(204);
    }

    @Test
    void aStartPastTheTailSurvivesAReconnect() throws Exception {
        long id = writer.write(name, Batch.json(List.of(0))).streamId();
        String position;
        try (SseClient first = get("/sse", "&startIndex=3", null)) {
            position = first.next().id();
        }
        SseClient second = get("/sse", "", position);

        writer.write(name, Batch.json(List.of(1, 2, 3)).thenComplete());

        assertThat(ids(second)).containsExactly(position, id + ":3", id + ":end");
    }

    @Test
    void badRequestsGetProblemDetails() throws Exception {
        long id = writer.write(name, Batch.text("a")).streamId();
        for (String start : List.of("abc", "", "1.5", "99999999999999999999")) {
            assertProblem(400, "startIndex", get("/sse", "&startIndex=" + start, null));
        }
        for (String lastEventId : List.of("7", "a:b", id + ":-2", "0:0", id + ":9223372036854775807")) {
            assertProblem(400, "Last-Event-ID", get("/sse", "", lastEventId));
        }
        assertProblem(400, "segment", get("/sse", "/../x", null));
        assertProblem(404, "deadlines.creation", get("/sse", "/unknown", null));
        assertProblem(410, "only 1 chunks", get("/sse", "", id + ":5"));
    }

    @Test
    void aClientOfADeletedStreamIsInterruptedAndThenRefused() throws Exception {
        writer.append(name, "a");
        SseClient client = get("/sse", "", null);
        client.next();
        String lastEventId = client.next().id();

        writer.delete(name);
        writer.write(name, Batch.text("x", "y"));

        assertThat(client.rest()).extracting(Event::name).containsExactly("interrupted");
        assertProblem(410, "deleted", get("/sse", "", lastEventId));
    }

    @Test
    void aFailuresReasonIsSentOnlyWhereTheControllerAsks() throws Exception {
        writer.write(name, Batch.text("a", "b"));
        writer.fail(name, "no\n\ndata: x");

        assertThat(get("/sse", "&startIndex=2", null).rest())
                .extracting(Event::data)
                .containsExactly(null, "{\"state\":\"FAILED\"}");
        SseClient entity = get("/entity", "", null);
        assertThat(entity.header("X-Own")).isEqualTo("yes");
        assertThat(entity.rest())
                .extracting(Event::data)
                .containsExactly(null, "\"b\"", "{\"state\":\"FAILED\",\"reason\":\"no\\n\\ndata: x\"}");
        name = "secret";
        assertThat(get("/entity", "", null).status()).isEqualTo(403);
    }

    @Test
    void aHeadRequestDoesNotFollow() throws Exception {
        writer.append(name, "a");
        HttpRequest head = HttpRequest.newBuilder(URI.create(url(app, "/sse", "")))
                .method("HEAD", HttpRequest.BodyPublishers.noBody())
                .build();

        assertThat(HttpClient.newHttpClient()
                        .send(head, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(200);

        await().until(() -> !app.bean(Node.class).reader().followersByStream().containsKey(name));
    }

    @Test
    void aTextStreamBecomesOneAiSdkMessageThatCanBeResumed() throws Exception {
        assertThat(get("/resume", "", null).status()).isEqualTo(204);
        long id = writer.write(name + "/1", Batch.text("He\"y")).streamId();
        SseClient resumed = get("/resume", "", null);

        writer.complete(name + "/1");

        assertThat(resumed.header("x-vercel-ai-ui-message-stream")).isEqualTo("v1");
        assertThat(resumed.rest())
                .extracting(Event::data)
                .containsExactly(
                        "{\"type\":\"start\",\"messageId\":\"stream-" + id + "\"}",
                        "{\"type\":\"text-start\",\"id\":\"text\"}",
                        "{\"type\":\"text-delta\",\"id\":\"text\",\"delta\":\"He\\\"y\"}",
                        "{\"type\":\"text-end\",\"id\":\"text\"}",
                        "{\"type\":\"finish\"}",
                        "[DONE]");
        assertThat(get("/resume", "", null).status()).isEqualTo(204);
    }

    @Test
    void aiSdkPartsPassThroughAndOtherEndsBecomeParts() throws Exception {
        writer.appendJson(name + "/failed", Map.of("type", "start"));
        writer.fail(name + "/failed", "a secret");
        writer.create(name + "/cancelled", StreamOptions.json());
        SseClient waiting = get("/chat", "/cancelled", null);
        writer.cancel(name + "/cancelled");

        assertThat(get("/chat", "/failed", null).rest())
                .extracting(Event::data)
                .containsExactly(
                        "{\"type\":\"start\"}", "{\"type\":\"error\",\"errorText\":\"The answer failed.\"}", "[DONE]");
        assertThat(waiting.rest())
                .extracting(Event::data)
                .filteredOn(Objects::nonNull)
                .containsExactly("{\"type\":\"abort\"}", "[DONE]");
    }

    /**
     * The clients take turns, so each response is blocked in mid-write while the server fills the others. The escapes
     * make a write larger than those that Jetty copies.
     */
    @Test
    void slowClientsOfDifferentStreamsEachGetTheirOwnBytes() throws Exception {
        List<List<String>> streams = Stream.of("a", "b")
                .map(letter -> IntStream.range(0, 1000)
                        .mapToObj(i -> (letter.repeat(5) + i + "\"\n").repeat(1000))
                        .toList())
                .toList();
        List<SseClient> clients = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            if (i < 2) {
                writer.write(name + "/" + i, Batch.text(streams.get(i)).thenComplete());
            }
            clients.add(get("/sse", "/" + i % 2, null));
            clients.get(i).next();
        }

        for (int index = 0; index < 1000; index++) {
            for (int i = 0; i < clients.size(); i++) {
                assertThat(clients.get(i).next().data())
                        .isEqualTo(JsonMapper.shared()
                                .writeValueAsString(streams.get(i % 2).get(index)));
            }
        }
        for (SseClient client : clients) {
            assertThat(client.rest()).extracting(Event::name).containsExactly("end");
        }
    }

    @Test
    void readingStopsWhenTheClientGoes() throws Exception {
        writeLargeStream();

        try (Socket client = request(app)) {
            assertThat(client.getInputStream().read()).isEqualTo('H');
        }

        await().until(() -> !app.bean(Node.class).reader().followersByStream().containsKey(name));
        await().until(() -> app.bean(Node.class).reader().pageBytes() == 0);
    }

    @Test
    void clientsThatNeverReadAreDroppedAndHoldUpNobody() throws Exception {
        writeLargeStream();
        Apps.App strict = start(apps, "workflow.stream.deadlines.slow-client=2s", "workflow.stream.memory.pages=1MB");
        List<Socket> stalled = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            stalled.add(request(strict));
            assertThat(stalled.get(i).getInputStream().read()).isEqualTo('H');
        }

        assertThat(SseClient.get(url(strict, "/sse", ""), null).rest()).hasSize(402);

        await().atMost(Duration.ofSeconds(30))
                .until(() -> strict.bean(Deliveries.class).count() == 0);
        for (Socket socket : stalled) {
            try (socket) {
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8).contains("event: end"))
                        .isFalse();
            }
        }
        strict.context().close();
    }

    @Test
    void shutdownTellsNobodyThatTheStreamEnded() throws Exception {
        writeLargeStream();
        writer.append(name + "/open", "a");
        Apps.App leaving = start(apps);
        SseClient browser = SseClient.get(url(leaving, "/sse", "/open"), null);
        SseClient chat = SseClient.get(url(leaving, "/chat", "/open"), null);
        browser.next();
        String lastEventId = browser.next().id();
        try (Socket stalled = request(leaving)) {
            assertThat(stalled.getInputStream().read()).isEqualTo('H');

            // The server would wait for an open response far longer than the test may take.
            leaving.context().close();
        }

        assertThat(browser.rest()).singleElement().satisfies(event -> {
            assertThat(event.name()).isEqualTo("interrupted");
            assertThat(event.retry()).containsOnlyDigits();
        });
        assertThatThrownBy(chat::rest).isInstanceOf(IOException.class);
        writer.write(name + "/open", Batch.text("b").thenComplete());
        assertThat(get("/sse", "/open", lastEventId).rest())
                .extracting(Event::data)
                .containsExactly(null, "\"b\"", "{\"state\":\"COMPLETED\"}");
    }

    static Apps.App start(Apps apps, WebApplicationType type, Class<?> server, String... properties) {
        return apps.start(
                type,
                Stream.concat(
                                Stream.of(Routes.class, server, "spring.lifecycle.timeout-per-shutdown-phase=1h"),
                                Stream.of(properties))
                        .toArray());
    }

    /** More than the socket buffers of a client that does not read can hold. */
    private void writeLargeStream() {
        writer.write(
                name, Batch.text(Collections.nCopies(400, "x".repeat(30_000))).thenComplete());
    }

    private Socket request(Apps.App server) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.setSoTimeout(20_000);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
        socket.getOutputStream()
                .write(("GET /sse?stream=" + name + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));
        return socket;
    }

    private SseClient get(String route, String suffix, String lastEventId) throws Exception {
        return SseClient.get(url(app, route, suffix), lastEventId);
    }

    private String url(Apps.App server, String route, String suffix) {
        return "http://127.0.0.1:" + server.port() + route + "?stream=" + name + suffix;
    }

    private static List<String> ids(SseClient client) throws IOException {
        return client.rest().stream().map(Event::id).toList();
    }

    private static void assertProblem(int status, String detail, SseClient client) {
        assertThat(client.status()).isEqualTo(status);
        assertThat(client.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(JsonMapper.shared().readTree(client.text()).get("detail").stringValue())
                .contains(detail);
    }
}

package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.http.DeliveryRegistry;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.spi.Measurements;
import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.testing.SseClient.Event;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.reactive.function.client.WebClient;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a client sees, whichever server delivers it in whichever version of HTTP. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HttpAcceptance {

    private static final String EVENTS = "text/event-stream;charset=UTF-8";

    /** Counts the pages that are read. */
    static class Pages implements Measurements {

        final AtomicInteger count = new AtomicInteger();

        @Override
        public void page(long nanos) {
            count.incrementAndGet();
        }
    }

    private final WebServer server;
    private final HttpClient http;
    private final Apps apps = new Apps();
    private App app;

    /** Has a quick heartbeat, and waits for a stream's creation for as long as a test takes. */
    private App beating;

    private StreamWriter writer;
    private String name;

    HttpAcceptance(WebServer server, HttpClient.Version version) {
        this.server = server;
        this.http = HttpClient.newBuilder().version(version).build();
    }

    @BeforeAll
    void startApp() {
        app = start(Pages.class, "workflow.stream.deadlines.creation=300ms", "workflow.stream.metrics.enabled=false");
        beating = start("workflow.stream.heartbeat=1ms", "workflow.stream.deadlines.creation=1h");
        writer = app.bean(StreamWriter.class);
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
        assertThat(List.of(client.header("Cache-Control"), client.header("X-Accel-Buffering")))
                .containsExactly("no-cache, no-store, no-transform", "no");
        assertThat(client.version()).isEqualTo(http.version());
        assertThat(client.next()).isEqualTo(new Event("start", id + ":-1", "{\"startIndex\":0}", null));
        assertThat(List.of(client.next().data(), client.next().data())).containsExactly("\"La\"", "\" frase\"");

        writer.write(name, Batch.text("", "a\n\nb\r").thenComplete());

        assertThat(client.rest())
                .containsExactly(
                        new Event(null, id + ":2", "\"\"", null),
                        new Event(null, id + ":3", "\"a\\n\\nb\\r\"", null),
                        new Event("end", id + ":end", "{\"state\":\"COMPLETED\"}", null));
    }

    /** Python's requests, for one, takes text without a charset for ISO 8859-1. */
    @ParameterizedTest
    @ValueSource(strings = {"/sse", "/run", "/chat", "/declared"})
    void theCharsetIsNamed(String route) throws Exception {
        writer.append(name, "✅ café");

        try (SseClient client = getAlone(url(app, route, ""))) {
            assertThat(client.header("Content-Type")).isEqualToIgnoringCase(EVENTS);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/sse", "/run", "/chat"})
    void aJsonChunkIsOneDataLineWhateverLineBreaksItHas(String route) throws Exception {
        writer.write(
                name + "/lines",
                Batch.text("[1]\n", "\r\n[2]\r\n", "[\r\n3\r\n]").as("application/json"));

        try (SseClient client = getAlone(url(app, route, route.equals("/run") ? "" : "/lines"))) {
            if (!route.equals("/chat")) {
                client.next();
            }
            for (String value : List.of("[1]", "[2]", "[3]")) {
                assertThat(client.next().data()).contains(value).doesNotContain("\n");
            }
        }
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
        assertThat(get("/sse", "/json", null).rest().get(1).data()).isEqualTo(json.replace("\n", ""));
        assertThat(Base64.getDecoder()
                        .decode(get("/later", "/binary", null).rest().get(1).data()))
                .isEqualTo(binary);
    }

    @Test
    void aRunGivesEveryStreamOfEveryKindOnOneConnectionAndResumesFromAnyId() throws Exception {
        SseClient client = get("/run", "", null);
        List<Event> events = new ArrayList<>(List.of(client.next()));
        writer.write(name + "/open", Batch.text("a\n\"b\""));
        events.add(client.next());
        writer.write(
                name + "/js\"on",
                Batch.text("{\n\"n\": 1}").as("application/json").thenComplete());
        events.addAll(List.of(client.next(), client.next()));
        writer.append(name + "/bytes", new byte[] {-1});
        writer.fail(name + "/bytes", "a secret");
        events.addAll(List.of(client.next(), client.next()));

        assertThat(events)
                .extracting(event -> event.name() + " " + event.data().replace(name, "r"))
                .containsExactly(
                        "start {\"run\":\"r\"}",
                        "null {\"stream\":\"r/open\",\"index\":0,\"data\":\"a\\n\\\"b\\\"\"}",
                        "null {\"stream\":\"r/js\\\"on\",\"index\":0,\"data\":{\"n\": 1}}",
                        "stream-end {\"stream\":\"r/js\\\"on\",\"state\":\"COMPLETED\"}",
                        "null {\"stream\":\"r/bytes\",\"index\":0,\"data\":\"/w==\"}",
                        "stream-end {\"stream\":\"r/bytes\",\"state\":\"FAILED\"}");
        for (int i = 0; i < events.size(); i++) {
            try (SseClient resumed = get("/run", "", events.get(i).id())) {
                assertThat(resumed.next().name()).isEqualTo("start");
                List<String> rest = new ArrayList<>();
                while (rest.size() < events.size() - i - 1) {
                    rest.add(resumed.next().data());
                }
                assertThat(rest)
                        .containsExactlyInAnyOrderElementsOf(
                                events.stream().skip(i + 1L).map(Event::data).toList());
            }
        }
        String large = "é😀\"\n".repeat(60_000);
        writer.append(name + "/open", large);
        assertThat(JsonMapper.shared()
                        .readTree(client.next().data())
                        .get("data")
                        .stringValue())
                .isEqualTo(large);
        writer.delete(name + "/open");
        assertThat(client.next().data()).endsWith("/open\",\"state\":\"DELETED\"}");
        client.close();
    }

    @Test
    void aRunRefusesAForgedIdAndStopsAClientThatNeedsATrimmedChunk() throws Exception {
        SseClient client = get("/run", "", null);
        String start = client.next().id();
        assertProblem(400, "an event of this run", get("/run", "", "7:0"));
        assertProblem(400, "an event of this run", get("/run", "-other", start));
        assertProblem(400, "startIndex is for one stream", get("/run", "&startIndex=3", null));
        assertProblem(400, "no '/'", get("/run", "/stream", null));
        writer.write(name + "/log", Batch.text("a", "b"));
        String afterFirst = client.next().id();
        client.close();

        writer.trim(name + "/log", 2);

        assertProblem(410, "was trimmed", get("/run", "", afterFirst));
        SseClient overtaken = get("/run", "", start);
        if (overtaken.status() == 200) { // The head may have gone out before the stream was read.
            Event last = overtaken.rest().get(1);
            assertThat(last.data()).isEqualTo("{\"reason\":\"gone\"}");
            overtaken = get("/run", "", last.id());
        }
        assertProblem(410, "was trimmed", overtaken);
    }

    @Test
    void aTrimmedStreamStartsAtItsFirstKeptChunkUnlessAnEarlierOneIsNeeded() throws Exception {
        long id = writer.write(name, Batch.text("a", "b", "c").thenComplete()).streamId();
        writer.trim(name, 2);

        assertThat(ids(get("/sse", "", null))).containsExactly(id + ":1", id + ":2", id + ":end");
        assertThat(ids(get("/sse", "", id + ":1"))).containsExactly(id + ":1", id + ":2", id + ":end");
        assertProblem(410, "was trimmed", get("/sse", "", id + ":0"));
        assertProblem(410, "was trimmed", get("/sse", "&startIndex=0", null));
        assertProblem(410, "was trimmed", get("/chat", "", null));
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
        for (String start : List.of("abc", "1.5", "99999999999999999999")) {
            assertProblem(400, "startIndex", get("/sse", "&startIndex=" + start, null));
        }
        for (String lastEventId : List.of("7", "a:b", id + ":-2", "0:0", id + ":9223372036854775807")) {
            assertProblem(400, "Last-Event-ID", get("/sse", "", lastEventId));
            assertProblem(400, "lastEventId", get("/sse", "&lastEventId=" + lastEventId, null));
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
                .containsExactly("{\"startIndex\":2}", "{\"state\":\"FAILED\"}");
        SseClient entity = get("/entity", "", null);
        assertThat(entity.header("X-Own")).isEqualTo("yes");
        assertThat(entity.rest())
                .extracting(Event::data)
                .containsExactly(
                        "{\"startIndex\":1}", "\"b\"", "{\"state\":\"FAILED\",\"reason\":\"no\\n\\ndata: x\"}");
        name = "secret";
        assertThat(get("/entity", "", null).status()).isEqualTo(403);
    }

    @Test
    void aHeadRequestGetsTheHeadersAtOnceAndDoesNotFollow() throws Exception {
        writer.append(name, "a");
        // The first request of a client asks to upgrade to HTTP/2, and the later ones begin in it.
        HttpClient fresh = HttpClient.newBuilder().version(http.version()).build();
        List<Integer> statuses = new ArrayList<>();
        for (String suffix : List.of("", "", "&startIndex=x", "/../x", "/unknown")) {
            HttpRequest head = HttpRequest.newBuilder(URI.create(url(app, "/sse", suffix)))
                    .method("HEAD", HttpRequest.BodyPublishers.noBody())
                    .build();
            HttpResponse<String> response =
                    fresh.sendAsync(head, HttpResponse.BodyHandlers.ofString()).get();
            assertThat(response.version()).isEqualTo(http.version());
            assertThat(response.headers().firstValue("Cache-Control")).isPresent();
            assertThat(response.body()).isEmpty();
            if (response.statusCode() == 200) {
                assertThat(response.headers().firstValue("Content-Length")).isEmpty();
            }
            statuses.add(response.statusCode());
        }

        assertThat(statuses).containsExactly(200, 200, 400, 400, 404);
        await().until(() -> !app.bean(Node.class).reader().followersByStream().containsKey(name));
    }

    @Test
    void theIdComesFromTheHeaderOrElseTheQueryAndAnEmptyValueIsAbsent() throws Exception {
        long id = writer.write(name, Batch.json(List.of(0, 1)).thenComplete()).streamId();

        assertThat(ids(get("/sse", "&startIndex=0&lastEventId=" + id + "%3A0", null)))
                .containsExactly(id + ":0", id + ":1", id + ":end");
        assertThat(ids(get("/sse", "&lastEventId=" + id + ":0", id + ":1"))).containsExactly(id + ":1", id + ":end");
        assertThat(ids(get("/sse", "&lastEventId=" + id + ":1", ""))).containsExactly(id + ":1", id + ":end");
        assertThat(get("/sse", "&lastEventId=" + id + ":end", null).status()).isEqualTo(204);
        assertThat(ids(get("/sse", "&lastEventId=&startIndex=2", null))).containsExactly(id + ":1", id + ":end");
        for (String empty : List.of("&startIndex=", "&startIndex", "&startIndex=%20")) {
            assertThat(ids(get("/entity", empty, null))).containsExactly(id + ":0", id + ":1", id + ":end");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/logged", "/routed", "/optional", "/later", "/later-body", "/future", "/untyped"})
    void theStreamIsLiveHoweverItIsReturnedOrWrapped(String route) throws Exception {
        long id = writer.write(name, Batch.text("a", "b")).streamId();
        SseClient client = get(route, "", id + ":0");
        assertThat(client.header("Content-Type")).isEqualToIgnoringCase(EVENTS);
        assertThat(client.header("X-Logged")).isEqualTo(route.equals("/logged") ? "yes" : "");
        assertThat(List.of(client.next().name(), client.next().data())).containsExactly("start", "\"b\"");

        writer.complete(name);

        assertThat(ids(client)).containsExactly(id + ":end");
        assertProblem(400, "startIndex", get(route, "&startIndex=x", null));
    }

    @Test
    void aControllerThatHasNoStreamNeverAnswersAnEmpty200() throws Exception {
        for (String route : List.of("/optional", "/later", "/later-body", "/future")) {
            assertThat(get(route, "/none", null).status()).as(route).isEqualTo(404);
        }
        SseClient taken = get("/future", "/taken", null);
        assertThat(taken.status()).isEqualTo(409);
        assertThat(taken.text()).contains("It is taken.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/untyped", "/untyped-entity"})
    void anUntypedValueIsAStreamWhateverTheClientAcceptsOrElseAnOrdinaryBody(String route) throws Exception {
        writer.write(name, Batch.text("a").thenComplete());

        HttpResponse<String> stream = accepting(url(app, route, ""), "text/html");
        HttpResponse<String> taken = accepting(url(app, route, "/taken"), "*/*");

        assertThat(stream.body()).contains("data: \"a\"");
        assertThat(taken.body()).isEqualTo("[\"It is taken.\"]");
        assertThat(List.of(stream, taken))
                .allMatch(answer -> answer.headers().firstValue("X-Own").isPresent() == route.endsWith("entity"));
    }

    @Test
    void aStatusSetOnTheResponseIsKeptWhenThereIsNoStream() throws Exception {
        assertThat(get("/refused", "", null).status()).isEqualTo(403);
        assertThat(get("/refused", "/ended", null).status()).isEqualTo(403);
    }

    @Test
    void theControllersStatusAndCachingAreKeptUnlessTheStreamIsRefused() throws Exception {
        writer.write(name, Batch.text("a").thenComplete());

        assertThat(List.of(get("/created", "", null), get("/routed", "", null), get("/created", "/../x", null)))
                .extracting(client -> client.status() + " " + client.header("Cache-Control"))
                .containsExactly(
                        "201 private, max-age=5, no-transform", "201 private, no-transform", "400 no-cache, no-store");
    }

    /** The chunk fills {@code memory.pages}, so any other reader takes its page back. */
    @Test
    void aSlowClientsLargeChunkIsFetchedOnce() throws Exception {
        writer.write(name, Batch.text("a".repeat(16_000_000)).thenComplete());
        writer.append(name + "/other", "b");
        AtomicInteger pages = app.bean(Pages.class).count;
        pages.set(0);
        HttpRequest request =
                HttpRequest.newBuilder(URI.create(url(app, "/sse", ""))).build();
        InputStream client =
                http.send(request, HttpResponse.BodyHandlers.ofInputStream()).body();

        int otherReads = 16;
        for (int i = 0; i < otherReads; i++) {
            assertThat(client.readNBytes(1_000_000).length).isEqualTo(1_000_000);
            try (ChunkCursor other = app.bean(StreamReader.class).read(name + "/other", 0)) {
                assertThat(other.stream()).hasSize(1);
            }
        }

        assertThat(new String(client.readAllBytes(), UTF_8)).contains("aa\"\n\nevent: end");
        assertThat(pages.get() - otherReads).isOne();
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
    void anAnswerThatHasEndedIsResumedOnlyByAPageThatLacksIt() throws Exception {
        assertThat(get("/resume", "&afterStream=0", null).status()).isEqualTo(204);
        long saved = writer.write(name + "/1", Batch.text("old").thenComplete()).streamId();
        long missed =
                writer.write(name + "/2", Batch.text("new").thenComplete()).streamId();

        assertThat(get("/resume", "&afterStream=" + saved, null).text())
                .containsSubsequence("stream-" + missed, "new", "finish");
        assertThat(get("/resume", "&afterStream=" + missed, null).status()).isEqualTo(204);
        assertProblem(400, "afterStream", get("/resume", "&afterStream=undefined", null));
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
        assertThat(waiting.rest()).extracting(Event::data).containsExactly("{\"type\":\"abort\"}", "[DONE]");
    }

    /**
     * The clients take turns, so each response is blocked in mid-write while the server fills the others. The escapes
     * make a write larger than those that Jetty copies.
     */
    @Test
    @Tag("extended")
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

        stalledClient(app).close();

        await().until(() -> !app.bean(Node.class).reader().followersByStream().containsKey(name));
        await().until(() -> app.bean(Node.class).reader().pageBytes() == 0);
    }

    @Test
    void clientsThatNeverReadAreDroppedAndHoldUpNobody() throws Exception {
        writeLargeStream();
        App strict = start("workflow.stream.deadlines.slow-client=1s", "workflow.stream.memory.pages=1MB");
        List<SseClient> stalled = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            stalled.add(stalledClient(strict));
        }

        assertThat(followToTheEnd(url(strict, "/sse", ""))).isEqualTo(400);

        await().until(() -> strict.bean(DeliveryRegistry.class).count() == 0);
        for (SseClient client : stalled) {
            assertThatThrownBy(client::rest).isInstanceOf(IOException.class);
        }
        strict.close();
    }

    @Test
    void shutdownTellsNobodyThatTheStreamEnded() throws Exception {
        writeLargeStream();
        writer.append(name + "/open", "a");
        App leaving = start();
        SseClient browser = SseClient.get(http, url(leaving, "/sse", "/open"), null);
        SseClient chat = SseClient.get(http, url(leaving, "/chat", "/open"), null);
        browser.next();
        String lastEventId = browser.next().id();
        SseClient stalled = stalledClient(leaving);

        // The server would wait for an open response far longer than the test may take.
        leaving.close();

        stalled.close();
        assertThat(browser.rest()).singleElement().satisfies(event -> {
            assertThat(event.name()).isEqualTo("interrupted");
            assertThat(event.retry()).containsOnlyDigits();
        });
        assertThatThrownBy(chat::rest).isInstanceOf(IOException.class);
        writer.write(name + "/open", Batch.text("b").thenComplete());
        assertThat(get("/sse", "/open", lastEventId).rest())
                .extracting(Event::data)
                .containsExactly("{\"startIndex\":1}", "\"b\"", "{\"state\":\"COMPLETED\"}");
    }

    /** WebClient, like others, hands over whatever a blank line ends. */
    @Test
    void aClientThatParsesEveryMessageGetsOnlyChunksAndNamedEventsAcrossHeartbeats() throws Exception {
        writer.appendJson(name, Map.of("n", 0));
        Iterator<ServerSentEvent<JsonNode>> events = WebClient.create()
                .get()
                .uri(url(beating, "/sse", ""))
                .retrieve()
                .bodyToFlux(new ParameterizedTypeReference<ServerSentEvent<JsonNode>>() {})
                .toIterable()
                .iterator();
        List<ServerSentEvent<JsonNode>> received = new ArrayList<>(List.of(events.next(), events.next()));
        try (SseClient raw = SseClient.get(http, url(beating, "/sse", "&startIndex=1"), null)) {
            raw.next();
            assertThat(List.of(raw.line(), raw.line())).containsOnly(":");
        }

        writer.write(name, Batch.json(List.of(Map.of("n", 1))).thenComplete());

        events.forEachRemaining(received::add);
        assertThat(received)
                .extracting(event -> event.event() + " " + event.data())
                .containsExactly(
                        "start {\"startIndex\":0}",
                        "null {\"n\":0}",
                        "null {\"n\":1}",
                        "end {\"state\":\"COMPLETED\"}");
    }

    @Test
    void everyRouteHasHeartbeatsUntilItsStreamIsCreated() throws Exception {
        List<SseClient> clients = List.of(
                getAlone(url(beating, "/run", "")),
                SseClient.get(http, url(beating, "/sse", "/late"), null),
                SseClient.get(http, url(beating, "/created", "/late"), null));
        assertThat(clients).extracting(SseClient::status).containsExactly(200, 200, 201);
        assertThat(clients.get(2).header("x-vercel-ai-ui-message-stream")).isEqualTo("v1");
        assertThat(clients.get(0).next().name()).isEqualTo("start");
        for (SseClient client : clients) {
            assertThat(client.line()).isEqualTo(":");
        }

        long id = beating.bean(StreamWriter.class)
                .write(name + "/late", Batch.text("a").thenComplete())
                .streamId();

        assertThat(clients.get(0).next().data()).endsWith("\"data\":\"a\"}");
        clients.get(0).close();
        assertThat(ids(clients.get(1))).containsExactly(id + ":-1", id + ":0", id + ":end");
        assertThat(clients.get(2).text()).containsSubsequence("text-start", "\"delta\":\"a\"", "finish", "[DONE]");
    }

    @Test
    @Tag("extended")
    void aClientThatWaitedInVainIsRefusedWhenItComesBack() throws Exception {
        App brief = start("workflow.stream.heartbeat=1ms", "workflow.stream.deadlines.creation=2s");
        SseClient chat = SseClient.get(http, url(brief, "/chat", "/answer"), null);
        SseClient waiting = SseClient.get(http, url(brief, "/sse", ""), null);

        assertThat(waiting.rest())
                .extracting(event -> event.name() + " " + event.id() + " " + event.data())
                .containsExactly("interrupted null {\"reason\":\"not-found\"}");
        assertProblem(404, "deadlines.creation", SseClient.get(http, url(brief, "/sse", ""), null));
        assertThatThrownBy(chat::rest).isInstanceOf(IOException.class);
        brief.close();
    }

    private App start(Object... sources) {
        return server.start(apps, StreamRoutes.class, sources);
    }

    /** More than the socket buffers of a client that does not read can hold. */
    private void writeLargeStream() {
        writer.write(
                name, Batch.text(Collections.nCopies(400, "x".repeat(30_000))).thenComplete());
    }

    /** Counts the chunks. It resumes as a browser would, since a busy machine can make any client a slow one. */
    private int followToTheEnd(String url) throws InterruptedException {
        int chunks = 0;
        String lastEventId = null;
        while (true) {
            try (SseClient client = SseClient.get(http, url, lastEventId)) {
                for (Event event = client.next(); !"end".equals(event.name()); event = client.next()) {
                    chunks += event.name() == null ? 1 : 0;
                    lastEventId = event.id();
                }
                return chunks;
            } catch (IOException dropped) {
                // It comes back.
            }
        }
    }

    private SseClient stalledClient(App node) throws Exception {
        SseClient client = SseClient.get(http, url(node, "/sse", ""), null);
        assertThat(client.next().name()).isEqualTo("start");
        return client;
    }

    private SseClient get(String route, String suffix, String lastEventId) throws Exception {
        return SseClient.get(http, url(app, route, suffix), lastEventId);
    }

    /** For a client that hangs up. Tomcat closes an HTTP/2 connection on which that happens often. */
    private SseClient getAlone(String url) throws Exception {
        return SseClient.get(HttpClient.newBuilder().version(http.version()).build(), url, null);
    }

    private HttpResponse<String> accepting(String url, String mediaType) throws Exception {
        return http.send(
                HttpRequest.newBuilder(URI.create(url))
                        .header("Accept", mediaType)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private String url(App node, String route, String suffix) {
        return node.url(route) + "?stream=" + name + suffix;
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

package dev.workflowstream.protocol;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.io.OutputStream.nullOutputStream;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.REACTIVE;
import static org.springframework.boot.WebApplicationType.SERVLET;

import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.protocol.Endpoint.Answer;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.PageSlots;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import dev.workflowstream.web.DurableStreamsAuthorizer;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.ThrowingSupplier;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.util.ContentCachingResponseWrapper;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the protocol's own conformance suite cannot know: Java on the other side, two nodes, and the safe defaults. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ProtocolAcceptance {

    private static final String ON = "workflow.stream.durable-streams.enabled=true";
    private static final String TYPE = "Content-Type";
    private static final String TEXT = "text/plain";
    private static final String JSON = "application/json";
    private static final String NEXT = "Stream-Next-Offset";
    private static final Queue<String> asked = new ConcurrentLinkedQueue<>();
    private final Apps apps = new Apps();

    /** Has the protocol's defaults, and on Tomcat two threads. */
    Endpoint plain;

    /** Has another path, an allowed origin, short time limits, and a filter that caches responses. */
    private Endpoint tuned;

    String name;

    abstract Class<?> container();

    @BeforeEach
    void newName() {
        name = UUID.randomUUID() + "/out";
    }

    static class Access {
        @Bean
        ReservedNames reserved() {
            return name -> name.startsWith("module:");
        }

        @Bean
        DurableStreamsAuthorizer authorizer() {
            return (request, stream, operation) -> {
                asked.add(operation + " " + stream);
                if (stream.startsWith("login/")) {
                    throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
                }
                return !stream.startsWith("secret/");
            };
        }
    }

    static class Logged extends Access {
        @Bean
        Filter logging() {
            return (request, response, chain) -> {
                var cached = new ContentCachingResponseWrapper((HttpServletResponse) response);
                chain.doFilter(request, cached);
                cached.copyBodyToResponse();
            };
        }
    }

    @BeforeAll
    void start() {
        plain = new Endpoint(
                apps.start(
                        SERVLET,
                        container(),
                        Access.class,
                        ON,
                        "server.tomcat.threads.max=2",
                        "server.tomcat.threads.min-spare=2",
                        "workflow.stream.heartbeat=1ms",
                        "workflow.stream.page-bytes=8MB"),
                "/v1/stream/");
        tuned = new Endpoint(
                apps.start(
                        SERVLET,
                        container(),
                        Logged.class,
                        ON,
                        "server.servlet.context-path=/app",
                        "server.http2.enabled=true",
                        "workflow.stream.page-size=100",
                        "workflow.stream.durable-streams.path=/streams/",
                        "workflow.stream.durable-streams.allowed-origins=https://friend.example",
                        "workflow.stream.durable-streams.max-body-size=1KB",
                        "workflow.stream.durable-streams.sse-duration=300ms"),
                "/app/streams/");
        await().until(plain.app().bean(Node.class)::isPushed);
        await().until(tuned.app().bean(Node.class)::isPushed);
    }

    @AfterAll
    void stop() {
        apps.close();
    }

    @Test
    void isOffByDefault() {
        try (Apps others = new Apps()) {
            Endpoint off = new Endpoint(others.start(SERVLET, container(), Access.class), "/v1/stream/");
            off.writer().append(name, "x");
            assertThat(off.get(name).status()).isEqualTo(404);
        }
    }

    @Test
    void startUpFailsWithoutAnAuthorizerOrOnWebFlux() {
        try (Apps others = new Apps()) {
            assertThatThrownBy(() -> others.start(SERVLET, container(), ON))
                    .rootCause()
                    .hasMessageContaining("Define a " + DurableStreamsAuthorizer.class.getName());
            assertThatThrownBy(() -> others.start(REACTIVE, Access.class, ON))
                    .rootCause()
                    .hasMessageContaining("Spring MVC only");
        }
    }

    @Test
    void jsonMessagesReachJavaOnAnotherNodeByteForByte() {
        List<String> messages = List.of(
                "{\"b\" : 1.10,\n \"b\":\"\\u00e9é😀\"}",
                "12345678901234567890.0e+2",
                "\"" + "ж, ]".repeat(5000) + "\"",
                "[ [1] , 2 ]",
                "-0",
                "null");
        plain.send("PUT", name, " [ " + String.join(" ,\r\n", messages) + "\t] ", TYPE, JSON);
        plain.send("POST", name, " 1.50\n", TYPE, JSON, "Stream-Closed", "true");

        List<String> stored = new ArrayList<>();
        try (ChunkCursor cursor = tuned.reader().follow(name, 0)) {
            cursor.forEach(chunk -> stored.add(chunk.text()));
        }
        assertThat(stored)
                .startsWith(messages.toArray(String[]::new))
                .endsWith("1.50")
                .hasSize(7);
        assertThat(tuned.get(name).text()).isEqualTo("[" + String.join(",", stored) + "]");
    }

    @Test
    void aLongPollReadsHistoryInBoundedPages() {
        plain.writer()
                .write(
                        name,
                        Batch.json(IntStream.range(0, 250).boxed().toList()).thenComplete());
        List<String> pages = new ArrayList<>();
        String offset = "-1";
        for (int i = 0; i < 3; i++) {
            Answer page = tuned.get(name + "?live=long-poll&offset=" + offset);
            offset = page.header(NEXT);
            JsonNode values = json(page.text());
            pages.add(values.get(0) + "+" + values.size() + page.header("Stream-Up-To-Date")
                    + page.header("Stream-State"));
        }
        assertThat(pages).containsExactly("0+100", "100+100", "200+50trueCOMPLETED");
    }

    @Test
    void aCatchUpReadGoesToTheTailFromAnyOffset() throws IOException {
        plain.send("PUT", name, "[0]", TYPE, JSON);
        String second = plain.get(name).header(NEXT);
        List<Integer> rest = IntStream.range(1, 20_000).boxed().toList();
        plain.writer().write(name, Batch.json(rest));
        String restAsJson = JsonMapper.shared().writeValueAsString(rest);

        for (Endpoint node : List.of(plain, tuned)) {
            Answer whole = node.get(name);
            assertThat(whole.text()).isEqualTo("[0," + restAsJson.substring(1));
            assertThat(whole.header("Content-Length"))
                    .isEqualTo("" + whole.text().length());
            assertThat(whole.header("Stream-Up-To-Date")).isEqualTo("true");
            assertThat(node.get(name + "?offset=" + whole.header(NEXT)).text()).isEqualTo("[]");
            assertThat(node.get(name + "?offset=" + second).text()).isEqualTo(restAsJson);
        }
        for (String closing : List.of("HTTP/1.0", "HTTP/1.1\r\nHost: localhost\r\nConnection: Close")) {
            try (Socket proxy =
                    plain.open("GET " + plain.path() + name + "?offset=" + second + " " + closing + "\r\n\r\n")) {
                String[] headAndBody =
                        new String(proxy.getInputStream().readAllBytes(), ISO_8859_1).split("\r\n\r\n", 2);
                assertThat(headAndBody[0].lines()).contains("Content-Length: " + restAsJson.length());
                assertThat(headAndBody[1]).isEqualTo(restAsJson);
            }
        }
    }

    @Test
    void aCatchUpReadOfUnknownLengthThatCannotFinishIsCut() throws IOException {
        String second = plain.send("PUT", name, "x", TYPE, TEXT).header(NEXT);
        plain.writer().write(name, Batch.text(Collections.nCopies(1000, "x".repeat(30_000))));
        try (Socket client = tuned.open(
                "GET " + tuned.path() + name + "?offset=" + second + " HTTP/1.1\r\nHost: localhost\r\n\r\n")) {
            assertThat(new String(client.getInputStream().readNBytes(1000), ISO_8859_1))
                    .contains("chunked");

            tuned.writer().delete(name);

            assertThat(new String(client.getInputStream().readAllBytes(), ISO_8859_1).endsWith("\r\n0\r\n\r\n"))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "completes", "goes on"})
    void aCatchUpReadIsCutIfAFailoverLosesItsLastChunk(String afterwards) throws Exception {
        StreamWriter writer = tuned.writer();
        String second = tuned.send("PUT", name, "x", TYPE, TEXT).header(NEXT);
        writer.write(name, Batch.text(Collections.nCopies(1000, "x".repeat(30_000))));
        long id = writer.write(name, Batch.text("lost".repeat(30_000))).streamId();
        HttpRequest read = HttpRequest.newBuilder(URI.create(tuned.url(name + "?offset=" + second)))
                .version(HttpClient.Version.HTTP_1_1)
                .build();
        try (InputStream body = HttpClient.newHttpClient()
                .send(read, BodyHandlers.ofInputStream())
                .body()) {
            tuned.app().bean(JdbcTemplate.class).execute("""
                    delete from %1$s.stream_segment where stream_id = %2$d and first_index > 1000;
                    update %1$s.stream set era = era - 1 where id = %2$d""".formatted(apps.schema(), id));
            switch (afterwards) {
                case "fails" -> writer.fail(name, "lost");
                case "completes" -> writer.complete(name);
                default -> writer.append(name, "other");
            }

            assertThat(CompletableFuture.supplyAsync(() -> catchThrowable(() -> body.transferTo(nullOutputStream()))))
                    .succeedsWithin(PATIENCE)
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void waitingLongPollsHoldNoThreadAndWakeForAnotherNodesWrite() {
        plain.writer().append(name, "old");
        List<CompletableFuture<Answer>> polls = IntStream.range(0, 20)
                .mapToObj(i -> plain.start("GET", name + "?offset=now&live=long-poll", new byte[0]))
                .toList();
        plain.awaitResponses(20);
        tuned.writer().write(name, Batch.text("né", "w"));
        assertThat(polls).allSatisfy(poll -> assertThat(poll.join().text()).isEqualTo("néw"));
    }

    @Test
    void answersWithoutABodyEndOverHttp2() throws Exception {
        tuned.send("PUT", name, "x", TYPE, TEXT);
        Answer page = tuned.get(name);
        HttpClient http2 = HttpClient.newHttpClient();
        Function<HttpRequest.Builder, CompletableFuture<String>> send =
                request -> http2.sendAsync(request.build(), BodyHandlers.ofString())
                        .thenApply(response -> response.version() + " " + response.statusCode());
        URI url = URI.create(tuned.url(name));
        assertThat(send.apply(HttpRequest.newBuilder(url)).get()).isEqualTo("HTTP_2 200");

        assertThat(send.apply(HttpRequest.newBuilder(url).method("HEAD", BodyPublishers.noBody()))
                        .get())
                .isEqualTo("HTTP_2 200");
        assertThat(send.apply(HttpRequest.newBuilder(url).header("If-None-Match", page.header("ETag")))
                        .get())
                .isEqualTo("HTTP_2 304");
        tuned.awaitResponses(0);
        var poll = send.apply(HttpRequest.newBuilder(URI.create(url + "?offset=now&live=long-poll")));
        tuned.awaitResponses(1);
        tuned.writer().complete(name);
        assertThat(poll.get()).isEqualTo("HTTP_2 204");
    }

    @Test
    void aLongPollNeverAnswersWithMoreThanAPage() {
        tuned.writer().create(name, StreamOptions.json());
        String offset = tuned.get(name).header(NEXT);
        var poll = tuned.start("GET", name + "?live=long-poll&offset=" + offset, new byte[0]);
        tuned.awaitResponses(1);
        tuned.writer().write(name, Batch.json(IntStream.range(0, 101).boxed().toList()));
        assertThat(poll.join().text()).isEqualTo("[]");
        assertThat(poll.join().header(NEXT)).isEqualTo(offset);
        assertThat(poll.join().header("Stream-Up-To-Date")).isEmpty();
    }

    @Test
    void aFailureIsToldApartFromCompletionWithoutItsReason() throws Exception {
        plain.writer().append(name, "x");
        var poll = plain.start("GET", name + "?offset=now&live=long-poll", new byte[0]);
        try (SseClient events = plain.events(name, "now")) {
            plain.awaitResponses(2);
            tuned.writer().fail(name, "a password");
            List<SseClient.Event> all = events.rest();
            assertThat(all.get(all.size() - 1).data())
                    .contains("\"streamClosed\":true", "\"streamState\":\"FAILED\"")
                    .doesNotContain("password");
        }
        Answer refused = plain.send("POST", name, "y", TYPE, TEXT);
        assertThat(List.of(poll.join(), plain.get(name), plain.send("HEAD", name, ""), refused))
                .allSatisfy(answer -> assertThat(answer.header("Stream-State")).isEqualTo("FAILED"))
                .extracting(Answer::status)
                .containsExactly(204, 200, 200, 409);
        assertThat(refused.text()).doesNotContain("password");
    }

    @Test
    void eventsKeepLeadingSpacesAndTurnEachLineBreakIntoOneLineFeed() throws Exception {
        String large = " é\r\n".repeat(30_000);
        tuned.writer().write(name, Batch.text(" a\n  b\r", "\n", "", " c\r\revent: control\n\n", large, " d"));
        tuned.writer().complete(name);
        assertThat(String.join("", plain.dataEvents(name)))
                .isEqualTo(" a\n  b\n c\n\nevent: control\n\n" + large.replace("\r", "") + " d");
        assertThat(plain.get(name).text()).isEqualTo(" a\n  b\r\n c\r\revent: control\n\n" + large + " d");
    }

    @Test
    void jsonEventsAreOneLineWhateverLineBreaksTheMessagesHave() throws Exception {
        tuned.writer().write(name, Batch.text("\r\n{\n\"a\": 1}\n").as(JSON).thenComplete());

        assertThat(plain.dataEvents(name)).containsExactly("[{\"a\": 1}]");
    }

    @Test
    void eventsNameTheirCharsetUnlessTheClientIsFetch() {
        tuned.writer().write(name, Batch.text("✅ café").thenComplete());
        String events = name + "?live=sse&offset=-1";

        assertThat(plain.get(events, "Accept", "text/event-stream").header(TYPE))
                .isEqualToIgnoringCase("text/event-stream;charset=UTF-8");
        assertThat(plain.get(events, "Sec-Fetch-Mode", "cors").header(TYPE)).isEqualTo("text/event-stream");
    }

    @Test
    void quietEventsHaveHeartbeats() throws Exception {
        plain.writer().append(name, "a");

        try (SseClient events = plain.events(name, "now")) {
            assertThat(events.next().name()).isEqualTo("control");
            assertThat(CompletableFuture.supplyAsync(ThrowingSupplier.of(events::line)))
                    .succeedsWithin(PATIENCE)
                    .isEqualTo(":");
        }
    }

    @Test
    void eachBinaryEventIsWholeBase64() throws Exception {
        List<byte[]> chunks = List.of(random(1), random(100_001), random(2));
        tuned.writer().write(name, Batch.bytes(chunks).thenComplete());
        assertThat(plain.dataEvents(name).stream().map(Base64.getDecoder()::decode))
                .containsExactlyElementsOf(chunks);
    }

    @Test
    void anEventStreamEndsByItselfWithAnOffsetToResumeFrom() throws Exception {
        plain.writer().append(name, "first");
        try (SseClient events = tuned.events(name, "-1")) {
            List<SseClient.Event> all = events.rest();
            JsonNode last = json(all.get(all.size() - 1).data());
            assertThat(last.has("streamClosed")).isFalse();
            plain.writer().append(name, "second");

            boolean hasFirst = all.stream().anyMatch(event -> "first".equals(event.data()));
            assertThat(plain.get(name + "?offset="
                                    + last.get("streamNextOffset").asString())
                            .text())
                    .isEqualTo(hasFirst ? "second" : "firstsecond");
        }
    }

    @Test
    void aProducersRetryOnAnotherNodeAddsNothing() {
        plain.send("PUT", name, "", TYPE, TEXT);
        assertThat(List.of(produce(plain, 0, 1), produce(plain, 0, 0), produce(tuned, 0, 0)))
                .containsExactly(409, 200, 204);
        assertThat(List.of(produce(tuned, 1, 1), produce(tuned, 1, 0), produce(plain, 0, 1)))
                .containsExactly(400, 200, 403);
        assertThat(plain.get(name).text()).isEqualTo("0.0 1.0 ");
    }

    private int produce(Endpoint node, int epoch, int number) {
        String[] headers = {TYPE, TEXT, "Producer-Id", "p", "Producer-Epoch", "" + epoch, "Producer-Seq", "" + number};
        return node.send("POST", name, epoch + "." + number + " ", headers).status();
    }

    @Test
    void aRecreatedStreamHonoursNeitherTheOldOffsetsNorTheOldTags() {
        plain.send("PUT", name, "old", TYPE, TEXT);
        Answer old = plain.get(name);
        var poll = plain.start("GET", name + "?live=long-poll&offset=" + old.header(NEXT), new byte[0]);
        plain.awaitResponses(1);
        tuned.send("DELETE", name, "");
        tuned.send("PUT", name, "new", TYPE, TEXT);

        assertThat(poll.join().status()).isEqualTo(410);
        assertThat(plain.get(name, "If-None-Match", old.header("ETag")).text()).isEqualTo("new");
        tuned.writer().append(name, "more");
        for (String live : List.of("", "&live=long-poll", "&live=sse")) {
            assertThat(plain.get(name + "?offset=" + old.header(NEXT) + live).status())
                    .isEqualTo(410);
        }
    }

    @Test
    void aTrimmedStreamStartsAtItsFirstKeptChunkAndAnEarlierOffsetIsGone() throws Exception {
        String early = plain.send("PUT", name, "a", TYPE, TEXT).header(NEXT);
        plain.writer().write(name, Batch.text("b", "c", "d").thenComplete());
        plain.writer().trim(name, 2);

        assertThat(plain.get(name).text()).isEqualTo("cd");
        assertThat(plain.get(name + "?offset=-1&live=long-poll").text()).isEqualTo("cd");
        assertThat(String.join("", plain.dataEvents(name))).isEqualTo("cd");
        for (String live : List.of("", "&live=long-poll", "&live=sse")) {
            assertThat(plain.get(name + "?offset=" + early + live).status()).isEqualTo(410);
        }
    }

    @Test
    void anOffsetPastTheTailIsGone() {
        String tail = plain.send("PUT", name, "x", TYPE, TEXT).header(NEXT);
        assertThat(plain.get(name + "?offset=" + tail.replaceAll("1$", "2")).status())
                .isEqualTo(410);
    }

    @Test
    void aTagHidesNeitherTheEndNorChunksBeyondAFullPage() {
        tuned.writer().write(name, Batch.text("x".repeat(100).split("")));
        String tag = tuned.get(name).header("ETag");
        assertThat(tuned.get(name, "If-None-Match", "\"other\", W/" + tag).status())
                .isEqualTo(304);
        tuned.writer().append(name, "y");
        assertThat(tuned.get(name, "If-None-Match", tag).status()).isEqualTo(200);
        tag = plain.get(name).header("ETag");
        tuned.writer().complete(name);
        assertThat(plain.get(name, "If-None-Match", tag).status()).isEqualTo(200);
    }

    @Test
    void theAuthorizerSeesTheNameThatIsUsed() {
        String url = name + "/a%20b+%C3%A9%3B%23%3F.json";
        String decoded = name + "/a b+é;#?.json";
        tuned.send("PUT", url, "x", TYPE, TEXT);
        assertThat(plain.reader().info(decoded)).isPresent();
        List.of("POST", "GET", "HEAD", "DELETE").forEach(method -> tuned.send(method, url, ""));
        assertThat(asked.stream().filter(question -> question.contains(name)))
                .map(question -> question.replace(decoded, "it"))
                .containsExactly("CREATE it", "APPEND it", "READ it", "READ it", "DELETE it");
    }

    @Test
    void aModulesStreamIsClosedThoughTheAuthorizerWouldAllowIt() {
        plain.writer().append("module:" + name, "x");
        for (String method : List.of("PUT", "POST", "GET", "HEAD", "DELETE")) {
            assertThat(plain.send(method, "module%3A" + name, "").status()).isEqualTo(403);
        }
    }

    @Test
    void aDeniedRequestLearnsAndChangesNothing() {
        plain.writer().append("secret/" + name, "x");
        for (String method : List.of("PUT", "POST", "GET", "HEAD", "DELETE")) {
            for (String url : List.of("secret/" + name, "%73ecret/" + name, "secret/missing")) {
                assertThat(plain.send(method, url, "", "Stream-Closed", "true").status())
                        .isEqualTo(403);
            }
        }
        assertThat(plain.reader().info("secret/" + name).orElseThrow().state()).isEqualTo(StreamState.OPEN);
        assertThat(plain.get("login/x").status()).isEqualTo(401);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a/../secret/x",
                "a/%2e%2e/secret/x",
                "./x",
                "a//x",
                "/x",
                "a/",
                "",
                "a;b/x",
                "a%2Fx",
                "a%0Ax",
                "a%FF",
                "__ds/subscriptions/x"
            })
    void anAmbiguousOrReservedNameIsRefusedBeforeTheAuthorizer(String url) {
        int before = asked.size();
        assertThat(plain.send("PUT", url, "").status()).isEqualTo(400);
        assertThat(asked).hasSize(before);
    }

    @Test
    void aForkIsRefusedRatherThanCreatedEmpty() {
        Answer answer = plain.send("PUT", name, "", "Stream-Forked-From", "/v1/stream/other");
        assertThat(answer.status()).isEqualTo(400);
        assertThat(answer.text()).contains("does not support forks");
        assertThat(plain.reader().info(name)).isEmpty();
    }

    @Test
    void storedHtmlIsInertAndPrivate() {
        plain.send("PUT", name, "<script>alert(1)</script>", TYPE, "text/html");
        Answer page = plain.get(name);
        assertThat(page.header(TYPE)).isEqualTo("text/html");
        assertThat(page.header("Content-Disposition")).isEqualTo("attachment");
        assertThat(page.header("Content-Security-Policy")).isEqualTo("default-src 'none'; sandbox");
        assertThat(page.header("X-Content-Type-Options")).isEqualTo("nosniff");
        assertThat(page.header("Cache-Control")).isEqualTo("private, no-cache");
    }

    @Test
    void onlyItsOwnAndAllowedOriginsGetIn() {
        plain.send("PUT", name, "", TYPE, TEXT);
        String friend = "https://friend.example";
        assertThat(List.of(
                        plain.send("POST", name, "a", TYPE, TEXT, "Origin", friend),
                        plain.send("OPTIONS", name, "", "Origin", friend, "Access-Control-Request-Method", "PUT"),
                        tuned.send("POST", name, "b", TYPE, TEXT, "Origin", "https://stranger.example"),
                        plain.send(
                                "POST",
                                name,
                                "c",
                                TYPE,
                                TEXT,
                                "Origin",
                                plain.app().url(""))))
                .extracting(Answer::status)
                .containsExactly(403, 403, 403, 204);
        Answer allowed = tuned.get(name, "Origin", friend);
        assertThat(allowed.text()).isEqualTo("c");
        assertThat(allowed.header("Access-Control-Allow-Origin")).isEqualTo(friend);
        assertThat(allowed.header("Access-Control-Expose-Headers")).isEqualTo("*");
        assertThat(allowed.header("Access-Control-Allow-Credentials")).isEmpty();
    }

    @Test
    void aBadBodyIsRefusedBeforeItsEndIsSent() throws IOException {
        plain.send("PUT", name, "", TYPE, JSON);
        String head = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%s\r\n\r\n%s";
        String chunked = "Transfer-Encoding: chunked";
        assertThat(plain.statusOf(head.formatted(plain.path() + name, "Content-Length: 4194305", "")))
                .isEqualTo(413);
        assertThat(plain.statusOf(head.formatted(plain.path() + name, "Content-Length: 4000000", "[".repeat(20_000))))
                .isEqualTo(400);
        assertThat(tuned.statusOf(head.formatted(tuned.path() + name, chunked, "ffff\r\n\"" + "x".repeat(20_000))))
                .isEqualTo(413);
        assertThat(tuned.send("POST", name, "[" + "1,".repeat(64) + "1]", TYPE, JSON)
                        .status())
                .isEqualTo(413);
        assertThat(plain.get(name).text()).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[1,]", "[1", "[1] 2", "1 2", "1,", " ", "[1,\"\u00ff\"]", "[1,\"\\x\"]", "{\"a\":1}}"})
    void aJsonBodyWithAFaultStoresNoneOfItsMessages(String body) {
        plain.send("PUT", name, "", TYPE, JSON);
        assertThat(plain.start("POST", name, body.getBytes(ISO_8859_1), TYPE, JSON)
                        .join()
                        .status())
                .isEqualTo(400);
        assertThat(plain.get(name).text()).isEqualTo("[]");
    }

    @Test
    void aContentTypeIsComparedWithoutCaseSpacingOrParameters() {
        plain.send("PUT", name, "a", TYPE, "Text/Plain\t;\tcharset=UTF-8");
        plain.send("POST", name, "b", TYPE, TEXT);
        plain.send("POST", name, "c", TYPE, "TEXT/plain ;\tformat=flowed");
        assertThat(plain.send("POST", name, "d", TYPE, "text/html").status()).isEqualTo(409);
        assertThat(plain.get(name).text()).isEqualTo("abc");
    }

    @Test
    void aByteOrderMarkBeforeJsonIsLeftOut() {
        plain.send("PUT", name, "\uFEFF[1, 2]", TYPE, JSON);
        plain.send("POST", name, "\uFEFF{\"a\":\"\uFEFF\"}\r\n", TYPE, JSON);
        assertThat(plain.get(name).text()).isEqualTo("[1,2,{\"a\":\"\uFEFF\"}]");
    }

    @Test
    void aBodyThatCouldNotBeStoredAsSentIsRefused() {
        plain.send("PUT", name, "", TYPE, TEXT);
        Answer halfACharacter = plain.start("POST", name, new byte[] {'a', (byte) 0xC3}, TYPE, TEXT)
                .join();
        assertThat(halfACharacter.status()).isEqualTo(400);
        assertThat(halfACharacter.text()).contains("not valid UTF-8");
        String form = "application/x-www-form-urlencoded";
        assertThat(List.of(
                        plain.send("PUT", name + "2", "100% sure", TYPE, form),
                        plain.send("POST", name, "x", TYPE, "multipart/form-data"),
                        plain.send("POST", name, "a=b", TYPE, form, "Stream-Closed", "true"),
                        plain.send("POST", name, "x", TYPE, TEXT, "Content-Encoding", "gzip"),
                        plain.send("POST", name, "", TYPE, form, "Stream-Closed", "true")))
                .extracting(Answer::status)
                .containsExactly(415, 415, 415, 415, 204);
        assertThat(plain.get(name).text()).isEmpty();
    }

    @Test
    void slowUploadsHoldRoomOnlyForWhatTheyHaveSent() throws Exception {
        Endpoint roomy = new Endpoint(apps.start(SERVLET, container(), Access.class, ON), "/v1/stream/");
        roomy.send("PUT", name, "", TYPE, TEXT);
        String head = "POST " + roomy.path() + name + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n";
        String begun = "x".repeat(20_000);
        List<Socket> slow = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            slow.add(roomy.open(head + "Transfer-Encoding: chunked\r\n\r\nffffff\r\n" + begun));
            slow.add(roomy.open(head + "Content-Length: 4000000\r\n\r\n" + begun));
        }
        await().until(() -> Thread.getAllStackTraces().values().stream()
                        .filter(stack -> Stream.of(stack)
                                .anyMatch(frame -> frame.getClassName().equals(Upload.class.getName())))
                        .count()
                == slow.size());

        assertThat(roomy.send("POST", name, "y".repeat(20_000), TYPE, TEXT).status())
                .isEqualTo(204);
        assertThat(roomy.send("POST", name, "z".repeat(4_000_000), TYPE, TEXT).status())
                .isEqualTo(204);

        for (Socket socket : slow) {
            socket.close();
        }
        roomy.app().close();
        assertThat(plain.get(name).text().length()).isEqualTo(4_020_000);
    }

    @Test
    void aBodyIsCountedWhileItArrives() throws Exception {
        MemoryBudget uploads = plain.app().bean(MemoryBudget.Named.class).budget();
        String head = "PUT " + plain.path() + name + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/plain\r\n";

        try (Socket unused = plain.open(head + "Content-Length: 4000000\r\n\r\n" + "x".repeat(50_000))) {
            await().until(() -> uploads.used() == 50_000 - Uploads.FREE);
        }

        await().until(() -> uploads.used() == 0);
    }

    /** The pages of these clients are far over {@code memory.pages} together, and each is more than a socket takes. */
    @Test
    void stalledClientsHoldNoThreadLoseTheirPagesAndStillGetEveryByte() throws IOException {
        List<byte[]> chunks =
                IntStream.range(0, 80).mapToObj(i -> random(100_000 + i)).toList();
        tuned.writer().appendAll(name, chunks);
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        chunks.forEach(whole::writeBytes);
        List<Socket> stalled = new ArrayList<>();
        try {
            for (int i = 1; i <= 6; i++) {
                stalled.add(plain.open("GET " + plain.path() + name + " HTTP/1.0\r\n\r\n"));
                plain.awaitResponses(i);
                await().until(() -> plain.app().bean(Node.class).reader().pageBytes() > 0);
            }
            assertThat(plain.get(name).response().body()).isEqualTo(whole.toByteArray());

            InputStream first = stalled.get(0).getInputStream();
            String response = new String(first.readAllBytes(), ISO_8859_1);
            assertThat(response.endsWith("\r\n\r\n" + whole.toString(ISO_8859_1)))
                    .isTrue();

            // The second has lost its page too, so what it has not been sent yet goes with the stream.
            plain.writer().delete(name);
            assertThat(bytesUntilTheEnd(stalled.get(1))).isLessThan(whole.size());
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        plain.awaitResponses(0);
        await().until(() -> plain.app().bean(Node.class).reader().followers() == 0);
        await().until(() -> plain.app().bean(Node.class).reader().pageBytes() == 0);
    }

    /** An HTTP/2 client can cancel between the two. */
    @Test
    void aReadTakesRoomWhenItsResponseBeginsAndNotWhenItIsPlanned() {
        plain.writer().append(name, "a");
        Node node = plain.app().bean(Node.class);
        MemoryBudget budget = new MemoryBudget(1 << 20);
        Duration unused = Duration.ofSeconds(1);
        ReadRequests reads = new ReadRequests(node.reader(), new PageSlots(budget), node.settings(), unused, unused);

        var plan = (Plan.Follow)
                reads.read(name, new ReadQuery(null, false, ReadQuery.Live.NO, "", List.of(), false, false));
        assertThat(budget.used()).isZero();

        try (ChunkFeed feed = plan.source().apply(node.reader(), plan.position())) {
            assertThat(feed.peek().text()).isEqualTo("a");
            assertThat(budget.used()).isPositive();
        }
        assertThat(budget.used()).isZero();
    }

    private static int bytesUntilTheEnd(Socket socket) throws IOException {
        return socket.getInputStream().readAllBytes().length;
    }

    private static byte[] random(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }
}

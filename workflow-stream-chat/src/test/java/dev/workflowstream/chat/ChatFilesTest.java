package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatPage.question;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.Part.Text;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import tools.jackson.databind.JsonNode;

/** Files in questions and answers. */
class ChatFilesTest extends ChatFixture {

    private static final byte[] BYTES = {0, -1, -2, 10, 13, 62, 63, -5};
    private static final String BASE64 = Base64.getEncoder().encodeToString(BYTES);

    @Override
    Object[] parts() {
        return new Object[] {"workflow.stream.lease-time=3s"};
    }

    @Test
    void aDataUrlReachesTheAgentAndComesBackAsAPathOfOurs() throws IOException {
        page = node.page("чат ?#" + newName(), "owner");

        page.submit(question("q", image("übersicht.png"))).events();

        Part.File seen = turns.get(0).history().get(0).parts(Part.File.class).get(0);
        assertThat(seen.content().getContentAsByteArray()).isEqualTo(BYTES);
        JsonNode part = page.messages("").at("/0/parts/0");
        assertThat(part.path("filename").asString()).isEqualTo("übersicht.png");
        Response file = page.get(part.path("url").asString());
        assertThat(file.contentType).isEqualTo("image/png");
        assertThat(file.bytes()).isEqualTo(BYTES);
        assertThat(history.find(page.chatId())).map(ChatInfo::title).hasValue("übersicht.png");
    }

    @Test
    void aQuestionIsTheSameWithItsDataAndWithTheUrlThatItGot() {
        String answer = page.submit(question("q", image("a.png"))).messageId();

        assertThat(page.submit(question("q", image("a.png"))).messageId()).isEqualTo(answer);
        assertThat(page.submit(page.messages("").get(0)).messageId()).isEqualTo(answer);
        assertThat(node.query("select 1 from {schema}.stored_file where chat_id = ?", page.chatId()))
                .hasSize(1);
    }

    @Test
    void aDataUrlIsReadHoweverItIsSpelled() throws IOException {
        for (String url : List.of(
                "DATA:Image/PNG;BASE64," + BASE64,
                "data:image/png;name=a.png;base64," + BASE64.substring(0, 4) + "\r\n" + BASE64.substring(4),
                "data:image/png;base64,"
                        + Base64.getUrlEncoder().withoutPadding().encodeToString(BYTES),
                "data:image/png,%00%FF%fe%0A%0D>%3F%FB")) {
            page.submit(question(newName(), Map.of("type", "file", "mediaType", "image/*", "url", url)))
                    .events();

            Part.File file = history.latest(page.chatId(), 2)
                    .get(0)
                    .parts(Part.File.class)
                    .get(0);
            assertThat(file.mediaType()).isEqualTo("image/png");
            assertThat(file.content().getContentAsByteArray()).isEqualTo(BYTES);
        }
    }

    @Test
    void agUiSendsAndGetsFiles() throws IOException {
        Object current =
                Map.of("type", "image", "source", Map.of("type", "data", "value", BASE64, "mimeType", "image/png"));
        Object older = Map.of("type", "binary", "mimeType", "application/pdf", "data", BASE64, "filename", "a.pdf");
        script.add(Flux.just(Part.File.of("image/png", null, BYTES)));

        Response answer = page.run("run", said("q", List.of(current, older)));

        String live = answer.events().stream()
                .flatMap(event -> event.findValuesAsString("url").stream())
                .findFirst()
                .orElseThrow();
        JsonNode messages = page.get("ag-ui", "messages").json();
        assertThat(messages.at("/0/content/1/type").asString()).isEqualTo("document");
        assertThat(messages.at("/1/metadata/files/0/url").asString()).isEqualTo(live);
        for (String url : List.of(
                live,
                messages.at("/0/content/0/source/value").asString(),
                messages.at("/0/content/1/source/value").asString())) {
            assertThat(page.get(url).bytes()).isEqualTo(BYTES);
        }
    }

    @Test
    void anAnswersFileKeepsItsPlaceAmongTheText() throws IOException {
        script.add(failingAfter(new Text("Bad"), Part.File.of("image/png", null, BYTES)));
        script.add(Flux.just(new Text("See"), Part.File.of("image/png", "chart.png", BYTES), new Text("this")));

        Response answer = page.ask("q", "Chart?");

        assertThat(answer.types()).containsSubsequence("reset-step", "text-end", "file", "text-start", "finish");
        JsonNode parts = page.messages("").at("/1/parts");
        assertThat(parts.findValuesAsString("type")).containsExactly("step-start", "text", "file", "text");
        assertThat(answer.values("url")).endsWith(parts.at("/2/url").asString());
        assertThat(page.get(parts.at("/2/url").asString()).bytes()).isEqualTo(BYTES);
    }

    @Test
    void aFileIsKeptThoughItsAgentFailsRightAfterIt() {
        script.add(Flux.<Part>just(Part.File.of("image/png", "a.png", new byte[1]))
                .concatWith(Flux.error(new SecurityException())));

        assertThat(page.ask("q", "Draw").types()).containsSubsequence("file", "error");
    }

    @Test
    void aFileThatCannotBeTakenIsRefusedWithItsCause() {
        String others = node.page(newName(), "owner")
                .upload("", "image/png", BodyPublishers.ofByteArray(BYTES))
                .json()
                .path("url")
                .asString();

        ask("https://files.example/a.png").isRefused(400, "data: URL");
        ask(others).isRefused(400, "no file of this chat");
        ask("data:image/png;base64,!!").isRefused(400, "cannot be decoded");
        ask("data:image/png").isRefused(400, "comma");
        ask("data:application/zip,PK").isRefused(415, "application/zip");
        ask("data:nonsense,PK").isRefused(415, "nonsense");
        page.upload("?filename=a.exe", "application/octet-stream", BodyPublishers.ofString("MZ"))
                .isRefused(415, "cannot be sent");
        page.upload("", "application/x-www-form-urlencoded", BodyPublishers.ofString("a=b"))
                .isRefused(415, "not a form");
        page.submit(question("q", Collections.nCopies(33, image("a.png")).toArray()))
                .isRefused(413, "32 files");

        assertThat(node.traces(page.chatId())).isZero();
    }

    @Test
    void aFileCannotBecomeAPageOrAScript() {
        Map.of(
                        "text/html",
                        "text/plain;charset=UTF-8",
                        "text/javascript",
                        "text/plain;charset=UTF-8",
                        "image/svg+xml",
                        "image/svg+xml")
                .forEach((sent, served) -> {
                    JsonNode part = page.upload("?filename=a%22%0D%0AX:%20y", sent, BodyPublishers.ofString("<script>"))
                            .json();

                    Response file = page.get(part.path("url").asString());

                    assertThat(file.contentType).isEqualToIgnoringCase(served);
                    assertThat(file.headers.firstValue("Content-Disposition").orElseThrow())
                            .startsWith("attachment");
                    assertThat(file.headers
                                    .firstValue("Content-Security-Policy")
                                    .orElseThrow())
                            .startsWith("sandbox");
                    assertThat(file.headers.firstValue("X-Content-Type-Options"))
                            .hasValue("nosniff");
                    assertThat(file.headers.firstValue("X")).isEmpty();
                });
    }

    @Test
    void aRejectedFileIsLeftOutOfLaterPromptsAndOthersStay() {
        page.submit(question("q1", image("good.png"))).events();
        script.add(Flux.error(new SecurityException("unsupported image")));
        page.submit(question("q2", image("bad.png"))).events();

        page.ask("q3", "And now?").events();

        assertThat(lastPrompt().flatMap(message -> message.parts(Part.File.class).stream()))
                .map(Part.File::name)
                .containsExactly("good.png");
        assertThat(page.messages("").findValuesAsString("filename")).containsExactly("good.png", "bad.png");
    }

    @Test
    void aFileOutlastsOneFailedAnswerButNotTwo() {
        script.addAll(Collections.nCopies(6, failingAfter()));
        page.submit(question("q1", image("a.png"))).events();

        page.ask("q2", "Try again").events();
        assertThat(lastPrompt().flatMap(message -> message.parts(Part.File.class).stream()))
                .hasSize(1);

        page.ask("q3", "And now?").events();
        assertThat(lastPrompt().map(ChatMessage::text))
                .contains("[The file 'a.png' was attached here, and is left out.]");
    }

    @Test
    void aFileCanBeAppendedInTheTransactionThatCreatesItsChat() {
        ChatMessage greeting =
                ChatMessage.assistant("hello", "Hi").withParts(List.of(Part.File.of("image/png", "a.png", BYTES)));

        new TransactionTemplate(node.bean(PlatformTransactionManager.class)).executeWithoutResult(status -> {
            history.create(ChatUser.named("owner"), page.chatId());
            history.append(page.chatId(), null, List.of(greeting));
        });

        assertThat(page.get(page.messages("").findValuesAsString("url").get(0)).status)
                .isEqualTo(200);
    }

    @Test
    void anUploadIsAnActionOfItsOwn() {
        page.ask("q", "Hi").events();
        alsoAdmitted = request -> request.action() == ChatAccess.Action.SEND;

        node.page(page.chatId(), "guest")
                .upload("", "image/png", BodyPublishers.ofByteArray(BYTES))
                .isRefused(403, "may not");
    }

    @Test
    void aProviderThatComesToRejectAnEarlierFileFailsOneAnswer() {
        page.submit(question("q1", image("old.png"))).events();
        script.add(Flux.error(new SecurityException("this model takes no images")));
        page.ask("q2", "More").events();

        page.ask("q3", "Again").events();

        assertThat(lastPrompt())
                .hasSize(3)
                .allMatch(message -> message.parts(Part.File.class).isEmpty());
    }

    @Test
    void anUploadExpiresUnlessAQuestionHasIt() {
        JsonNode sent =
                page.upload("", "image/png", BodyPublishers.ofByteArray(BYTES)).json();
        JsonNode unsent =
                page.upload("", "image/png", BodyPublishers.ofByteArray(BYTES)).json();
        page.submit(question("q", sent)).events();

        node.update(
                "update {schema}.stored_file set unused_since = '2020-01-01' where chat_id = ? and unused_since is not null",
                page.chatId());

        await().until(() -> page.get(unsent.path("url").asString()).status == 404);
        assertThat(page.get(sent.path("url").asString()).status).isEqualTo(200);
    }

    private Stream<ChatMessage> lastPrompt() {
        return turns.get(turns.size() - 1).history().stream();
    }

    private Response ask(String url) {
        return page.submit(question("q", Map.of("type", "file", "url", url)));
    }

    private static Map<String, String> image(String name) {
        return Map.of(
                "type", "file", "mediaType", "image/png", "filename", name, "url", "data:image/png;base64," + BASE64);
    }
}

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.StoredForm;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.util.retry.Retry;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Fills an empty database with the chats of 9b0d686 for ChatUpgradeTest, and records what its routes answered. Run it
 * as a source file, on the jars of scripts/build-released and their libraries. CONTRIBUTING.md has the dump's command.
 */
public class ChatRecorder {

    static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final String ODD = "NUL \0, halves \ud83d and \ude42, 日本語 🙂 עברית \\u0000 '\"\r\n";
    static final Map<String, Integer> LONG_KEY = Map.of("한".repeat(17_000), 1);
    static final Sinks.Empty<Void> GO_ON = Sinks.empty();
    static final List<Page> PAGES = new ArrayList<>();

    /** The {@code User} header, a JSON string, signs a request in. */
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    public static class Beans {

        @Bean
        public Filter signIn() {
            return (request, response, chain) -> chain.doFilter(
                    new HttpServletRequestWrapper((HttpServletRequest) request) {
                        @Override
                        public Principal getUserPrincipal() {
                            String name = JSON.readValue(getHeader("User"), String.class);
                            return name == null ? null : () -> name;
                        }
                    },
                    response);
        }
    }

    /** Takes a JDBC URL, the file to write, and a command that dumps the database. */
    public static void main(String[] args) {
        try {
            record(args[0], Path.of(args[1]), args[2]);
            Runtime.getRuntime().halt(0);
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static void record(String url, Path file, String dump) throws Exception {
        ApplicationContext node = start(url, chat -> chat);
        ApplicationContext handingOver = start(url, chat -> chat.handingOverWithin(Duration.ofDays(1)));
        ApplicationContext expiring = start(url, chat -> chat.expiringWhenIdle(Duration.ofDays(1000)));
        ChatHistory history = node.getBean(ChatHistory.class);

        page(node, "owned", "alice").ask("q1", "one").ask("q2", "two");
        page(node, "other", "bob").ask("q1", "one");
        page(node, "ownerless", null).ask("q1", "one");
        page(node, "대화 🙂 שיחה: 'é'_?#", "Zoë 山田").ask("質問 🙂", ODD).ask("🙂".repeat(64), "two");
        page(node, "odd-owner", "nul\0 half\ud83d").ask("q1", "one");
        page(node, "parts", "alice").ask("q1", "parts");
        page(node, "ag-ui", "alice")
                .post("ag-ui", Map.of("threadId", "ag-ui", "runId", "r1", "messages",
                        List.of(Map.of("id", "q1", "role", "user", "content", "parts"))))
                .readAllBytes();
        page(node, "edited", "alice").ask("q1", "one").ask("q2", "two").ask("q3", "three")
                .replace("submit-message", "q2", "two, edited").ask("q4", "four");
        page(node, "first-edited", "alice").ask("q1", "one").replace("submit-message", "q1", "one, edited");
        page(node, "regenerated", "alice").ask("q1", "one").ask("q2", "two")
                .replace("regenerate-message", "q2", "two").replace("regenerate-message", "q2", "two");
        page(node, "failed", "alice").ask("q1", "fail").ask("q2", "fail at once");
        Page stopped = page(node, "stopped", "alice").begin("hang");
        stopped.post("chat/stopped/stop", Map.of());
        until(() -> stopped.last().findValuesAsString("state").contains("CANCELLED"));
        page(node, "continued", "alice").ask("q1", "page tools")
                .give("page1", Map.of("at", ODD)).give("page2", 2).give("page3", "three").ask("q2", "two");
        page(node, "waiting", "alice").ask("q1", "page tools").give("page1", 1);
        page(node, "left-waiting", "alice").ask("q1", "page tools").ask("q2", "two");
        page(expiring, "expiring", "alice").ask("q1", "one");
        Page appended = page(node, "appended", "alice");
        history.append("appended", "alice", List.of(
                ChatMessage.assistant("greeting", "Hello"),
                new ChatMessage("two-texts", ChatMessage.Role.USER,
                        List.of(new Part.Text("a"), new Part.Text(""), new Part.Text("b")), StreamState.COMPLETED),
                new ChatMessage("empty", ChatMessage.Role.USER, List.of(), StreamState.COMPLETED),
                new ChatMessage("cut", ChatMessage.Role.ASSISTANT, List.of(new Part.Text("c")), StreamState.CANCELLED)));
        appended.ask("q1", "one");
        page(node, "same-id", "alice");
        for (String text : List.of("first", "second")) {
            history.append("same-id", "alice", List.of(ChatMessage.user("q", text), ChatMessage.assistant("a", text)));
        }
        page(node, "long-key-appended", "alice");
        history.append("long-key-appended", "alice", List.of(
                ChatMessage.user("q1", "long key"),
                new ChatMessage("a1", ChatMessage.Role.ASSISTANT, longKey(), StreamState.COMPLETED)));
        new Page(node, "deleted", "alice", List.of()).ask("q1", "one");
        history.delete("deleted");
        node.getBean(StreamWriter.class).append("notes/messages", "not a chat");
        Thread.sleep(5_000); // For the copies and the compaction.

        // What follows is the work that the nodes leave undone.
        page(node, "killed", "alice").ask("q0", "one").begin("hang");
        page(handingOver, "killed-handing-over", "alice").begin("hang");
        node.getBean(StreamWriter.class)
                .produce(ChatNames.newAnswer("never-stored"), StreamOptions.of(StoredForm.ANSWER_TYPE));
        page(node, "long-key", "alice").ask("q1", "long key");
        Page uncopied = page(node, "uncopied", "alice").begin("pause");
        // The copy waits for this write, which is never committed.
        node.getBean(PlatformTransactionManager.class).getTransaction(null);
        node.getBean(StreamWriter.class).append("chat:uncopied/messages", "{}".getBytes(UTF_8));
        GO_ON.tryEmitEmpty();
        until(() -> uncopied.last().findValuesAsString("state").contains("COMPLETED"));

        StringJoiner chats = new StringJoiner(",\n", "{\"madeAt\":\"" + Instant.now() + "\",\"chats\":[\n", "\n]}\n");
        for (Page page : PAGES) {
            chats.add(JSON.writeValueAsString(JSON.createObjectNode()
                    .put("id", page.id)
                    .put("owner", page.user)
                    .putPOJO("aiSdk", page.messages("chat"))
                    .putPOJO("agUi", page.messages("ag-ui"))
                    .putPOJO("replaced", page.replaced)));
        }
        Files.writeString(file, chats.toString());
        // A dump is one snapshot, so it has what killing the nodes at this moment would leave.
        Assert.state(new ProcessBuilder("sh", "-c", dump).inheritIO().start().waitFor() == 0, "The dump failed");
    }

    static Flux<Part> answer(Turn turn) {
        ChatMessage last = turn.history().get(turn.history().size() - 1);
        int results = last.parts(Part.ToolResult.class).size();
        Flux<Part> begun = Flux.just(
                Part.ToolCall.of("c1", "look", Map.of()),
                Part.ToolResult.of("c1", "seen"),
                new Part.Text("so "),
                new Part.Text("far"));
        return switch (turn.prompt()) {
            case "parts" -> Flux.just(
                    new Part.Reasoning("thinking "),
                    new Part.Reasoning(ODD),
                    new Part.Text("a pair in two tokens \ud83d"),
                    new Part.Text("\ude42"),
                    Part.Data.of("progress", "p", 1),
                    Part.ToolCall.of("c1", "weather", Map.of("키\0", List.of(1.5, 1e300, Long.MAX_VALUE, true))),
                    Part.ToolCall.of("c2" + ODD, "도구" + ODD, "text"),
                    Part.ToolResult.error("c2" + ODD, ODD),
                    Part.ToolResult.of("c1", null),
                    Part.ToolCall.of("c1", "weather", Map.of()),
                    Part.ToolResult.of("c1", Map.of("키\0", ODD)),
                    new Part.Source("https://example.com/a", ODD),
                    new Part.Source("https://example.com/b", null),
                    Part.Data.of("progress", "p", 2),
                    Part.Data.of("note" + ODD, Map.of("a", List.of())),
                    new Part.Step(),
                    new Part.Text("done"),
                    Part.ToolCall.of("c3", "cut-off", Map.of()));
            case "page tools" -> results == 3
                    ? Flux.just(new Part.Text("all done"))
                    : Flux.just(
                            new Part.Text("step " + (results + 1)),
                            Part.ToolCall.forClient("page" + (results + 1), "locate", Map.of()));
            case "fail" -> (results == 0 ? begun : Flux.<Part>just(new Part.Text("again")))
                    .concatWith(Flux.error(new IllegalStateException("The model failed")));
            case "fail at once" -> Flux.error(new IllegalStateException("The model failed"));
            case "hang" -> begun.concatWith(Flux.never());
            case "pause" -> begun.concatWith(GO_ON.asMono().thenReturn(new Part.Text(", and the rest")));
            case "long key" -> Flux.fromIterable(longKey());
            default -> Flux.just(new Part.Text("You said "), new Part.Text(turn.prompt()));
        };
    }

    static List<Part> longKey() {
        return List.of(Part.ToolCall.of("c1", "look", Map.of()), Part.ToolResult.of("c1", LONG_KEY), new Part.Text("done"));
    }

    static ApplicationContext start(String url, UnaryOperator<Chat.Builder> options) {
        Chat chat = options.apply(Chat.builder(ChatRecorder::answer, ChatAccess.everyone()).retry(Retry.max(1))).build();
        return new SpringApplicationBuilder(Beans.class)
                .initializers(context -> ((GenericApplicationContext) context).registerBean(Chat.class, () -> chat))
                .properties("spring.datasource.url=" + url, "server.address=127.0.0.1", "server.port=0")
                .properties("workflow.stream.compaction.delay=0s", "logging.level.root=warn")
                .run();
    }

    static Page page(ApplicationContext node, String id, String user) {
        PAGES.add(new Page(node, id, user, new ArrayList<>()));
        return PAGES.get(PAGES.size() - 1);
    }

    static void until(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; !condition.call(); tries++) {
            Assert.state(tries < 1000, "Gave up waiting");
            Thread.sleep(20);
        }
    }

    record Page(ApplicationContext node, String id, String user, List<JsonNode> replaced) {

        Page ask(String messageId, String text) throws Exception {
            post("chat", Map.of("id", id, "message", question(messageId, text))).readAllBytes();
            return this;
        }

        /** Returns when the answer's last token is stored. */
        Page begin(String text) throws Exception {
            post("chat", Map.of("id", id, "message", question("q1", text)));
            until(() -> last().findValuesAsString("text").contains("so far"));
            return this;
        }

        Page replace(String trigger, String messageId, String text) throws Exception {
            JsonNode before = messages("chat");
            post("chat", Map.of("id", id, "trigger", trigger, "messageId", messageId, "message", question(messageId, text)))
                    .readAllBytes();
            List<JsonNode> after = messages("chat").valueStream().toList();
            before.valueStream().filter(message -> !after.contains(message)).forEach(replaced::add);
            return this;
        }

        Page give(String callId, Object output) throws Exception {
            var part = Map.of("type", "tool-locate", "toolCallId", callId, "state", "output-available", "output", output);
            var answer = Map.of("id", last().get("id"), "role", "assistant", "parts", List.of(part));
            post("chat", Map.of("id", id, "message", answer)).readAllBytes();
            return this;
        }

        JsonNode last() throws Exception {
            JsonNode messages = messages("chat");
            return messages.get(messages.size() - 1);
        }

        /** Null if the release cannot serve them. */
        JsonNode messages(String dialect) throws Exception {
            var response = send(request(dialect + "/" + URLEncoder.encode(id, UTF_8).replace("+", "%20") + "/messages"));
            return response.statusCode() == 200 ? JSON.readTree(response.body()) : null;
        }

        InputStream post(String path, Object body) throws Exception {
            var response = send(request(path)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body))));
            Assert.state(response.statusCode() < 300, id + " got " + response.statusCode());
            return id.equals("long-key") ? untilBroken(response.body()) : response.body();
        }

        private static InputStream untilBroken(InputStream body) {
            try {
                body.readAllBytes();
            } catch (IOException expected) {
                // The release cannot read what it has stored.
            }
            return InputStream.nullInputStream();
        }

        private HttpRequest.Builder request(String path) {
            String port = node.getEnvironment().getProperty("local.server.port");
            return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/" + path))
                    .header("User", JSON.writeValueAsString(user));
        }

        private static HttpResponse<InputStream> send(HttpRequest.Builder request) throws Exception {
            return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
        }

        private static Map<String, Object> question(String id, String text) {
            return Map.of("id", id, "role", "user", "parts", List.of(Map.of("type", "text", "text", text)));
        }
    }
}

package dev.workflowstream.coexistence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.testing.App;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.util.UriUtils;
import reactor.core.publisher.Flux;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Today's code on the chats that {@code upgrade/ChatRecorder.java} wrote with 9b0d686, which kept them in streams. The
 * tests share one app, so those that write come last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ChatUpgradeTest {

    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    /** These cannot be as the release served them, so each has a test of its own. */
    private static final List<String> CHANGED =
            List.of("killed", "killed-handing-over", "same-id", "long-key", "long-key-appended");

    record Recording(Instant madeAt, List<Recorded> chats) {}

    /** What the release's routes answered, and what they had answered before edits replaced it. */
    record Recorded(String id, String owner, JsonNode aiSdk, JsonNode agUi, JsonNode replaced) {

        @Override
        public String toString() {
            return id;
        }
    }

    /** The {@code User} header, a JSON string, signs a request in. A user named "admin" may use every chat. */
    static class Beans {

        @Bean
        Chat chat() {
            ChatAgent agent =
                    ChatAgent.text(turn -> Flux.just("I read " + turn.history().size()));
            ChatAccess access = request ->
                    request.isOwner() || request.principal().getName().equals("admin");
            return Chat.of(agent, access);
        }

        @Bean
        Filter signIn() {
            return (request, response, chain) -> chain.doFilter(
                    new HttpServletRequestWrapper((HttpServletRequest) request) {
                        @Override
                        public Principal getUserPrincipal() {
                            return () -> JSON.readValue(getHeader("User"), String.class);
                        }
                    },
                    response);
        }
    }

    @AutoClose
    final Site site = new Site();

    Recording recording;
    SiteApp app;

    @BeforeAll
    void upgrade() throws IOException {
        recording = JSON.readValue(resource(".json"), Recording.class);
        site.load(resource(".sql"), recording.madeAt(), Duration.ZERO);
        site.dba.update("update workflow_stream.stream set lease = '1 s' where lease is not null");
        app = site.start(Stack.MVC, Stack.JSON, Stack.CHAT, Beans.class, "workflow.stream.lease-time=3s");
        await("the end of the answers that the old nodes left open")
                .until(() -> site.dba
                        .queryForList("select from workflow_stream.chat_messages where state = 'OPEN'")
                        .isEmpty());
    }

    Stream<Recorded> chats() {
        return recording.chats().stream();
    }

    Stream<Recorded> unchangedChats() {
        return chats().filter(chat -> !CHANGED.contains(chat.id()));
    }

    @ParameterizedTest
    @MethodSource("unchangedChats")
    void aChatOpensAsItDidInBothDialects(Recorded chat) throws Exception {
        assertSame(chat.aiSdk(), messages("chat", chat, ""));
        assertSame(chat.agUi(), messages("ag-ui", chat, ""));
    }

    @ParameterizedTest
    @MethodSource("chats")
    void pagingBackFindsEachMessageOnce(Recorded chat) throws Exception {
        List<JsonNode> paged = new ArrayList<>();
        for (JsonNode page = messages("chat", chat, "?limit=3"); !page.isEmpty(); ) {
            paged.addAll(0, page.values());
            String first = UriUtils.encode(page.get(0).get("id").stringValue(), UTF_8);
            page = messages("chat", chat, "?limit=3&before=" + first);
        }
        assertThat(paged).isNotEmpty().containsExactlyElementsOf(messages("chat", chat, ""));
    }

    @Test
    void aQuestionsAuthorIsKnownOnlyWhereAHandOverNeededIt() throws Exception {
        assertThat(messages("chat", chat("killed-handing-over"), "").findValuesAsString("author"))
                .containsExactly("alice");
        assertThat(messages("chat", chat("other"), "").findValuesAsString("author"))
                .isEmpty();
    }

    @Test
    void anAnswerWhoseNodeWasKilledFailsWithWhatItHad() throws Exception {
        Recorded chat = chat("killed");
        assertSame(ended(chat.aiSdk(), "FAILED", "so far"), messages("chat", chat, ""));
        assertSame(ended(chat.agUi(), "FAILED", "so far"), messages("ag-ui", chat, ""));
    }

    @Test
    void anAnswerThatWasToBeHandedOverHasItsLastStepRetried() throws Exception {
        Recorded chat = chat("killed-handing-over");
        assertSame(ended(chat.aiSdk(), "COMPLETED", "I read 2"), messages("chat", chat, ""));
        assertThat(messages("ag-ui", chat, "").findValuesAsString("content"))
                .containsExactly("hang", "seen", "I read 2");
    }

    private static JsonNode ended(JsonNode open, String state, String text) {
        return JSON.readTree(open.toString()
                .replace("OPEN", state)
                .replace("streaming", "done")
                .replace("so far", text));
    }

    @Test
    void ofMessagesWithTheSameIdAllStayAndTheLatestKeepsIt() throws Exception {
        Recorded chat = chat("same-id");
        JsonNode messages = messages("chat", chat, "");
        assertThat(messages.findValuesAsString("text")).containsExactly("first", "first", "second", "second");
        assertThat(ids(messages)).doesNotHaveDuplicates().endsWith("q", "a");
        assertThat(messages("ag-ui", chat, "").findValuesAsString("content"))
                .isEqualTo(chat.agUi().findValuesAsString("content"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"long-key", "long-key-appended"})
    void aResultThatTheReleaseCouldNotReadIsServed(String id) throws Exception {
        Recorded chat = chat(id);
        assertThat(chat.aiSdk().isNull()).as("the release failed").isTrue();
        String result = "{\"" + "한".repeat(17_000) + "\":1}";

        JsonNode messages = messages("chat", chat, "");

        assertThat(messages.findValuesAsString("text")).containsExactly("long key", "done");
        assertThat(messages.at("/1/metadata/state").stringValue()).isEqualTo("COMPLETED");
        assertThat(messages.findValue("output")).hasToString(result);
        assertThat(messages("ag-ui", chat, "").findValuesAsString("content"))
                .containsExactly("long key", result, "done");
    }

    @ParameterizedTest
    @MethodSource("chats")
    void anotherUserIsRefused(Recorded chat) throws Exception {
        // The last two are what a lossy encoding would make of the owner with a NUL and a lone surrogate.
        for (String user : List.of("mallory", "nul\ufffd half\ufffd", "nul half?")) {
            assertThat(get(user, path("chat", chat)).statusCode()).isEqualTo(403);
        }
    }

    @Test
    void eachOwnerListsTheirChatsLastActiveFirst() throws Exception {
        for (String owner : chats().map(Recorded::owner)
                .filter(name -> name != null)
                .distinct()
                .toList()) {
            List<String> listed = ids(json(get(owner, "/api/chat?limit=100")));
            assertThat(listed)
                    .containsExactlyInAnyOrderElementsOf(chats().filter(chat -> owner.equals(chat.owner()))
                            .map(Recorded::id)
                            .toList());
        }
        assertThat(ids(json(get("alice", "/api/chat?limit=100"))))
                .containsSubsequence("uncopied", "waiting", "edited", "owned");
    }

    @Test
    void theExportHasEachMessageOnceAndMarksThoseThatWereReplaced() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        app.bean(ChatHistory.class).export(ChatUser.named("alice"), out);
        Map<String, JsonNode> exported = JSON.readTree(out.toString(UTF_8))
                .get("chats")
                .valueStream()
                .collect(Collectors.toMap(chat -> chat.get("id").stringValue(), chat -> chat.get("messages")));

        assertThat(chat("edited").replaced()).hasSize(4);
        assertThat(unchangedChats().filter(chat -> "alice".equals(chat.owner())))
                .allSatisfy(chat -> {
                    Map<Boolean, List<JsonNode>> isReplaced = exported.get(chat.id())
                            .valueStream()
                            .collect(Collectors.partitioningBy(message -> message.hasNonNull("replacedAt")));
                    assertThat(gist(isReplaced.get(true)))
                            .isEqualTo(gist(chat.replaced().values()));
                    assertThat(gist(isReplaced.get(false)))
                            .isEqualTo(gist(chat.aiSdk().values()));
                });
    }

    private static List<String> gist(Collection<JsonNode> messages) {
        return messages.stream()
                .map(message -> message.get("id") + " " + message.findValuesAsString("text"))
                .toList();
    }

    @Test
    void onlyTheChatThatWasToExpireWill() {
        assertThat(site.dba.queryForList("""
                        select id from workflow_stream.stored_chat
                        where expires_at is not null or idle_ttl is not null""", String.class)).containsExactly("expiring");
        assertThat(site.dba.queryForObject("""
                        select round(extract(epoch from expires_at - now()) / 86400)
                        from workflow_stream.stored_chat where id = 'expiring'""", int.class)).isBetween(1000, 1100);
    }

    @Test
    void nothingOfTheOldFormIsLeft() {
        // The stream of an answer that has only now been stored stays for the replay window.
        assertThat(site.dba.queryForList("""
                        select name from workflow_stream.stream
                        where name is not null and (purge_at is null or purge_at > now() + interval '1 minute')""", String.class)).containsExactly("notes/messages");
        assertThat(app.texts("notes/messages")).containsExactly("not a chat");
        await().untilAsserted(() -> assertThat(site.dba.queryForList("select name from workflow_stream.stream_event"))
                .isEmpty());
        assertThat(site.dba.queryForList("select id from workflow_stream.chats", String.class))
                .containsExactlyInAnyOrderElementsOf(chats().map(Recorded::id).toList());
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void theToolThatWaitedCanBeAnswered() throws Exception {
        Recorded chat = chat("waiting");
        ObjectNode answer = (ObjectNode) chat.aiSdk().get(1).deepCopy();
        ((ObjectNode) answer.at("/parts/5")).put("state", "output-available").put("output", 2);

        assertThat(send(chat, answer)).contains("I read 2");

        answer.withArrayProperty("parts")
                .add(JSON.readTree("{\"type\":\"step-start\"}"))
                .add(JSON.readTree("{\"type\":\"text\",\"text\":\"I read 2\",\"state\":\"done\"}"));
        JsonNode messages = messages("chat", chat, "");
        assertThat(messages).hasSize(2);
        assertSame(answer, messages.get(1));
    }

    @ParameterizedTest
    @MethodSource("chats")
    @Order(Order.DEFAULT + 2)
    void aChatTakesANewQuestion(Recorded chat) throws Exception {
        JsonNode before = messages("chat", chat, "");

        String events = send(
                chat,
                Map.of("id", "new", "role", "user", "parts", List.of(Map.of("type", "text", "text", "Still there?"))));

        List<JsonNode> after = List.copyOf(messages("chat", chat, "").values());
        assertThat(after).hasSize(before.size() + 2);
        assertThat(after.subList(0, before.size())).containsExactlyElementsOf(before);
        assertThat(after.get(before.size()).findValuesAsString("text")).containsExactly("Still there?");
        long shown = after.subList(0, before.size() + 1).stream()
                .filter(message -> message.findValue("text") != null) // An agent is not shown an empty message.
                .count();
        assertThat(events).contains("\"I read " + shown + "\"");
        assertThat(after.get(before.size() + 1).findValuesAsString("text")).containsExactly("I read " + shown);
    }

    /** Today's objects may have more fields, except within the app's own values. A number may be spelled otherwise. */
    private static void assertSame(JsonNode recorded, JsonNode today) {
        assertThat((Object) withFieldsOf(recorded, withArgumentsParsed(today)))
                .withRepresentation(JSON::writeValueAsString)
                .isEqualTo(withArgumentsParsed(recorded));
    }

    private static JsonNode withArgumentsParsed(JsonNode messages) {
        JsonNode copy = messages.deepCopy();
        copy.findParents("arguments")
                .forEach(call -> ((ObjectNode) call)
                        .set("arguments", JSON.readTree(call.get("arguments").stringValue())));
        return copy;
    }

    private static JsonNode withFieldsOf(JsonNode recorded, JsonNode today) {
        if (today instanceof ObjectNode object) {
            object.retain(recorded.propertyNames());
            Stream.of("metadata", "parts")
                    .filter(object::has)
                    .forEach(field -> withFieldsOf(recorded.get(field), object.get(field)));
        } else {
            for (int i = 0; i < Math.min(recorded.size(), today.size()); i++) {
                withFieldsOf(recorded.get(i), today.get(i));
            }
        }
        return today;
    }

    private Recorded chat(String id) {
        return chats().filter(chat -> chat.id().equals(id)).findFirst().orElseThrow();
    }

    private JsonNode messages(String dialect, Recorded chat, String query) throws Exception {
        return json(get(userOf(chat), path(dialect, chat) + query));
    }

    private String send(Recorded chat, Object message) throws Exception {
        String body = JSON.writeValueAsString(Map.of("id", chat.id(), "message", message));
        return ok(App.send(request(userOf(chat), "/api/chat")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body))));
    }

    private HttpResponse<String> get(String user, String path) throws Exception {
        return App.send(request(user, path));
    }

    private HttpRequest.Builder request(String user, String path) {
        return HttpRequest.newBuilder(URI.create(app.url(path))).header("User", JSON.writeValueAsString(user));
    }

    private static String userOf(Recorded chat) {
        return chat.owner() == null ? "admin" : chat.owner();
    }

    private static String path(String dialect, Recorded chat) {
        return "/api/" + dialect + "/" + UriUtils.encode(chat.id(), UTF_8) + "/messages";
    }

    private static JsonNode json(HttpResponse<String> response) {
        return JSON.readTree(ok(response));
    }

    private static String ok(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    private static List<String> ids(JsonNode array) {
        return array.valueStream().map(each -> each.get("id").stringValue()).toList();
    }

    private static String resource(String extension) throws IOException {
        return new ClassPathResource("upgrade/9b0d686-chats" + extension).getContentAsString(UTF_8);
    }
}

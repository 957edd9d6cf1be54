package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatPage.question;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamReader;
import dev.workflowstream.chat.Part.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.oauth2.client.authentication.OAuth2AuthenticationToken;
import org.springframework.security.oauth2.core.user.DefaultOAuth2User;
import org.springframework.security.oauth2.core.user.OAuth2User;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Chats as records: what is kept, and how an app lists, queries, exports and erases it. */
class ChatRecordsTest extends ChatFixture {

    private static final String AWKWARD = "a\0b \\u0000 \uD83D \uDE00x\uD83D😀 '\"\\";

    @Override
    void configure(Chat.Builder chat) {
        chat.identifyingUsers((principal, headers) -> {
            String[] parts = principal.getName().split("@", 2);
            return parts.length == 2
                    ? new ChatUser(parts[0], parts[1])
                    : ChatUser.of(principal).orElseThrow();
        });
    }

    @Test
    void chatsArePagedLastActiveFirst() {
        String user = newName();
        List<ChatPage> pages =
                IntStream.range(0, 5).mapToObj(i -> node.page(user + i, user)).toList();
        pages.forEach(
                each -> each.ask("q", each.chatId().substring(user.length())).events());
        pages.get(1).ask("q2", "More").events();

        JsonNode first = pages.get(0).list("?limit=2");

        assertThat(first.findValuesAsString("title")).containsExactly("1", "4");
        for (String field : List.of("updatedAt", "id")) {
            assertThat(pages.get(0)
                            .list("?before=" + first.get(1).path(field).asString())
                            .findValuesAsString("title"))
                    .containsExactly("3", "2", "0");
        }
        List<ChatInfo> inJava = history.list(ChatUser.named(user), null, 4);
        assertThat(history.list(ChatUser.named(user), inJava.get(3).updatedAt(), 4))
                .map(ChatInfo::title)
                .containsExactly("0");
    }

    @Test
    void theListHasNobodyElsesChatsThoughEveryoneIsAdmitted() {
        alsoAdmitted = ChatAccess.everyone();
        page.ask("q", "Hi").events();
        node.page(newName(), null).ask("q", "Hi").events();

        assertThat(node.page("", null).list("")).isEmpty();
        assertThat(node.page("", newName()).list("")).isEmpty();
        node.page("", newName()).get("/api/chat?before=" + page.chatId()).isRefused(404, "'before'");
    }

    @Test
    void tenantsKeepUsersOfOneNameApart() {
        String name = newName();
        node.page(page.chatId(), name + "@north").ask("q", "Hi").events();

        node.page(page.chatId(), name + "@south").get("chat", "messages").isRefused(403, "may not");

        assertThat(turns.get(0).asker()).isEqualTo(new ChatUser(name, "north"));
        assertThat(history.erase(new ChatUser(name, "south"))).isZero();
        assertThat(history.find(new ChatUser(name, "north"), page.chatId())).isPresent();
    }

    @Test
    void aChatThatIsAppendedForANameIsClosedToThatNameInARealm() {
        String name = newName();
        history.append(page.chatId(), name, List.of(ChatMessage.assistant("greeting", "Hello")));
        ChatPage namesake = node.page(page.chatId(), name + " from https://south.example");

        namesake.get("chat", "messages").isRefused(403, "may not");
        assertThat(namesake.list("")).isEmpty();
        assertThat(node.page(page.chatId(), name).messages("")).hasSize(1);
    }

    /** As 0.2.0 left it, with no realm. */
    private void beginMovedChat(String owner) {
        history.create(ChatUser.named(owner), page.chatId());
        node.update("update {schema}.stored_chat set realm = null where id = ?", page.chatId());
    }

    @Test
    void aMovedChatBelongsToTheFirstOfItsOwnersNameWhoAsks() {
        String name = newName();
        beginMovedChat(name);
        ChatPage north = node.page(page.chatId(), name + " from https://north.example");
        assertThat(north.list("")).hasSize(1);

        north.ask("q", "Hi").events();

        node.page(page.chatId(), name + " from https://south.example")
                .get("chat", "messages")
                .isRefused(403, "may not");
    }

    @Test
    void aLoginsRealmIsItsIssuerOrElseItsRegistration() {
        List<GrantedAuthority> none = List.of();
        OAuth2User withIssuer = new DefaultOAuth2User(none, Map.of("sub", "7", "iss", "https://id.example"), "sub");
        OAuth2User without = new DefaultOAuth2User(none, Map.of("id", 7), "id");

        assertThat(ChatUser.of(new OAuth2AuthenticationToken(withIssuer, none, "one")))
                .hasValue(new ChatUser("7", "https://id.example"));
        assertThat(ChatUser.of(new OAuth2AuthenticationToken(without, none, "two")))
                .hasValue(new ChatUser("7", "two"));
        assertThat(ChatUser.of(UsernamePasswordAuthenticationToken.authenticated("7", "", none)))
                .hasValue(ChatUser.named("7"));
    }

    @Test
    void aCreatedChatIsItsOwnersAlone() {
        history.create(ChatUser.named("owner"), page.chatId());
        history.create(ChatUser.named("owner"), page.chatId());

        assertThatThrownBy(() -> history.create(ChatUser.named("other"), page.chatId()))
                .hasMessageContaining("somebody else's");
        assertThat(page.ask("q", "Hi").text()).isEqualTo("re: Hi");
    }

    @Test
    void aBadRenameChangesNothing() {
        page.rename("None yet").isRefused(404, "no chat");
        page.ask("q", "😀".repeat(100)).events();

        Stream.of(" \n", "x".repeat(501), 1).forEach(title -> page.rename(title).isRefused(400, "'title'"));

        assertThat(history.find(page.chatId())).map(ChatInfo::title).hasValue("😀".repeat(80));
    }

    @Test
    void aQuestionsMetadataIsKeptAndTheAppCanAddToIt() {
        Map<String, Object> question = new HashMap<>(question("q", "Hi"));
        question.put("metadata", Map.of("page", AWKWARD, "draft", true));
        String answer = page.submit(question).messageId();

        history.annotate(page.chatId(), "q", Collections.singletonMap("draft", null));
        history.annotate(page.chatId(), answer, Map.of("thumb", "up", "state", "forged"));
        history.annotate(page.chatId(), Map.of("pinned", true));

        assertThat(turns.get(0).history().get(0).metadata().path("draft").asBoolean())
                .isTrue();
        JsonNode messages = page.messages("");
        assertThat(messages.at("/0/metadata")).isEqualTo(JsonMapper.shared().valueToTree(Map.of("page", AWKWARD)));
        assertThat(messages.at("/1/metadata")).isEqualTo(ChatPage.json("{\"thumb\":\"up\",\"state\":\"COMPLETED\"}"));
        assertThat(page.get("ag-ui", "messages").json().at("/1/metadata/thumb").asString())
                .isEqualTo("up");
        assertThat(page.list("?limit=1").at("/0/metadata/pinned").asBoolean()).isTrue();
    }

    @Test
    void annotationsAtTheSameTimeAreAllKept() {
        page.ask("q", "Hi").events();

        Flux.range(0, 8)
                .flatMap(i -> Mono.fromRunnable(() -> history.annotate(page.chatId(), "q", Map.of("f" + i, i)))
                        .subscribeOn(Schedulers.boundedElastic()))
                .blockLast();

        assertThat(history.latest(page.chatId(), 2).get(0).metadata()).hasSize(8);
    }

    @Test
    void metadataOverItsLimitIsRefused() {
        Map<String, Object> large = Map.of("note", "x".repeat(70_000));
        Map<String, Object> question = new HashMap<>(question("big", "Hi"));
        question.put("metadata", large);
        page.ask("q", "Hi").events();

        page.submit(question).isRefused(413, "Metadata");
        assertThatThrownBy(() -> history.annotate(page.chatId(), "q", large)).hasMessageContaining("65536");
        assertThatExceptionOfType(NoSuchElementException.class)
                .isThrownBy(() -> history.annotate(page.chatId(), "big", Map.of()));
    }

    @Test
    void aToolResultKeepsItsKeysAndNumbers() throws IOException {
        script.add(Flux.just(Part.ToolCall.forClient("c", "any", Map.of())));
        String id = page.ask("q", "Hi").messageId();
        String output = "{\"" + "한".repeat(17_000)
                + "\":[1E+999,0.1000000000000000000000000000010,123456789012345678901234567890]}";
        String body = JsonMapper.shared()
                .writeValueAsString(Map.of("id", page.chatId(), "message", withResult(id, "c", "OUTPUT")));

        page.post("/api/chat", "application/json", body.replace("\"OUTPUT\"", output))
                .events();

        assertThat(new String(page.get("chat", "messages").bytes(), UTF_8)).contains(output);
        assertThat(page.ask("q2", "More").text()).isEqualTo("re: More");
        assertThat(turns.get(2)
                        .history()
                        .get(1)
                        .parts(Part.ToolResult.class)
                        .get(0)
                        .text())
                .isEqualTo(output);
    }

    @Test
    void anyTextComesBackAsItWent() {
        Random random = new Random(1);
        List<String> pieces =
                List.of("\0", "\\", "u0000", "ud800", "\"", "\uD83D", "\uDE00", "a", "é", "\n", "{", ",", "\uFFFF");
        List<ChatMessage> messages = IntStream.range(0, 300)
                .mapToObj(i -> ChatMessage.user(
                        "m" + i,
                        random.ints(6, 0, pieces.size()).mapToObj(pieces::get).collect(joining())))
                .toList();

        history.append(page.chatId(), "owner", messages);

        List<String> texts = messages.stream().map(ChatMessage::text).toList();
        assertThat(page.texts("?limit=300")).isEqualTo(texts);
        assertThat(node.query("select text from {schema}.chat_messages where chat_id = ? order by seq", page.chatId()))
                .map(row -> row.get("text"))
                .isEqualTo(texts.stream()
                        .map(text -> text.replaceAll("[\\x00\\p{Cs}]", "\uFFFD"))
                        .toList());
    }

    @Test
    void anAnswerWithManyPageToolsStoresEachPartOnce() {
        script.add(Flux.just(Part.ToolCall.forClient("c0", "any", Map.of())));
        String id = page.ask("q", "Hi").messageId();
        String written =
                "select position, xmin::text from {schema}.stored_part where chat_id = ? and position < 3 order by seq, position";
        List<Map<String, Object>> early = List.of();

        for (int i = 0; i < 20; i++) {
            script.add(Flux.just(Part.ToolCall.forClient("c" + (i + 1), "any", Map.of())));
            page.submit(withResult(id, "c" + i, "x".repeat(10_000))).events();
            early = i == 0 ? node.query(written, page.chatId()) : early;
        }

        assertThat(node.query(written, page.chatId())).isEqualTo(early);
        assertThat(node.bean(StreamReader.class).list("chat:" + page.chatId(), 100))
                .allMatch(stream -> stream.size() < 100);
        assertThat(history.latest(page.chatId(), 1).get(0).parts(Part.ToolResult.class))
                .hasSize(20);
    }

    @Test
    void aDamagedRowCostsOneMessage() {
        page.ask("q1", "One").events();
        node.update("update {schema}.stored_part set body = '[]' where chat_id = ? and position = 1", page.chatId());

        page.ask("q2", "Two").events();

        assertThat(page.texts()).containsExactly("One", "", "Two", "re: Two");
        assertThat(page.messages("").at("/1/metadata/state").asString()).isEqualTo("FAILED");
    }

    @Test
    void theViewsShowChatsMessagesUsageAndFailures() {
        script.add(Flux.just(new Text("Fine"), Part.Usage.of("small", 3, 4)));
        script.add(Flux.error(new SecurityException("wrong key\0")));
        page.ask("q", "One").events();
        page.edit("q", "Two").events();
        history.annotate(page.chatId(), "q", Map.of("thumb", "up", "note", AWKWARD));

        assertThat(values("select owner, realm, title from {schema}.chats where id = ?"))
                .containsExactly("[owner, , One]");
        assertThat(values("""
                        select role, author, state, text, replaced_at is not null as replaced, failure_code, failure_reason,
                               metadata ->> 'thumb' as thumb
                        from {schema}.chat_messages where chat_id = ? order by seq"""))
                .containsExactly(
                        "[USER, owner, COMPLETED, One, true, null, null, null]",
                        "[ASSISTANT, null, COMPLETED, Fine, true, null, null, null]",
                        "[USER, owner, COMPLETED, Two, false, null, null, up]",
                        "[ASSISTANT, null, FAILED, null, false, REFUSED, SecurityException: wrong key, null]");
        assertThat(
                        values(
                                "select owner, model, input_tokens, output_tokens from {schema}.chat_usage where chat_id = ? order by ended_at"))
                .containsExactly("[owner, small, 3, 4]", "[owner, null, null, null]");
        assertThat(values("select type from {schema}.chat_parts where chat_id = ? order by seq, position limit 3"))
                .containsExactly("[text]", "[step]", "[text]");
    }

    @Test
    void anExportHasAllThatAUserHas() throws IOException {
        String name = newName();
        scatter(name);
        history.append(
                name,
                null,
                IntStream.range(0, 450)
                        .mapToObj(i -> ChatMessage.user("m" + i, "x".repeat(5_000)))
                        .toList());

        JsonNode export = export(name);

        assertThat(export.path("chats")).hasSize(1);
        List<JsonNode> messages = export.at("/chats/0/messages").valueStream().toList();
        assertThat(messages)
                .hasSize(454)
                .map(message -> message.hasNonNull("replacedAt"))
                .startsWith(true, true, false, false);
        assertThat(messages.get(0).at("/parts/0/base64").binaryValue())
                .asString()
                .isEqualTo("own file");
        assertThat(export.at("/messagesInOtherChats/0/parts/0/text").asString()).isEqualTo("As a guest");
        assertThat(export.at("/messagesInOtherChats/0/parts/1/base64").binaryValue())
                .asString()
                .isEqualTo("guest file");
        assertThat(export.at("/unsentFiles/0/base64").binaryValue()).asString().isEqualTo("unsent");
        assertThat(export.toString()).doesNotContain("The host");
    }

    @Test
    void anEraseLeavesNoRowThatNamesTheUser() throws IOException {
        String name = newName();
        scatter(name);
        IntStream.range(0, 60).forEach(i -> history.create(ChatUser.named(name), name + i));
        Sinks.Many<Part> model = held("Half");
        node.page(name, name).ask("running", "Hi").until("text-delta");

        assertThat(history.erase(ChatUser.named(name))).isEqualTo(61);

        await().until(() -> model.currentSubscriberCount() == 0);
        for (String table :
                List.of("stored_chat", "stored_message", "stored_part", "stored_file", "deleted_chat", "stream")) {
            assertThat(node.query("select t::text from {schema}." + table + " t")
                            .toString())
                    .doesNotContain(name);
        }
        assertThat(export(name).valueStream().filter(JsonNode::isArray))
                .hasSize(3)
                .allMatch(JsonNode::isEmpty);
        assertThat(page.texts()).containsExactly("The host", "re: The host", "For the guest");
        assertThat(node.bean(StreamReader.class).list("chat:" + page.chatId(), 10))
                .noneMatch(stream -> stream.name().contains("/files/"));
    }

    /** Gives a user a chat with an edit and a file, a turn in another's chat, and an upload that is not sent. */
    private void scatter(String name) {
        alsoAdmitted = ChatAccess.everyone();
        ChatPage own = node.page(name, name);
        own.submit(question("q", Map.of("type", "file", "url", "data:text/plain,own file")))
                .events();
        own.edit("q", "Edited").events();
        page.ask("q", "The host").events();
        script.add(Flux.just(new Text("For the guest")));
        node.page(page.chatId(), name)
                .submit(question(
                        "g",
                        Map.of("type", "text", "text", "As a guest"),
                        Map.of("type", "file", "url", "data:text/plain,guest file")))
                .events();
        node.page(name + "-later", name).upload("", "text/plain", BodyPublishers.ofString("unsent"));
    }

    private JsonNode export(String name) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        history.export(ChatUser.named(name), out);
        return JsonMapper.shared().readTree(out.toByteArray());
    }

    private List<String> values(String sql) {
        return node.query(sql, page.chatId()).stream()
                .map(row -> row.values().toString())
                .toList();
    }

    @Test
    void aUserWithAVeryLongNameHasChatsOfTheirOwn() {
        String name = "x".repeat(500);
        node.page(page.chatId(), name).ask("q", "Hi").events();

        assertThat(history.find(ChatUser.named(name), page.chatId())).isPresent();
        assertThat(history.find(ChatUser.named(name + "y"), page.chatId())).isEmpty();
        assertThat(history.find(ChatUser.named(ChatUser.named(name).name()), page.chatId()))
                .isEmpty();
    }

    @Test
    void createGivesAMovedChatItsRealm() {
        String name = newName();
        beginMovedChat(name);

        history.create(new ChatUser(name, "one"), page.chatId());

        assertThat(history.list(new ChatUser(name, "one"), null, 10)).hasSize(1);
        assertThat(history.list(new ChatUser(name, "two"), null, 10)).isEmpty();
    }

    @Test
    void aPageOfChatsWithLargeMetadataEndsEarly() {
        ChatUser user = ChatUser.named(newName());
        for (int i = 0; i < 150; i++) {
            String id = newName();
            history.create(user, id);
            history.annotate(id, Map.of("note", "x".repeat(60_000)));
        }

        assertThat(node.page("", user.name()).list("?limit=1000")).hasSizeBetween(1, 149);
        assertThat(history.erase(user)).isEqualTo(150);
    }

    @Test
    void aTransactionErasesAFewChatsAndRefusesThousands() {
        TransactionTemplate transaction = new TransactionTemplate(node.bean(PlatformTransactionManager.class));
        ChatUser user = ChatUser.named(newName());
        history.create(user, newName());
        assertThat(transaction.<Long>execute(status -> history.erase(user))).isEqualTo(1);
        transaction.executeWithoutResult(
                status -> IntStream.rangeClosed(0, 1000).forEach(i -> history.create(user, newName())));

        assertThatThrownBy(() -> transaction.execute(status -> history.erase(user)))
                .hasMessageContaining("over 1,000 chats");
    }

    @Test
    void noPageEndsBetweenChatsOfTheSameInstant() {
        ChatUser user = ChatUser.named(newName());
        IntStream.range(0, 5).forEach(i -> history.create(user, newName()));
        node.update("update {schema}.stored_chat set updated_at = '2020-01-01' where owner = ?", user.name());

        assertThat(history.list(user, null, 2)).hasSize(5);
    }
}

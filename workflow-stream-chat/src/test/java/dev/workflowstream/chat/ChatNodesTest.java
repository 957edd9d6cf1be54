package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.NONE;
import static org.springframework.boot.WebApplicationType.REACTIVE;
import static org.springframework.boot.WebApplicationType.SERVLET;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.TestPostgres;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** Chats whose nodes come and go, and the options that need a node of their own. */
@Tag("extended")
class ChatNodesTest {

    private static final Part.ToolCall CALL = Part.ToolCall.of("c", "weather", Map.of());
    private static final Part.ToolResult RESULT = Part.ToolResult.of("c", "cold");
    private static final ChatAgent STALLS =
            turn -> Flux.just(CALL, RESULT, new Text("Bad")).concatWith(Flux.never());

    @AutoClose
    final Apps apps = new Apps();

    private final List<Turn> turns = new CopyOnWriteArrayList<>();
    private final ChatAgent finishes = turn -> {
        turns.add(turn);
        return Flux.just(new Text("Good"));
    };

    @Test
    void inModeNoneAChatStartsWithoutADatabase() throws Exception {
        apps.start(NONE).close();
        try (FaultProxy proxy = new FaultProxy(databasePort())) {
            proxy.swallow();
            ChatNode node = start(
                    chat(finishes),
                    through(proxy),
                    "workflow.stream.schema.mode=none",
                    "workflow.stream.deadlines.page=1h");

            proxy.routeTo(databasePort());
            proxy.cutAll();

            assertThat(node.page("chat", "owner").ask("q", "Hi").text()).isEqualTo("Good");
            node.app().close();
        }
    }

    @Test
    void anotherNodeFinishesTheAnswerOfOneThatVanishes() throws Exception {
        try (FaultProxy proxy = new FaultProxy(databasePort())) {
            ChatNode doomed = start(
                    chat(STALLS).handingOverWithin(Duration.ofMinutes(1)),
                    through(proxy),
                    "workflow.stream.lease-time=2s");
            ChatPage page =
                    start(chat(finishes), "workflow.stream.lease-time=2s").page("chat", "owner");
            doomed.page("chat", "owner").ask("q", "Hi").until("text-delta");
            Response watching = page.resume().until("text-delta");

            proxy.swallow();

            assertThat(watching.types()).containsSubsequence("text-delta", "reset-step", "text-delta", "finish");
            assertThat(page.texts()).containsExactly("Hi", "Good");
            assertThat(turns).hasSize(1);
            assertThat(turns.get(0).user()).isEqualTo("owner");
            assertThat(turns.get(0).request().path("trigger").asString()).isEqualTo("submit-message");
            assertThat(turns.get(0).history().get(1).parts()).containsExactly(new Part.Step(), CALL, RESULT);
            reconnectAndClose(doomed, proxy);
        }
    }

    @Test
    void withoutAHandOverTheAnswerFailsAndTheChatGoesOn() {
        ChatNode doomed = start(chat(STALLS));
        ChatPage page = start(chat(finishes)).page("chat", "owner");
        doomed.page("chat", "owner").ask("q1", "One").until("text-delta");
        Response watching = page.resume();

        doomed.app().close();

        assertThat(watching.types()).endsWith("error");
        page.ask("q2", "Two").events();
        assertThat(page.texts()).containsExactly("One", "Bad", "Two", "Good");
        assertThat(page.messages("").at("/1/metadata/state").asString()).isEqualTo("FAILED");
    }

    @Test
    void theRetentionRemovesAnAnswersStreamOnlyOnceItIsCopiedThoughNoNodeWasLeftAtItsEnd() {
        String retention = "workflow.stream.retention=1ms";
        ChatNode last = start(chat(STALLS), retention);
        last.page("chat", "owner").ask("q", "Hi").until("text-delta");
        last.app().close();

        ChatNode next = start(chat(finishes), retention);

        await().until(() -> next.bean(StreamReader.class).list("chat:chat", 10).size() == 1);
        assertThat(next.page("chat", "owner").texts()).containsExactly("Hi", "Bad");
    }

    @Test
    void aRetentionThatIsAppliedByHandAlsoRemovesAnAnswersStreamOnlyOnceItIsCopied() {
        ChatNode last = start(chat(STALLS));
        last.page("chat", "owner").ask("q", "Hi").until("text-delta");
        last.app().close();
        StreamWriter withoutChat = apps.start(NONE).bean(StreamWriter.class);

        withoutChat.expireAllEndedStreams(Duration.ofMillis(1));

        ChatNode next = start(chat(finishes));
        assertThat(next.page("chat", "owner").texts()).containsExactly("Hi", "Bad");
        await().until(() -> withoutChat.expireAllEndedStreams(Duration.ofMillis(1)) == 1);
        assertThat(next.bean(StreamReader.class).list("chat:chat", 10)).hasSize(1);
        assertThat(next.page("chat", "owner").texts()).containsExactly("Hi", "Bad");
    }

    @Test
    void aStreamThatACrashLeftBeforeItsQuestionWasStoredDoesNotBlockTheChat() {
        ChatNode doomed = start(chat(STALLS));
        ChatNode survivor = start(chat(finishes));
        String orphan = ChatNames.newAnswer("chat");
        var unused = doomed.bean(StreamWriter.class)
                .produce(orphan, StreamOptions.of(StoredForm.ANSWER_TYPE).handingOverWithin(Duration.ofMinutes(1)))
                .pipeBytes(Flux.never());

        survivor.page("chat", "owner").ask("q", "Hi").events();
        doomed.app().close();

        await().untilAsserted(() -> assertThat(survivor.bean(StreamReader.class).info(orphan))
                .map(StreamInfo::reason)
                .hasValue("The answer's node died before the question was stored"));
        assertThat(survivor.page("chat", "owner").texts()).containsExactly("Hi", "Good");
        assertThat(turns).hasSize(1);
    }

    @Test
    void onWebFluxAQuestionIsAnsweredThoughItsPageLeavesAtOnce() throws Exception {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        CompletableFuture<Boolean> admitted = new CompletableFuture<>();
        ChatAccess slow = request -> {
            arrived.complete(null);
            return admitted.join();
        };
        ChatNode node = ChatNode.start(apps, REACTIVE, Chat.of(finishes, slow));
        ChatPage page = node.page("chat", "owner");

        page.askAndLeave("q", "Hi", arrived);
        node.bean(ChatNode.OnNetty.class).hungUp.await();
        admitted.complete(true);

        await().untilAsserted(() -> assertThat(page.texts()).containsExactly("Hi", "Good"));
    }

    @Test
    void anAnswerOlderThanTheReplayWindowIsNotResumed() {
        ChatPage page = start(chat(finishes).replayWindow(Duration.ofMillis(1))).page("chat", "owner");

        page.ask("q", "Hi").events();

        await().until(() -> page.resume().status == 204);
    }

    @Test
    void everyStreamOfAnExpiringChatHasItsTtl() {
        Duration ttl = Duration.ofDays(30);
        ChatNode node = start(chat(finishes).expiringWhenIdle(ttl).basePath("/v2"));

        node.page("chat", "owner")
                .post("/v2/chat", Map.of("id", "chat", "message", ChatPage.question("q", "Hi")))
                .events();

        assertThat(node.bean(StreamReader.class).list("chat:chat", 10))
                .map(StreamInfo::idleTtl)
                .containsExactly(ttl, ttl);
    }

    private static int databasePort() {
        return URI.create("//" + databaseAddress()).getPort();
    }

    private static String databaseAddress() {
        return TestPostgres.url().split("/", -1)[2];
    }

    private static String through(FaultProxy proxy) {
        return "spring.datasource.url=" + TestPostgres.url().replace(databaseAddress(), "127.0.0.1:" + proxy.port());
    }

    private static void reconnectAndClose(ChatNode node, FaultProxy proxy) {
        proxy.routeTo(databasePort());
        proxy.cutAll();
        node.app().close();
    }

    private static Chat.Builder chat(ChatAgent agent) {
        return Chat.builder(agent, ChatAccess.owner());
    }

    private ChatNode start(Chat.Builder chat, String... properties) {
        return ChatNode.start(apps, SERVLET, chat.build(), properties);
    }
}

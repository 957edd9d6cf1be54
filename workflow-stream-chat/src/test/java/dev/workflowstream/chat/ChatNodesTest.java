package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatNode.databasePort;
import static dev.workflowstream.chat.ChatNode.through;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.boot.WebApplicationType.NONE;
import static org.springframework.boot.WebApplicationType.REACTIVE;
import static org.springframework.boot.WebApplicationType.SERVLET;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.chat.Part.Text;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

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
    void anAnswersStreamExpiresOnlyOnceItIsStoredThoughNoNodeWasLeftAtItsEnd() {
        String retention = "workflow.stream.retention=1ms";
        ChatNode last = start(chat(STALLS).replayWindow(Duration.ZERO), retention);
        last.page("chat", "owner").ask("q", "Hi").until("text-delta");
        last.app().close();

        ChatNode next = start(chat(finishes).replayWindow(Duration.ZERO), retention);

        await().until(() -> next.bean(StreamReader.class).list("chat:chat", 10).isEmpty());
        assertThat(next.page("chat", "owner").texts()).containsExactly("Hi", "Bad");
    }

    @Test
    void aRetentionThatIsAppliedByHandLeavesAnAnswersStream() {
        ChatNode last = start(chat(STALLS));
        last.page("chat", "owner").ask("q", "Hi").until("text-delta");
        last.app().close();
        StreamWriter withoutChat = apps.start(NONE).bean(StreamWriter.class);

        withoutChat.expireAllEndedStreams(Duration.ofMillis(1));

        ChatNode next = start(chat(finishes));
        assertThat(next.page("chat", "owner").texts()).containsExactly("Hi", "Bad");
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

    @RestController
    static class Archive {

        @DeleteMapping("/api/chat/{chat}")
        ResponseEntity<Void> archive() {
            return ResponseEntity.accepted().build();
        }

        @PostMapping(path = "/api/chat", consumes = "multipart/form-data")
        String form() {
            return "A form";
        }

        @GetMapping({"/**", "/api/chat/**", "/api/chat/{chat}/{any}"})
        String anyPage() {
            return "A page";
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aRouteThatTheAppMapsItselfIsTheApps(ChatNode.Server server) {
        Chat chat = Chat.of(ChatAgent.text(turn -> Flux.just("Hello")), ChatAccess.owner());
        ChatPage page = server.start(apps, chat, Archive.class).page("chat", "owner");
        page.ask("q", "Hi").events();

        assertThat(page.delete().status).isEqualTo(202);
        assertThat(page.texts()).containsExactly("Hi", "Hello");
    }

    @Test
    void anAnswerOlderThanTheReplayWindowIsNotResumed() {
        ChatPage page = start(chat(finishes).replayWindow(Duration.ofMillis(1))).page("chat", "owner");

        page.ask("q", "Hi").events();

        await().until(() -> page.resume().status == 204);
    }

    @Test
    void anIdleChatExpiresButNotUnderItsAnswer() {
        Sinks.Many<Part> model = Sinks.many().replay().all();
        ChatAgent agent = turn -> turn.chatId().equals("busy") ? model.asFlux() : Flux.empty();
        ChatNode node = start(
                chat(agent).expiringWhenIdle(Duration.ofMillis(1)).basePath("/v2"), "workflow.stream.lease-time=3s");
        ChatHistory history = node.bean(ChatHistory.class);
        Response busy = node.page("busy", "owner")
                .post("/v2/chat", Map.of("id", "busy", "message", ChatPage.question("q", "Hi")));
        history.append("idle", "owner", List.of(ChatMessage.user("q", "Hi")));

        await().until(() -> history.find("idle").isEmpty());

        assertThat(history.latest("busy", 2))
                .map(ChatMessage::state)
                .containsExactly(StreamState.COMPLETED, StreamState.OPEN);
        model.tryEmitComplete().orThrow();
        assertThat(busy.types()).endsWith("finish");
        await().until(() -> history.find("busy").isEmpty());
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
        return ChatNode.start(apps, SERVLET, chat.build(), (Object[]) properties);
    }
}

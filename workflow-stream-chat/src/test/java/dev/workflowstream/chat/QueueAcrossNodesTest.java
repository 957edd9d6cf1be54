package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.chat.ChatPage.Response;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** The queue and long answers while nodes come and go, and the choices other than a queue. */
@Tag("extended")
class QueueAcrossNodesTest {

    private static final ChatAgent STALLS =
            turn -> Flux.just(new Part.Text("Half")).concatWith(Flux.never());

    @AutoClose
    final Apps apps = new Apps();

    private final List<Turn> turns = new CopyOnWriteArrayList<>();
    private final ChatAgent echoes = turn -> {
        turns.add(turn);
        return Flux.just(new Part.Text("re: " + turn.prompt()));
    };

    @Test
    void theQueueOutlastsItsNodesDeathWithoutAHandOver() {
        try (FaultProxy proxy = new FaultProxy(ChatNode.databasePort())) {
            ChatNode doomed = start(chat(STALLS), ChatNode.through(proxy));
            ChatPage page = start(chat(echoes)).page("chat", "owner");
            queueTwoOn(doomed);

            proxy.swallow();
            proxy.cutAll();

            assertTheQueueGoesOn(page);
            proxy.routeTo(ChatNode.databasePort());
            proxy.cutAll();
            doomed.app().close();
        }
    }

    @Test
    void theQueueOutlastsTheShutdownOfTheLastNodeWithoutAHandOver() {
        ChatNode last = start(chat(STALLS));
        queueTwoOn(last);

        last.app().close();

        assertTheQueueGoesOn(start(chat(echoes)).page("chat", "owner"));
    }

    @Test
    void anAnswerRunsThroughTwoDeploysWhileItsUserIsAway() {
        List<String> ran = new CopyOnWriteArrayList<>();
        ChatNode node = null;
        for (int version = 1; version <= 3; version++) {
            Semaphore stalled = new Semaphore(0);
            ChatNode next = start(chat(stallingAfter(version, stalled))
                    .tools(ChatTool.of(
                            "step", input -> ran.add(input.path("number").asString())))
                    .handingOverWithin(Duration.ofMinutes(1))
                    .replayWindow(Duration.ZERO));
            if (node == null) {
                next.bean(ChatAnswers.class)
                        .ask("chat", ChatMessage.user("q", "Work").by(ChatUser.named("owner")));
            } else {
                node.app().close();
            }
            node = next;
            stalled.acquireUninterruptibly();
        }

        ChatPage page = node.page("chat", "owner");
        await().untilAsserted(() ->
                assertThat(page.messages("").at("/1/metadata/state").asString()).isEqualTo("COMPLETED"));
        assertThat(ran).containsExactly("0", "1", "2");
        assertThat(page.texts()).containsExactly("Work", "Version 3");
        assertThat(page.messages("").findValuesAsString("toolCallId")).containsExactly("c0", "c1", "c2");
    }

    @Test
    void aQuestionCanInterruptTheAnswersBeforeIt() {
        ChatNode node = start(chat(this::stallsAtFirst).duringAnswer(Chat.DuringAnswer.INTERRUPT));
        ChatPage page = node.page("chat", "owner");
        Response first = page.ask("q1", "One").until("text-delta");
        node.bean(ChatAnswers.class).ask("chat", ChatMessage.user("q2", "Queued by the app"));
        assertThat(page.ask("blank", " ").status).isEqualTo(400);
        assertThat(states(page)).containsExactly("OPEN", "OPEN");

        assertThat(page.ask("q3", "Three").text()).isEqualTo("re: Three");

        assertThat(first.types()).endsWith("abort");
        assertThat(states(page)).containsExactly("CANCELLED", "CANCELLED", "COMPLETED");
        assertThat(turns).extracting(Turn::prompt).containsExactly("Three");
    }

    @Test
    void aQuestionDoesNotInterruptWhatAPersonHasApproved() {
        CompletableFuture<String> payment = new CompletableFuture<>();
        ChatAgent agent = turn ->
                turn.history().size() == 1 ? Flux.just(Part.ToolCall.of("c", "refund", Map.of())) : echoes.answer(turn);
        ChatPage page = start(chat(agent)
                        .tools(ChatTool.of("refund", input -> payment.get()).needingApproval())
                        .duringAnswer(Chat.DuringAnswer.INTERRUPT))
                .page("chat", "owner");
        page.ask("q1", "One").events();
        Response approved = page.decide(page.messages("").get(1), true).until("start");

        Response next = page.ask("q2", "Two").until("start");
        payment.complete("paid");

        assertThat(approved.values("output")).containsExactly("paid");
        assertThat(next.text()).isEqualTo("re: Two");
        assertThat(states(page)).containsExactly("COMPLETED", "COMPLETED");
    }

    @Test
    void aQuestionCanBeRefusedDuringAnAnswer() {
        ChatPage page = start(chat(this::stallsAtFirst).duringAnswer(Chat.DuringAnswer.REFUSE))
                .page("chat", "owner");
        page.ask("q1", "One").until("text-delta");

        page.ask("q2", "Two").isRefused(409, "in progress");

        assertThat(page.texts()).containsExactly("One", "Half");
        page.stop();
        assertThat(page.ask("q2", "Two").text()).isEqualTo("re: Two");
    }

    private Publisher<? extends Part> stallsAtFirst(Turn turn) {
        return (turn.prompt().equals("One") ? STALLS : echoes).answer(turn);
    }

    /** Calls the tool until the answer has so many results. Only the third version then finishes. */
    private static ChatAgent stallingAfter(int version, Semaphore stalled) {
        return turn -> {
            long done = turn.history().stream()
                    .mapToLong(message -> message.parts(Part.ToolResult.class).size())
                    .sum();
            return done < version
                    ? Flux.just(Part.ToolCall.of("c" + done, "step", Map.of("number", done)))
                    : Flux.<Part>just(new Part.Text("Version " + version))
                            .doOnComplete(stalled::release)
                            .concatWith(version == 3 ? Flux.empty() : Flux.never());
        };
    }

    private static void queueTwoOn(ChatNode node) {
        ChatPage page = node.page("chat", "owner");
        page.ask("q1", "One").until("text-delta");
        page.send(Map.of("model", "large"), ChatPage.question("q2", "Two")).until("start");
        page.ask("q3", "Three").until("start");
    }

    private void assertTheQueueGoesOn(ChatPage page) {
        await().untilAsserted(() -> assertThat(states(page)).containsExactly("FAILED", "COMPLETED", "COMPLETED"));
        assertThat(turns).extracting(Turn::prompt).containsExactly("Two", "Three");
        assertThat(turns.get(0).user()).isEqualTo("owner");
        assertThat(turns.get(0).request().path("model").asString()).isEqualTo("large");
        assertThat(turns.get(1).history())
                .extracting(ChatMessage::text)
                .containsExactly("One", "Half", "Two", "re: Two", "Three");
    }

    private static List<String> states(ChatPage page) {
        return page.messages("")
                .valueStream()
                .filter(message -> message.path("role").asString().equals("assistant"))
                .map(answer -> answer.at("/metadata/state").asString())
                .toList();
    }

    private static Chat.Builder chat(ChatAgent agent) {
        return Chat.builder(agent, ChatAccess.owner());
    }

    private ChatNode start(Chat.Builder chat, Object... parts) {
        return ChatNode.Server.TOMCAT.start(apps, chat.build(), "workflow.stream.lease-time=2s", parts);
    }
}

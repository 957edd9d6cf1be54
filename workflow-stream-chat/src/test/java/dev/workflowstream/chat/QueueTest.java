package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatPage.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/** Questions and messages that come while an answer runs. */
class QueueTest extends ChatFixture {

    private static final ChatUser OWNER = ChatUser.named("owner");

    @Test
    void queuedQuestionsAreAnsweredInOrderEachWithAllBeforeIt() {
        Sinks.Many<Part> first = running();
        Response second = page.ask("q2", "Two").until("start");
        Response third = page.ask("q3", "Three").until("start");
        assertThat(page.messages("").findValues("queued")).hasSize(2);
        assertThat(turns).hasSize(1);

        first.tryEmitNext(new Part.Text("!")).orThrow();
        first.tryEmitComplete().orThrow();

        assertThat(second.text()).isEqualTo("re: Two");
        assertThat(third.events())
                .flatMap(event -> event.findValuesAsString("queued"))
                .containsExactly("true", "false");
        assertThat(turns.get(2).history())
                .extracting(ChatMessage::text)
                .containsExactly("One", "First!", "Two", "re: Two", "Three");
    }

    @Test
    void aQueuedAnswerHasItsAskersContextAndFields() {
        Sinks.Many<Part> first = running();
        script.add(Flux.defer(() -> Flux.just(new Part.Text(ChatNode.TRACE.get()))));
        Response second = page.send(Map.of("model", "large"), ChatPage.question("q2", "Two"))
                .until("start");

        first.tryEmitComplete().orThrow();

        assertThat(second.text()).isEqualTo("traced");
        assertThat(turns.get(1).request().path("model").asString()).isEqualTo("large");
    }

    @Test
    void aRepeatedQuestionIsQueuedOnce() {
        Sinks.Many<Part> first = running();
        Response second = page.ask("q2", "Two").until("start");
        Response third = page.ask("q3", "Three").until("start");

        Response again = page.ask("q2", "Two").until("start");
        first.tryEmitComplete().orThrow();

        assertThat(again.messageId()).isEqualTo(second.messageId());
        assertThat(third.text()).isEqualTo("re: Three");
        assertThat(turns).extracting(Turn::prompt).containsExactly("One", "Two", "Three");
        assertThat(page.messages("")).hasSize(6);
    }

    @Test
    void ofManyAtOnceTenAreQueuedAndTheRestGet429() {
        running();

        List<Integer> statuses = Flux.range(0, 14)
                .flatMap(n -> Mono.fromCallable(() -> page.ask("more" + n, "More").status)
                        .subscribeOn(Schedulers.boundedElastic()))
                .collectList()
                .block();

        assertThat(statuses)
                .containsOnly(200, 429)
                .filteredOn(status -> status == 200)
                .hasSize(10);
        assertThat(page.delete().status).isEqualTo(204);
        assertThat(node.traces(page.chatId())).isZero();
        assertThat(turns).hasSize(1);
    }

    @Test
    void aWithdrawnQuestionLeavesTheHistoryAndIsNeverAnswered() {
        Sinks.Many<Part> first = running();
        Response second = page.ask("q2", "Two").until("start");
        Response third = page.ask("q3", "Three").until("start");

        assertThat(page.withdraw("q2").status).isEqualTo(204);
        assertThat(page.withdraw("q2").status).isEqualTo(204);

        assertThat(second.types()).endsWith("abort");
        page.withdraw("q1").isRefused(409, "not in the queue");
        page.withdraw("other").isRefused(404, "no question");
        assertThat(turns).hasSize(1);
        first.tryEmitComplete().orThrow();
        third.events();
        assertThat(page.texts()).containsExactly("One", "First", "Three", "re: Three");
        assertThat(node.query("select 1 from {schema}.chat_usage where chat_id = ?", page.chatId()))
                .hasSize(2);
    }

    @Test
    void nobodyWithdrawsAnotherUsersQuestion() {
        running();
        page.ask("q2", "Two").until("start");
        alsoAdmitted = request -> true;

        node.page(page.chatId(), "guest").withdraw("q2").isRefused(409, "somebody else");
        page.delete();
    }

    @Test
    void stopAndResumeAreForTheRunningAnswerAndTheQueueGoesOn() {
        running();
        Response second = page.ask("q2", "Two").until("start");
        Response resumed = page.resume().until("text-delta");

        page.stop();

        assertThat(resumed.text()).isEqualTo("First");
        assertThat(resumed.types()).endsWith("abort");
        assertThat(second.text()).isEqualTo("re: Two");
    }

    @Test
    void aRepeatedStopThatNamesItsAnswerSparesTheNext() {
        running();
        Sinks.Many<Part> next = held("Second");
        Response second = page.ask("q2", "Two");
        String stop = "/api/chat/" + page.chatId() + "/stop?answerId="
                + page.messages("").at("/1/id").asString();

        page.post(stop, "text/plain", "");
        second.until("text-delta");
        assertThat(page.post(stop, "text/plain", "").status).isEqualTo(204);

        next.tryEmitComplete().orThrow();
        assertThat(second.types()).endsWith("finish");
    }

    @Test
    void anEditWaitsForNoQueue() {
        running();

        page.edit("q1", "Other").isRefused(409, "in progress");
        page.stop();
    }

    @Test
    void aPersonPostsWhileTheModelAnswers() {
        Sinks.Many<Part> first = running();

        history.append(
                page.chatId(),
                null,
                List.of(ChatMessage.assistant("hello", "I am here").by(ChatUser.named("agent"))));
        Response resumed = page.resume().until("text-delta");
        first.tryEmitComplete().orThrow();

        assertThat(resumed.types()).endsWith("finish");
        page.ask("q2", "Two").events();
        assertThat(turns.get(1).history())
                .extracting(ChatMessage::text)
                .containsExactly("One", "First", "I am here", "Two");
    }

    @Test
    void theAppAsksWithoutARequestAndOnlyOnce() {
        ChatAnswers answers = node.bean(ChatAnswers.class);

        String id =
                answers.ask(page.chatId(), ChatMessage.user("monday", "Report").by(OWNER), Map.of("depth", 3));

        assertThat(page.resume().messageId()).isEqualTo(id);
        assertThat(answers.ask(
                        page.chatId(), ChatMessage.user("monday", "Changed").by(OWNER)))
                .isEqualTo(id);
        assertThat(page.texts()).containsExactly("Report", "re: Report");
        assertThat(turns)
                .singleElement()
                .satisfies(
                        turn -> assertThat(turn.request().path("depth").asInt()).isEqualTo(3));
        assertThatThrownBy(() -> answers.ask(page.chatId(), ChatMessage.user("blank", " ")))
                .hasMessageContaining("no text");
    }

    @Test
    void theAppStopsAndWithdraws() {
        ChatAnswers answers = node.bean(ChatAnswers.class);
        running();
        answers.ask(page.chatId(), ChatMessage.user("q2", "Two"));

        answers.withdraw(page.chatId(), "q2");
        answers.stop(page.chatId());

        assertThat(history.latest(page.chatId(), 9))
                .extracting(ChatMessage::state)
                .containsExactly(StreamState.COMPLETED, StreamState.CANCELLED);
    }

    private Sinks.Many<Part> running() {
        Sinks.Many<Part> model = held("First");
        page.ask("q1", "One").until("text-delta");
        return model;
    }
}

package dev.workflowstream.chat;

import static dev.workflowstream.chat.ChatPage.question;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.chat.ChatPage.Response;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Sinks;

/** Pages that are stale, repeat themselves, or race a delete. */
class ChatRacesTest extends ChatFixture {

    @Test
    void aStalePageThatRegeneratesLosesNothing() {
        askAll("a", "b", "c");

        page.regenerate("a", "a").isRefused(409, "moved on");
        page.run("run", said("a", "a")).isRefused(409, "moved on");
        page.regenerate("a", "a", "an answer that is gone").isRefused(409, "moved on");

        assertThat(page.texts()).hasSize(6);
    }

    @Test
    void aStalePageThatEditsWithoutSayingSoLosesNothing() {
        askAll("a", "b");

        page.run("run", said("a", "edited")).isRefused(409, "moved on");

        assertThat(page.texts()).hasSize(4);
    }

    @Test
    void aRegenerateThatNamesTheRunningAnswerIsNoRepeatOfItsQuestion() {
        Sinks.Many<Part> model = held("Half");
        Response answer = page.ask("a", "a").until("text-delta");
        String id = history.latest(page.chatId(), 1).get(0).id();

        page.regenerate("a", "a", id).isRefused(409, "in progress");

        model.tryEmitComplete().orThrow();
        assertThat(answer.types()).endsWith("finish");
    }

    @Test
    void aFirstPostThatIsRepeatedAfterAnEditLosesNothing() {
        askAll("a", "b");
        page.edit("a", "A").events();
        askAll("c");

        page.ask("a", "a").isRefused(409, "moved on");
        page.run("run", said("a", "a")).isRefused(409, "moved on");
        page.ask("b", "b").isRefused(409, "moved on");

        assertThat(page.texts()).containsExactly("A", "re: A", "c", "re: c");
    }

    @Test
    void aQuestionCanBeEditedBackToItsOldText() {
        askAll("a");
        page.edit("a", "A").events();

        page.edit("a", "a").events();

        assertThat(page.texts()).containsExactly("a", "re: a");
    }

    @Test
    void aQuestionThatIsRepeatedMuchLaterIsStoredOnce() {
        askAll("a");
        history.append(
                page.chatId(),
                null,
                IntStream.range(0, 200)
                        .mapToObj(i -> ChatMessage.user("m" + i, "" + i))
                        .toList());

        page.ask("a", "a").isRefused(409, "moved on");
        page.submit(question("a", "a"), question("b", "b")).events();

        assertThat(page.texts("?limit=1000")).containsOnlyOnce("a").endsWith("b", "re: b");
    }

    @Test
    void aMessageThatIsAppendedTwiceIsStoredOnce() {
        ChatMessage greeting = ChatMessage.assistant("greeting", "Hello");

        history.append(page.chatId(), "owner", List.of(greeting, greeting));
        history.append(page.chatId(), "owner", List.of(greeting, ChatMessage.user("q", "Hi")));

        assertThat(page.texts()).containsExactly("Hello", "Hi");
    }

    @Test
    void aQuestionUnderANewIdReplacesWhatFollowsItsParent() {
        String first = page.ask("a", "a").messageId();
        String last = page.ask("b", "old").messageId();

        page.send(Map.of("parentId", first, "head", last), question("b2", "new"))
                .events();

        assertThat(turns.get(2).history()).map(ChatMessage::text).containsExactly("a", "re: a", "new");
        assertThat(page.texts()).containsExactly("a", "re: a", "new", "re: new");
    }

    @Test
    void aNullParentReplacesTheWholeChat() {
        askAll("a");

        page.send(Collections.singletonMap("parentId", null), question("a2", "new"))
                .events();

        assertThat(page.texts()).containsExactly("new", "re: new");
    }

    @Test
    void aPageThatHasNotSeenTheLastMessageIsRefused() {
        String seen = page.ask("a", "a").messageId();
        askAll("b");
        Map<String, ?> place = Map.of("parentId", seen, "head", seen);

        page.send(place, question("c", "c")).isRefused(409, "moved on");
        page.send(Map.of("head", seen, "messageId", "a"), question("a", "A")).isRefused(409, "moved on");
        page.post(
                        "/api/ag-ui",
                        Map.of("threadId", page.chatId(), "forwardedProps", place, "messages", List.of(said("c", "c"))))
                .isRefused(409, "moved on");

        assertThat(page.texts()).hasSize(4);
    }

    @Test
    void aPageThatHasSeenNoMessageReplacesNone() {
        Map<String, Object> place = new HashMap<>();
        place.put("parentId", null);
        place.put("head", null);
        String answer = page.send(place, question("a", "a")).messageId();
        assertThat(page.send(place, question("a", "a")).messageId()).isEqualTo(answer);
        page.resume().events();

        page.send(place, question("b", "b")).isRefused(409, "moved on");
        place.put("head", "refused");
        page.send(place, question("refused", "r"), question("b", "b")).isRefused(409, "moved on");

        assertThat(page.texts()).containsExactly("a", "re: a");
    }

    @Test
    void aPostWithItsPlaceIsSafeToRepeat() {
        String seen = page.ask("a", "a").messageId();
        Map<String, ?> place = Map.of("parentId", seen, "head", seen);

        String answer = page.send(place, question("b", "b")).messageId();

        assertThat(page.send(place, question("b", "b")).messageId()).isEqualTo(answer);
    }

    @Test
    void noEditRemovesAnotherAuthorsMessage() {
        askAll("a");
        history.append(
                page.chatId(),
                null,
                List.of(ChatMessage.assistant("human", "Let me look").by(ChatUser.named("support"))));

        page.edit("a", "A").isRefused(409, "somebody else");

        assertThat(page.messages("").findValuesAsString("author")).containsExactly("owner", "support");
    }

    @Test
    void anEditIsAskedAboutAsASendAndAsAnEdit() {
        askAll("a");
        ChatPage guest = node.page(page.chatId(), "guest");
        alsoAdmitted = request -> request.action() == ChatAccess.Action.SEND;

        guest.ask("b", "b").events();

        guest.edit("b", "B").isRefused(403, "may not");
    }

    @Test
    void aPageThatIsStillOpenDoesNotBringADeletedChatBack() {
        String answer = page.ask("a", "a").messageId();
        page.delete();

        Stream.of(
                        page.regenerate("a", "a"),
                        page.edit("a", "A"),
                        page.run("run", said("a", "a")),
                        page.submit(question("a", "a"), Map.of("id", answer, "role", "assistant"), question("b", "b")),
                        page.send(Map.of("head", answer), question("b", "b")),
                        page.submit(withResult(answer, "c", 1)))
                .forEach(response -> response.isRefused(404, "deleted"));

        assertThat(node.traces(page.chatId())).isZero();
    }

    @Test
    void aFirstQuestionThatNeverArrivedCanBeRegenerated() {
        assertThat(page.regenerate("a", "a").text()).isEqualTo("re: a");
    }

    @Test
    void aDelayedWriteDoesNotReachTheChatThatHasTakenItsId() {
        ChatPage his = node.page(page.chatId(), "other");

        Map.<Integer, Supplier<Response>>of(
                        403, () -> page.ask("late", "late"), 404, () -> page.rename("Hers"), 204, page::delete)
                .forEach((status, write) -> {
                    history.delete(page.chatId());
                    askAll("hers");
                    Response late = meanwhile(write, () -> {
                        history.delete(page.chatId());
                        his.ask("q", "His").events();
                    });

                    assertThat(late.status).isEqualTo(status);
                    assertThat(his.texts()).containsExactly("His", "re: His");
                    assertThat(history.find(page.chatId())).map(ChatInfo::title).hasValue("His");
                });
    }

    @Test
    void aQuestionThatADeleteOvertakesLeavesNothing() {
        askAll("a");
        Object file = Map.of("type", "file", "url", "data:text/plain,hello");

        meanwhile(() -> page.submit(question("b", file)), () -> history.delete(page.chatId()))
                .isRefused(404, "deleted");

        assertThat(turns).hasSize(1);
        assertThat(node.traces(page.chatId())).isZero();
    }

    @Test
    void anAppendRollsBackWithItsTransaction() {
        TransactionTemplate transaction = new TransactionTemplate(node.bean(PlatformTransactionManager.class));

        transaction.executeWithoutResult(status -> {
            history.append(page.chatId(), "owner", List.of(ChatMessage.user("q", "Hi")));
            assertThat(history.latest(page.chatId(), 1)).hasSize(1);
            status.setRollbackOnly();
        });

        assertThat(node.traces(page.chatId())).isZero();
    }

    @Test
    void aTransactionThatHasAChatHoldsUpItsAnswersEndAndNoOtherChat() {
        Sinks.Many<Part> model = held("Half");
        Response answer = page.ask("q", "Hi").until("text-delta");
        TransactionTemplate transaction = new TransactionTemplate(node.bean(PlatformTransactionManager.class));

        transaction.executeWithoutResult(status -> {
            history.annotate(
                    page.chatId(), history.latest(page.chatId(), 1).get(0).id(), Map.of("seen", true));
            model.tryEmitComplete().orThrow();
            assertThat(node.page(newName(), "owner").ask("q", "Hi").types()).endsWith("finish");
        });

        assertThat(answer.types()).endsWith("finish");
        assertThat(page.messages("").at("/1/metadata"))
                .isEqualTo(ChatPage.json("{\"seen\":true,\"state\":\"COMPLETED\"}"));
    }

    /** Runs an action after a request has read its chat, and before it writes. */
    private Response meanwhile(Supplier<Response> request, Runnable action) {
        alsoAdmitted = asked -> {
            alsoAdmitted = later -> false;
            action.run();
            return false;
        };
        return request.get();
    }

    private void askAll(String... questions) {
        Stream.of(questions).forEach(each -> page.ask(each, each).events());
    }
}

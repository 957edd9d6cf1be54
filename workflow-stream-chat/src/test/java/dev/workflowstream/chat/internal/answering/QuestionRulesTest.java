package dev.workflowstream.chat.internal.answering;

import static dev.workflowstream.chat.internal.answering.Submission.Intent.EITHER;
import static dev.workflowstream.chat.internal.answering.Submission.Intent.ONCE;
import static dev.workflowstream.chat.internal.answering.Submission.Intent.REDO;
import static dev.workflowstream.chat.internal.answering.Submission.Intent.SEND;
import static dev.workflowstream.chat.internal.answering.Submission.Place.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.MessageRow;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Revision;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a question means for a chat. A stored question's text is its id, and the messages have the seqs 10, 20 and so on. */
class QuestionRulesTest {

    private static final String MOVED_ON = "has moved on";

    private final Map<String, List<Snapshot.Head>> known = new HashMap<>();
    private final List<Snapshot.Row> newestFirst = new ArrayList<>();
    private final List<Snapshot.Open> open = new ArrayList<>();
    private Snapshot.Deletion deletion;
    private Entry last;

    @Test
    void aNewQuestionGoesAtTheEnd() {
        assertAdds(new Sent("q1", SEND).head(START).parent(START), null);
        turns(2);

        assertAdds(new Sent("q3", SEND), null);
        assertAdds(new Sent("q3", SEND).head("a2").parent("a2"), null);
    }

    @Test
    void aNewQuestionReplacesWhatFollowsItsParent() {
        turns(2);

        assertAdds(new Sent("q3", SEND).parent("a1"), 21L);
        assertAdds(new Sent("q3", SEND).parent("a1").head("a2"), 21L);
        assertAdds(new Sent("q3", SEND).parent(START), 0L);
    }

    @Test
    void aPageThatHasNotSeenTheEndIsRefused() {
        turns(2);
        replaced("old", "old");

        Stream.of(START, "q1", "a1", "unknown")
                .forEach(head -> new Sent("q3", SEND).head(head).isRefused(MOVED_ON));
        new Sent("q3", SEND).parent("unknown").isRefused(MOVED_ON);
        new Sent("q3", SEND).parent("old").showing("old").isRefused(MOVED_ON);
    }

    @Test
    void aPageThatMissedTheIdOfItsLastAnswerHasSeenTheEnd() {
        turns(2);

        assertAdds(new Sent("q3", SEND).head("q2").parent("a1"), 21L);
    }

    @Test
    void aPageThatMissedAPersonsReplyHasNotSeenTheEnd() {
        question("q1");
        add(ChatMessage.assistant("reply", "Hello"), null);

        new Sent("q2", SEND).head("q1").isRefused(MOVED_ON);
    }

    @Test
    void aMessageThatOnlyThePageHasSaysNothingOfWhatItHasSeen() {
        turns(2);

        assertAdds(new Sent("q3", SEND).head("refused").parent("refused").showing("refused"), null);
        new Sent("q3", SEND).head("refused").parent("a1").showing("refused").isRefused(MOVED_ON);
    }

    @Test
    void questionsThatNeverArrivedAreAddedFirstAndOnce() {
        turns(1);
        Sent sent = new Sent("q3", SEND);
        sent.unanswered = List.of(user("q1"), user("q2"), user("q2"));

        assertThat(sent.decide()).isEqualTo(new Decision.Ask(null, List.of(), List.of(user("q2"), user("q3"))));
    }

    @Test
    void aQuestionBringsTheResultsOfTheLastAnswerUnlessItReplacesThat() {
        question("q1");
        Part.ToolResult result = Part.ToolResult.of("c", "yes");
        add(answer("a1", StreamState.COMPLETED, Part.ToolCall.forClient("c", "confirm", Map.of())), ended("a1", 25));
        Sent sent = new Sent("q2", SEND);
        sent.results = new Submission.Results("a1", Map.of("c", result), List.of());

        assertThat(sent.decide()).isEqualTo(new Decision.Ask(null, List.of(result), List.of(user("q2"))));
        assertAdds(sent.parent(START), 0L);
    }

    @Test
    void aReplacedQuestionComesBackOnlyFromAPageThatHasSeenTheEnd() {
        turns(1);
        replaced("old", "old");

        new Sent("old", SEND).isRefused(MOVED_ON);
        assertAdds(new Sent("old", SEND).head("a1"), null);
    }

    @Test
    void aQuestionThatThePageTakesForAStoredOneIsMarked() {
        assertThat(new Sent("q1", REDO).decide())
                .isEqualTo(new Decision.Ask(null, List.of(), List.of(user("q1")), true));
    }

    @Test
    void theAppAsksNoQuestionThatTheChatHasEverHad() {
        turns(1);
        replaced("old", "old");

        assertThat(new Sent("q1", ONCE).decide()).isEqualTo(new Decision.NothingNew());
        assertThat(new Sent("old", ONCE).decide()).isEqualTo(new Decision.NothingNew());
        assertAdds(new Sent("q2", ONCE), null);
    }

    @Test
    void aQuestionCannotHaveAnAnswersId() {
        turns(1);

        new Sent("a1", SEND).isRefused("id of an answer");
    }

    @Test
    void onlyAFirstQuestionTakesTheIdOfADeletedChat() {
        deletion = new Snapshot.Deletion(1, false);
        Sent later = new Sent("q", SEND);
        later.followsTurn = true;

        assertAdds(new Sent("q", EITHER), null);
        Stream.of(later, new Sent("q", REDO), new Sent("q", SEND).head("a"), new Sent("q", SEND).parent("a"))
                .forEach(sent -> sent.isRefused("deleted"));

        deletion = new Snapshot.Deletion(1, true);
        assertAdds(new Sent("q", SEND), null);
        new Sent("q", EITHER).isRefused("deleted");
    }

    @Test
    void theLastQuestionCanBeEditedWithOrWithoutItsAnswer() {
        question("q1");
        assertAdds(new Sent("q1", EITHER).saying("Edited"), 10L);

        add(answer("a1", StreamState.COMPLETED), ended("a1", 25));
        assertAdds(new Sent("q1", EITHER).saying("Edited"), 10L);
    }

    @Test
    void anEarlierQuestionIsEditedOnlyByAPageThatNamesItOrHasSeenTheEnd() {
        turns(2);

        new Sent("q1", EITHER).saying("Edited").isRefused(MOVED_ON);
        assertAdds(new Sent("q1", EITHER).saying("Edited").target("q1"), 10L);
        assertAdds(new Sent("q1", EITHER).saying("Edited").head("a2"), 10L);
    }

    @Test
    void aQuestionThatAnotherFollowsIsNotTheLast() {
        question("q1");
        question("q2");

        new Sent("q1", EITHER).saying("Edited").isRefused(MOVED_ON);
    }

    @Test
    void aLateRepeatDoesNotUndoAnEdit() {
        turns(1);
        replaced("q1", "Before");

        new Sent("q1", SEND).saying("Before").isRefused(MOVED_ON);
        assertAdds(new Sent("q1", SEND).saying("Before").head("a1"), 10L);
    }

    @Test
    void aQuestionWhoseAnswerIsRunningIsARepeat() {
        turns(1);
        running(2);

        assertThat(new Sent("q2", REDO).decide()).isEqualTo(new Decision.Repeat(40, 0));
        assertAnswersAgain(new Sent("q2", REDO).target("a2"), 31L);
    }

    @Test
    void theRequestsIdTellsARepeatFromARegenerate() {
        turns(2);
        Sent sent = new Sent("q2", EITHER);

        assertThat(new Sent("q2", SEND).decide()).isEqualTo(new Decision.Repeat(40, 0));
        assertAnswersAgain(sent, 31L);
        sent.requestId = "another";
        assertAnswersAgain(sent, 31L);
        sent.requestId = "a2";
        assertThat(sent.decide()).isEqualTo(new Decision.Repeat(40, 0));
    }

    @Test
    void aRepeatIsStillOneAfterATurnThatWasQueuedBehindItOrAPersonsMessage() {
        question("q1");
        add(answer("a1", StreamState.COMPLETED), ended("a1", 45));
        running(2);
        add(ChatMessage.assistant("note", "Hello"), null);

        assertThat(new Sent("q1", SEND).decide()).isEqualTo(new Decision.Repeat(20, 0));
    }

    @Test
    void aRepeatAfterALaterTurnReplacesNothing() {
        turns(1);
        running(2);

        new Sent("q1", SEND).head("a2").isRefused(MOVED_ON);
        new Sent("q1", REDO).isRefused("in progress");
    }

    @Test
    void aQuestionBeforeTheRowsThatWereReadIsNoRepeatOfTheirFirstAnswer() {
        turns(2);
        newestFirst.subList(1, 4).clear();

        new Sent("q1", SEND).isRefused(MOVED_ON);
    }

    @Test
    void anEarlierAnswerIsRegeneratedOnlyByAPageThatNamesItOrHasSeenTheEnd() {
        turns(2);

        new Sent("q1", REDO).isRefused(MOVED_ON);
        assertAnswersAgain(new Sent("q1", REDO).target("a1"), 11L);
        assertAnswersAgain(new Sent("q1", REDO).head("a2"), 11L);
    }

    @Test
    void aStoredQuestionWithoutAnAnswerGetsOne() {
        question("q1");

        assertAnswersAgain(new Sent("q1", SEND), null);
    }

    @Test
    void aPersonsReplyIsNotTheAnswerThatARepeatAsksFor() {
        question("q1");
        add(ChatMessage.assistant("reply", "Hello"), null);

        new Sent("q1", SEND).isRefused(MOVED_ON);
    }

    private static void assertAdds(Sent sent, Long cutFrom) {
        assertThat(sent.decide()).isEqualTo(new Decision.Ask(cutFrom, List.of(), List.of(sent.message)));
    }

    private static void assertAnswersAgain(Sent sent, Long cutFrom) {
        assertThat(sent.decide()).isEqualTo(new Decision.Ask(cutFrom, List.of(), List.of()));
    }

    /** Each answer has ended before the next question. */
    private void turns(int count) {
        for (int n = 1; n <= count; n++) {
            question("q" + n);
            add(answer("a" + n, StreamState.COMPLETED), ended("a" + n, 20L * n + 5));
        }
    }

    private void running(int n) {
        question("q" + n);
        add(answer("a" + n, StreamState.OPEN), new Entry.Origin("stream", 0, null, null, null, false, null));
        open.add(new Snapshot.Open(last.seq(), "a" + n, "stream"));
    }

    private void question(String id) {
        add(user(id), null);
    }

    private void replaced(String id, String text) {
        long digest = MessageRow.digest(ChatMessage.user(id, text));
        know(new Snapshot.Head(1, id, ChatMessage.Role.USER, Instant.EPOCH, digest));
    }

    /** A message is created at the second of its seq. */
    private void add(ChatMessage message, Entry.Origin origin) {
        long seq = 10L * (newestFirst.size() + 1);
        Snapshot.Head head = new Snapshot.Head(seq, message.id(), message.role(), null, MessageRow.digest(message));
        know(head);
        last = new Entry(seq, message, origin, null);
        newestFirst.add(
                0,
                new Snapshot.Row(
                        head,
                        message.state().name(),
                        Instant.ofEpochSecond(seq),
                        0,
                        null,
                        null,
                        origin == null ? null : origin.stream(),
                        0,
                        origin == null ? null : origin.requestId(),
                        false,
                        origin == null ? null : origin.endedAt(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        0));
    }

    private void know(Snapshot.Head head) {
        known.computeIfAbsent(head.id(), id -> new ArrayList<>()).add(head);
    }

    private static Entry.Origin ended(String requestId, long second) {
        return new Entry.Origin("stream", 0, requestId, null, null, false, Instant.ofEpochSecond(second));
    }

    private static ChatMessage user(String id) {
        return ChatMessage.user(id, id);
    }

    private static ChatMessage answer(String id, StreamState state, Part... parts) {
        return new ChatMessage(id, ChatMessage.Role.ASSISTANT, List.of(parts), state);
    }

    private final class Sent {

        private final Submission.Intent intent;
        private ChatMessage message;
        private Submission.Results results = Submission.Results.NONE;
        private List<ChatMessage> unanswered = List.of();
        private boolean followsTurn;
        private String target;
        private String parent;
        private String head;
        private Set<String> shown = Set.of();
        private String requestId;

        Sent(String id, Submission.Intent intent) {
            this.message = user(id);
            this.intent = intent;
        }

        Sent saying(String text) {
            message = ChatMessage.user(message.id(), text);
            return this;
        }

        Sent target(String id) {
            target = id;
            return this;
        }

        Sent parent(String id) {
            parent = id;
            return this;
        }

        Sent head(String id) {
            head = id;
            return this;
        }

        Sent showing(String id) {
            shown = Set.of(id);
            return this;
        }

        Decision decide() {
            var place = new Submission.Place(target, parent, head, shown);
            var question = new Submission.Question(results, unanswered, message, intent, followsTurn, place);
            var chat =
                    new Snapshot("chat", Query.NONE, null, new Revision(0, 0, 0), deletion, known, open, newestFirst);
            return new QuestionRules(question, chat, last).decide(requestId);
        }

        void isRefused(String reason) {
            assertThatThrownBy(this::decide).isInstanceOf(Refusal.class).hasMessageContaining(reason);
        }
    }
}

package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.CANCELLED;
import static dev.workflowstream.StreamState.COMPLETED;
import static dev.workflowstream.StreamState.FAILED;
import static dev.workflowstream.StreamState.OPEN;
import static dev.workflowstream.faults.Conversation.Kind.ASK;
import static dev.workflowstream.faults.Conversation.Kind.EDIT;
import static dev.workflowstream.faults.Conversation.Kind.REGENERATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.ChatChecker.Failover;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.ChatPage.Response;
import dev.workflowstream.faults.Conversation.Kind;
import dev.workflowstream.faults.Conversation.Sight;
import dev.workflowstream.faults.Conversation.Turn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The chaos test proves only as much about chats as their checker can catch. Times are in seconds. */
class ChatCheckerTest {

    private static final Message Q1 = question("q1", "user1-a");
    private static final Message A1 = answer("a1", Q1);
    private static final Message Q2 = question("q2", "user1-b");
    private static final Message A2 = answer("a2", Q2);
    private static final Message EDITED = question("q1", "user1-c");
    private static final Message A3 = answer("a3", EDITED);

    final Conversation conversation = new Conversation(new ChatPage("user1", "chat"));
    final List<Failover> failovers = new ArrayList<>();
    Instant nodeExit = Instant.MAX;

    @BeforeEach
    void converse() {
        turn(ASK, Q1, A1, 10);
        turn(ASK, Q2, A2, 20);
    }

    @Test
    void aSoundHistoryPasses() {
        sight("user2", "history", 403, "", 15);
        sight("user1", "history", 200, Q1.text(), 15);
        sight("user1", ChatWorkload.ASK, 503, "", 15);

        assertThat(problems(Q1, A1, Q2, A2)).isEmpty();
    }

    @Test
    void aLostOrShortenedTurnIsCaught() {
        assertThat(problems(Q1, A1)).containsExactly("lost");
        assertThat(problems(Q1, A1, Q2)).containsExactly("lost");
        assertThat(problems(Q1, A1, A2)).containsExactly("unexpected", "lost");
        assertThat(problems(Q1, A1, Q2, half(A2, FAILED))).containsExactly("lost");
        assertThat(problems(Q1, A1, Q2, half(A2, COMPLETED))).containsExactly("unexpected", "lost");
    }

    @Test
    void aTurnThatIsStoredTwiceIsCaught() {
        assertThat(problems(Q1, A1, Q2, A2, Q2, A2)).containsOnly("duplicate");
        assertThat(problems(Q1, A1, Q2, A2, answer("again", Q2))).containsExactly("unexpected");
    }

    @Test
    void aWatchersGapOrDuplicateIsCaught() {
        String whole = A1.text();
        String first = delta(whole.substring(0, 3));
        String rest = delta(whole.substring(3));
        String asked = event("added", Q1);
        String begun = event("added", Message.answer("a1", "", OPEN));
        String ended = event("changed", A1);

        assertThat(watched("user1", asked, begun, first, rest, ended)).isEmpty();
        assertThat(watched("user1", asked, begun, rest, ended)).containsExactly("garbled");
        assertThat(watched("user1", asked, begun, first, first, rest, ended)).containsExactly("garbled");
        assertThat(watched("user1", asked, asked, begun, ended)).containsExactly("unfit");
        assertThat(watched("user1", asked, begun, first, begun.replace("added", "changed"), ended))
                .containsExactly("rewound");
        assertThat(watched("user1", asked, begun, first, rest)).containsExactly("behind");
        assertThat(watched("stranger", asked, begun, ended)).containsExactly("foreign");
    }

    private static String event(String type, Message message) {
        ObjectNode json = message.toJson();
        json.putObject("metadata").put("state", String.valueOf(message.state()));
        return json.objectNode().put("type", type).set("message", json).toString();
    }

    private static String delta(String text) {
        return JsonMapper.shared().writeValueAsString(Map.of("type", "delta", "id", "a1", "index", 0, "text", text));
    }

    private static List<String> watched(String user, String... events) {
        var watch =
                new WatchChecker.Watch(new ChatPage(user, "chat"), List.of(events), Set.of(200), 1, List.of(Q1, A1));
        return WatchChecker.violations(watch).stream()
                .map(each -> each.substring(0, each.indexOf(':')))
                .toList();
    }

    @Test
    void swappedTurnsAreCaught() {
        assertThat(problems(Q2, A2, Q1, A1)).containsExactly("out of order");
    }

    @Test
    void anOpenAnswerIsCaughtEvenIfItsTurnIsExcused() {
        failOver(19, 21);
        nodeExit = at(21);

        assertThat(problems(Q1, A1, Q2, half(A2, OPEN))).containsExactly("open");
    }

    @Test
    void anUndoneEditIsCaught() {
        turn(EDIT, EDITED, A3, 30);

        assertThat(problems(EDITED, A3)).isEmpty();
        assertThat(problems(EDITED, A3, Q2, A2)).containsExactly("revived");
        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("revived", "revived", "lost");
    }

    @Test
    void aRegenerateReplacesNothingBeforeItsQuestion() {
        Message again = answer("again", Q2);
        turn(REGENERATE, Q2, again, 30);

        assertThat(problems(Q1, A1, Q2, again)).isEmpty();
        assertThat(problems(Q2, again)).containsExactly("lost");
    }

    @Test
    void aTurnThatNeverGotItsAnswerIsCaught() {
        turn(EDIT, EDITED, null, 30);

        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("unanswered");
    }

    @Test
    void aWrongAnswerOnThePageIsCaught() {
        Message wrong = Message.answer("a3", A1.text(), COMPLETED);
        turn(EDIT, EDITED, wrong, 30);

        assertThat(problems(EDITED, wrong)).containsExactly("garbled", "unexpected");
    }

    @Test
    void anAnswerMayFailOnlyIfItsNodeLeft() {
        turn(EDIT, EDITED, half(A3, FAILED), 30);

        assertThat(problems(EDITED, half(A3, FAILED))).containsExactly("unfinished");
        nodeExit = at(29);
        assertThat(problems(EDITED, half(A3, FAILED))).isEmpty();
    }

    @Test
    void anAnswerThatSomebodyElseStoppedIsCaught() {
        turn(EDIT, EDITED, half(A3, CANCELLED), 30);

        assertThat(problems(EDITED, half(A3, CANCELLED))).containsExactly("unfinished");
    }

    @Test
    void aStoppedAnswerMayGoOnOnlyIfAFailoverMayHaveLostTheStop() {
        stoppedTurn(204);
        failOver(31, 32);
        failovers.add(new Failover(at(28), at(31), true));
        assertThat(problems(EDITED, A3)).containsExactly("lost");

        failOver(28, 31);
        assertThat(problems(EDITED, A3)).isEmpty();
    }

    @Test
    void aStopThatWasNotAcknowledgedExcusesOnlyALongerAnswer() {
        stoppedTurn(503);
        failovers.add(new Failover(at(28), at(31), true));

        assertThat(problems(EDITED, A3)).isEmpty();
        assertThat(problems(EDITED)).containsExactly("lost");
        assertThat(problems(EDITED, answer("other", EDITED))).containsExactly("lost");
        assertThat(problems(EDITED, Message.answer(A3.id(), "", CANCELLED))).containsExactly("lost");
    }

    @Test
    void aFailoverExcusesOnlyTheTurnOfANodeThatLeftBeforeItCouldRepair() {
        failOver(19, 21);
        assertThat(problems(Q1, A1)).containsExactly("lost");

        nodeExit = at(21).plus(ChatChecker.REPAIR);
        assertThat(problems(Q1, A1)).containsExactly("lost");

        nodeExit = at(22);
        assertThat(problems(Q1, A1)).isEmpty();
        assertThat(problems()).as("the replica had the first turn").containsExactly("lost");
    }

    @Test
    void aFailoverExcusesATurnThatEndedMoreThanALeaseBeforeIt() {
        failOver(9, 21);

        assertThat(problems(Q2, A2)).isEmpty();
        assertThat(problems()).containsExactly("lost");
    }

    @Test
    void aFailoverDoesNotExcuseALaterTurn() {
        failOver(12, 15);
        nodeExit = at(16);

        assertThat(problems(Q1, A1)).containsExactly("lost");
    }

    @Test
    void aDeletedChatMayBeBackOnlyIfAnAsynchronousReplicaLackedTheDeletion() {
        conversation.deletion = new Conversation.Deletion(at(29), at(30));
        assertThat(problems()).isEmpty();

        failOver(31, 32);
        failovers.add(new Failover(at(28), at(31), true));
        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("revived");

        failOver(28, 31);
        assertThat(problems(Q1, A1, Q2, A2)).isEmpty();
    }

    @Test
    void anotherUsersMessageIsCaught() {
        assertThat(problems(Q1, A1, Q2, A2, question("q3", "user2-a"))).containsExactly("unexpected");

        sight("user1", ChatWorkload.ASK, 200, "user2-a", 15);
        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("foreign");
    }

    @Test
    void anotherUsersListEntryIsCaught() {
        Response list = new Response(200, "[{\"id\":\"a\",\"title\":\"user1\"},{\"id\":\"b\",\"title\":\"user10\"}]");

        assertThat(ChatChecker.violations(new Sight("user1", "list", list, at(1), at(1))))
                .singleElement()
                .asString()
                .startsWith("foreign");
    }

    @Test
    void aChatThatItsOwnersListLacksIsCaught() {
        assertThat(ChatChecker.violations(conversation, failovers, List.of(Q1, A1, Q2, A2), false))
                .singleElement()
                .asString()
                .startsWith("unlisted");
    }

    @Test
    void anotherUserIsAdmittedOnlyUntilALostChatIsRepaired() {
        sight("user2", "stop", 204, "", 13);
        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("admitted");

        failOver(9, 12);
        assertThat(problems(Q1, A1, Q2, A2)).isEmpty();

        sight("user2", "stop", 204, "", 19);
        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("admitted");
    }

    @Test
    void anotherUserMayTakeAnIdOnlyWhileItIsFree() {
        failOver(9, 12);
        sight("user2", ChatWorkload.ASK, 200, "", 19);
        assertThat(problems()).containsExactly("admitted", "lost", "lost");

        sight("user2", ChatWorkload.ASK, 200, "", 13);
        assertThat(problems()).isEmpty();
    }

    @Test
    void anotherUsersDeleteExcusesALossOnlyWhileTheChatIsLost() {
        failOver(9, 12);
        sight("user2", ChatWorkload.DELETE, 403, "", 13);
        sight("user2", ChatWorkload.DELETE, 204, "", 19);
        assertThat(problems()).containsExactly("admitted", "lost", "lost");

        sight("user2", ChatWorkload.DELETE, 204, "", 13);
        assertThat(problems()).containsExactly("admitted");
    }

    @Test
    void aServerErrorIsCaught() {
        sight("user1", ChatWorkload.ASK, 500, "", 15);

        assertThat(problems(Q1, A1, Q2, A2)).containsExactly("server error");
    }

    private void turn(Kind kind, Message question, Message answer, int ended) {
        conversation.turns.add(new Turn(kind, question, answer, false, 1, at(ended - 1), at(ended), () -> nodeExit));
    }

    private void stoppedTurn(int statusOfStop) {
        conversation.turns.add(new Turn(EDIT, EDITED, half(A3, CANCELLED), true, 1, at(29), at(30), () -> nodeExit));
        sight("user1", ChatWorkload.STOP, statusOfStop, "", 30);
    }

    private void sight(String user, String route, int status, String body, int time) {
        conversation.sights.add(new Sight(user, route, new Response(status, body), at(time), at(time)));
    }

    private void failOver(int replayed, int time) {
        failovers.add(new Failover(at(replayed), at(time), false));
    }

    private List<String> problems(Message... stored) {
        return ChatChecker.violations(conversation, failovers, List.of(stored), true).stream()
                .map(violation -> violation.substring(0, violation.indexOf(':')))
                .toList();
    }

    private static Message question(String id, String label) {
        return Message.question(id, new Script(label, 2, false));
    }

    private static Message answer(String id, Message question) {
        return Message.answer(id, Script.of(question.text()).answer(), COMPLETED);
    }

    private static Message half(Message answer, StreamState state) {
        return Message.answer(
                answer.id(), answer.text().substring(0, answer.text().length() / 2), state);
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }
}

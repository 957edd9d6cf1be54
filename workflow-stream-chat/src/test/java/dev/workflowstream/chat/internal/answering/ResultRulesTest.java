package dev.workflowstream.chat.internal.answering;

import static dev.workflowstream.chat.Part.Approval.Status.APPROVED;
import static dev.workflowstream.chat.Part.Approval.Status.DENIED;
import static dev.workflowstream.chat.Part.Approval.Status.EXPIRED;
import static dev.workflowstream.chat.Part.Approval.Status.REQUESTED;
import static dev.workflowstream.chat.internal.answering.Submission.Verdict.Choice.APPROVE;
import static dev.workflowstream.chat.internal.answering.Submission.Verdict.Choice.DENY;
import static dev.workflowstream.chat.internal.answering.Submission.Verdict.Choice.DISMISS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission.Results;
import dev.workflowstream.chat.internal.answering.Submission.Verdict;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What decisions and a page's results mean for an answer. */
class ResultRulesTest {

    private static final long SEQ = 7;
    private static final Instant DEADLINE = Instant.ofEpochSecond(100);
    private static final ChatUser MANAGER = ChatUser.named("manager");
    private static final Part STEP = new Part.Step();
    private static final Part.ToolResult YES = Part.ToolResult.of("page", "yes");
    private static final Part NOBODY_APPROVED =
            Part.ToolResult.error("a", "Nobody approved the call, so the tool was not run.");

    private final List<Part> parts = new ArrayList<>(List.of(STEP));
    private StreamState state = StreamState.COMPLETED;
    private int firstPart;
    private JsonNode request;
    private boolean isLast = true;
    private Instant now = DEADLINE.minusMillis(1);

    @Test
    void anApprovalIsStoredWithItsMakerAndLeavesTheCallDue() {
        has(call("a"), approval("a", REQUESTED));

        assertThat(decide(verdicts(verdict("a", APPROVE))))
                .isEqualTo(new Decision.Amend(with(approval("a", APPROVED)), 3, true, false, true));
    }

    @Test
    void aDenialGivesTheCallItsResultWithTheReason() {
        has(call("a"), approval("a", REQUESTED));

        Decision decision = decide(verdicts(new Verdict("answer_a", "a", DENY, "Too old")));

        List<Part> denied = with(
                new Part.Approval("answer_a", "a", DENIED, DEADLINE, MANAGER, "Too old"),
                Part.ToolResult.error("a", "The user denied the call, so the tool was not run. Reason: Too old"),
                STEP);
        assertThat(decision).isEqualTo(new Decision.Amend(denied, 3, true, false, true));
    }

    @Test
    void theAnswerWaitsForItsOtherRequests() {
        has(call("a"), call("b"), approval("a", REQUESTED), approval("b", REQUESTED));

        assertThat(decide(verdicts(verdict("a", APPROVE))))
                .isEqualTo(new Decision.Amend(with(approval("a", APPROVED)), 5, false, false, true));
    }

    @Test
    void aDialectThatDecidesAllMayLeaveNoRequestOut() {
        has(call("a"), call("b"), approval("a", REQUESTED), approval("b", REQUESTED));
        Results one = new Results(null, Map.of(), List.of(verdict("a", APPROVE)), true);
        Results both = new Results(null, Map.of(), List.of(verdict("a", APPROVE), verdict("b", APPROVE)), true);

        assertRefused(one, 400, "every open interrupt");
        assertThat(decide(both))
                .isEqualTo(new Decision.Amend(
                        with(approval("a", APPROVED), approval("b", APPROVED)), 5, true, false, true));

        has(approval("a", APPROVED));
        assertThat(decide(one)).isEqualTo(new Decision.Repeat(SEQ, 6));
    }

    @Test
    void aDecisionIsSafeToRepeatButNotToReverse() {
        has(call("a"), approval("a", REQUESTED), approval("a", APPROVED), Part.ToolResult.of("a", "paid"));
        has(call("b"), approval("b", REQUESTED), approval("b", DENIED), Part.ToolResult.error("b", "denied"));

        assertThat(decide(verdicts(verdict("a", APPROVE)))).isEqualTo(new Decision.Repeat(SEQ, 4));
        assertThat(decide(verdicts(verdict("a", DISMISS)))).isEqualTo(new Decision.Repeat(SEQ, 4));
        assertThat(decide(verdicts(verdict("b", DENY)))).isEqualTo(new Decision.Repeat(SEQ, 8));
        assertRefused(verdicts(verdict("a", DENY)), 409, "approved already");
        assertRefused(verdicts(verdict("b", APPROVE)), 409, "denied already");
    }

    @Test
    void aDecisionMustFitARequestAndItsCall() {
        has(call("a"), approval("a", REQUESTED));

        assertRefused(verdicts(verdict("a", APPROVE), verdict("other", APPROVE)), 404, "no such request");
        assertRefused(verdicts(new Verdict("answer_a", "other", APPROVE, null)), 400, "not that of this tool call");
    }

    @Test
    void atItsDeadlineARequestExpiresAndCannotBeApproved() {
        has(call("a"), approval("a", REQUESTED));
        assertThat(decide(verdicts())).isEqualTo(new Decision.NothingNew());

        now = DEADLINE;

        assertRefused(verdicts(verdict("a", APPROVE)), 409, "expired");
        Decision expired =
                new Decision.Amend(with(approval("a", EXPIRED), NOBODY_APPROVED, STEP), 3, true, false, true);
        assertThat(decide(verdicts())).isEqualTo(expired);
        assertThat(decide(verdicts(verdict("a", DISMISS)))).isEqualTo(expired);
    }

    @Test
    void aRequestWithoutADeadlineNeverExpires() {
        has(call("a"), new Part.Approval("answer_a", "a", REQUESTED, null, null, null));
        now = Instant.MAX;

        assertThat(decide(verdicts())).isEqualTo(new Decision.NothingNew());
    }

    @Test
    void aRepeatedDecisionRunsTheToolOfAFailedAnswerThoughTheChatHasGoneOn() {
        has(call("a"), approval("a", REQUESTED), approval("a", APPROVED));
        state = StreamState.FAILED;
        isLast = false;

        assertThat(decide(verdicts(verdict("a", APPROVE)))).isEqualTo(new Decision.Amend(with(), 4, true, false, true));
        assertThat(decide(verdicts())).isEqualTo(new Decision.NothingNew());
    }

    @Test
    void aRepeatedDecisionContinuesAFailedAnswerUntilItsUserMovesOn() {
        has(call("a"), approval("a", REQUESTED), approval("a", APPROVED), Part.ToolResult.of("a", "paid"), STEP);
        state = StreamState.FAILED;

        assertThat(decide(verdicts(verdict("a", APPROVE)))).isEqualTo(new Decision.Amend(with(), 4, true, false, true));
        isLast = false;
        assertThat(decide(verdicts(verdict("a", APPROVE)))).isEqualTo(new Decision.Repeat(SEQ, 4));
    }

    @Test
    void aRepeatedDecisionDoesNotContinueAFailedAnswerThatWaits() {
        has(call("a"), call("b"), approval("a", REQUESTED), approval("b", REQUESTED), approval("a", APPROVED));
        state = StreamState.FAILED;

        assertThat(decide(verdicts(verdict("a", APPROVE)))).isEqualTo(new Decision.Repeat(SEQ, 6));
    }

    @Test
    void aPagesResultIsTakenUntilItsUserMovesOn() {
        has(call("a"), approval("a", REQUESTED), approval("a", APPROVED), Part.ToolResult.of("a", "paid"));
        has(STEP, pageCall("page"));
        Decision taken = new Decision.Amend(with(YES, STEP), 8, true, true, false);

        assertThat(decide(result("answer"))).isEqualTo(taken);
        isLast = false;
        assertThat(decide(result("answer"))).isEqualTo(new Decision.NothingNew());
        request = StoredJson.object();
        assertThat(decide(result("answer"))).isEqualTo(taken);
    }

    @Test
    void aPagesResultWaitsForTheApprovalOfItsStep() {
        has(call("a"), pageCall("page"), approval("a", REQUESTED));

        assertThat(decide(new Results("answer", Map.of("page", YES), List.of(), true)))
                .isEqualTo(new Decision.Amend(with(YES), 5, false, true, true));
    }

    @Test
    void aPageMustSendAllItsResults() {
        has(pageCall("page"), pageCall("other"));

        assertRefused(result("answer"), 400, "'other' has no result");
    }

    @Test
    void aPageCannotGiveTheResultOfTheServersTool() {
        has(call("page"), approval("page", REQUESTED));

        assertThat(decide(result("answer"))).isEqualTo(new Decision.NothingNew());
    }

    @Test
    void resultsAreARepeatOnlyIfTheyNameAnAnswerThatIsGoingOn() {
        has(pageCall("page"), YES, STEP);
        firstPart = 3;
        assertThat(decide(result("answer"))).isEqualTo(new Decision.NothingNew());

        state = StreamState.OPEN;
        assertThat(decide(result("answer"))).isEqualTo(new Decision.Repeat(SEQ, 3));
        assertThat(decide(result(null))).isEqualTo(new Decision.NothingNew());

        firstPart = 0;
        assertThat(decide(result("answer"))).isEqualTo(new Decision.NothingNew());
    }

    private Decision decide(Results sent) {
        var origin = new Entry.Origin("stream", firstPart, null, null, request, false, null);
        var answer = new Entry(SEQ, new ChatMessage("answer", ChatMessage.Role.ASSISTANT, parts, state), origin, null);
        return new ResultRules(sent, answer, isLast, MANAGER, now).decide();
    }

    private void assertRefused(Results sent, int status, String reason) {
        assertThatThrownBy(() -> decide(sent))
                .hasMessageContaining(reason)
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.status().value()).isEqualTo(status));
    }

    private void has(Part... more) {
        parts.addAll(List.of(more));
    }

    private List<Part> with(Part... more) {
        return Stream.concat(parts.stream(), Stream.of(more)).toList();
    }

    private static Results result(String messageId) {
        return new Results(messageId, Map.of("page", YES), List.of());
    }

    private static Results verdicts(Verdict... verdicts) {
        return new Results("answer", Map.of(), List.of(verdicts));
    }

    private static Verdict verdict(String callId, Verdict.Choice choice) {
        return new Verdict("answer_" + callId, null, choice, null);
    }

    private static Part approval(String callId, Part.Approval.Status status) {
        ChatUser by = status == APPROVED || status == DENIED ? MANAGER : null;
        return new Part.Approval("answer_" + callId, callId, status, DEADLINE, by, null);
    }

    private static Part call(String id) {
        return Part.ToolCall.of(id, "refund", Map.of());
    }

    private static Part pageCall(String id) {
        return Part.ToolCall.forClient(id, "confirm", Map.of());
    }
}

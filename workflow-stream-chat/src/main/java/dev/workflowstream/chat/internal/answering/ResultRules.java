package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Part.Approval.Status;
import dev.workflowstream.chat.internal.answering.Submission.Verdict;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.tools.Approvals;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides on results and verdicts for one answer. It takes from a verdict only its choice and its reason, and refuses all
 * of a submission if any of it does not fit.
 *
 * @param isLast whether no message follows the answer
 */
record ResultRules(
        Submission.Results sent,
        Entry answer,
        boolean isLast,
        @Nullable ChatUser requester,
        Instant now) {

    Decision decide() {
        List<Part> stored = answer.message().parts();
        Draft draft = new Draft(stored);
        boolean takesResults = addResults(draft);
        int firstPart = draft.parts().size();
        for (Verdict verdict : sent.verdicts()) {
            firstPart = Math.min(firstPart, add(verdict, draft) + 1);
        }
        answer.message().withParts(draft.parts()).waitingApprovals().stream()
                .filter(request -> Approvals.isOverdue(request, now))
                .forEach(request -> Approvals.decide(draft, request, Status.EXPIRED, null, null));
        if (sent.decidesAll()
                && !sent.verdicts().isEmpty()
                && draft.parts().size() > stored.size()
                && !answer.message().withParts(draft.parts()).waitingApprovals().isEmpty()) {
            throw Refusal.malformed("'resume' must have an entry for every open interrupt of the answer.");
        }
        if (draft.parts().size() == stored.size() && !triesAgain()) {
            // Results that name no message come with every request, also from a page that has half of the answer.
            boolean repeatsResults = sent.messageId() != null
                    && answer.isOpen()
                    && answer.requireOrigin().firstPart() > 0;
            return !sent.verdicts().isEmpty()
                    ? new Decision.Repeat(answer.seq(), firstPart)
                    : repeatsResults
                            ? new Decision.Repeat(
                                    answer.seq(), answer.requireOrigin().firstPart())
                            : new Decision.NothingNew();
        }
        boolean followsApproval = !sent.verdicts().isEmpty()
                || stored.subList(Math.max(0, stored.lastIndexOf(new Part.Step())), stored.size()).stream()
                        .anyMatch(Part.Approval.class::isInstance);
        boolean goesOn = !ToolCalls.waits(draft.parts());
        if (goesOn && ToolCalls.due(draft.parts()).isEmpty()) {
            draft.add(new Part.Step());
        }
        return new Decision.Amend(draft.parts(), firstPart, goesOn, takesResults, followsApproval);
    }

    /** A decision outlasts the failure of the attempt that it started, so sending it again goes on from there. */
    private boolean triesAgain() {
        List<Part> parts = answer.message().parts();
        return !sent.verdicts().isEmpty()
                && answer.message().state() == StreamState.FAILED
                && !ToolCalls.waits(parts)
                && (stillWaits() || !ToolCalls.due(parts).isEmpty());
    }

    /** An answer keeps its request until its user asks another question. */
    private boolean stillWaits() {
        return isLast || answer.requireOrigin().request() != null;
    }

    private boolean addResults(Draft draft) {
        if (sent.awaitedBy(answer).isEmpty() || !stillWaits()) {
            return false;
        }
        for (Part.ToolCall call : ToolCalls.waitingForClient(draft.parts())) {
            Part.ToolResult result = sent.byCallId().get(call.id());
            if (result == null) {
                throw Refusal.malformed("The tool call '" + call.id() + "' has no result. Send all results together.");
            }
            draft.add(result);
        }
        return true;
    }

    /** Returns the position of the decision. */
    private int add(Verdict verdict, Draft draft) {
        List<Part> parts = draft.parts();
        int position = parts.size() - 1;
        while (position >= 0
                && !(parts.get(position) instanceof Part.Approval each
                        && each.id().equals(verdict.approvalId()))) {
            position--;
        }
        if (position < 0) {
            throw unknownApproval();
        }
        Part.Approval known = (Part.Approval) parts.get(position);
        Status wanted = verdict.choice() == Verdict.Choice.APPROVE ? Status.APPROVED : Status.DENIED;
        Status status =
                known.status() == Status.REQUESTED && Approvals.isOverdue(known, now) ? Status.EXPIRED : known.status();
        if (verdict.callId() != null && !verdict.callId().equals(known.callId())) {
            throw Refusal.malformed("The approval is not that of this tool call.");
        } else if (status == Status.REQUESTED) {
            Approvals.decide(draft, known, wanted, requester, verdict.reason());
            return parts.size();
        } else if (status != wanted && verdict.choice() != Verdict.Choice.DISMISS) {
            throw Refusal.conflict(
                    switch (status) {
                        case APPROVED -> "The tool call has been approved already.";
                        case DENIED -> "The tool call has been denied already.";
                        default -> "The request for approval has expired, and the tool was not run.";
                    });
        }
        return known.status() == Status.REQUESTED ? parts.size() : position;
    }

    static Refusal unknownApproval() {
        return Refusal.notFound("The chat's history has no such request for approval.");
    }
}

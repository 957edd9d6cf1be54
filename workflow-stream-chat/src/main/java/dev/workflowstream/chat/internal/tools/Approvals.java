package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes the parts of approvals. An approval's id begins with its answer's, so a decision needs no search. */
public final class Approvals {

    private static final char SEPARATOR = '_';

    private Approvals() {}

    static Part.Approval request(String answerId, Part.ToolCall call, @Nullable Instant deadline) {
        return new Part.Approval(
                answerId + SEPARATOR + UUID.randomUUID(),
                call.id(),
                Part.Approval.Status.REQUESTED,
                deadline,
                null,
                null);
    }

    /** The id of the answer that an approval would be in. */
    public static String answerOf(String approvalId) {
        return approvalId.substring(0, Math.max(0, approvalId.indexOf(SEPARATOR)));
    }

    /** Adds a decision. Unless that approves, the call gets its result with it, and so can never run. */
    public static void decide(
            Draft answer,
            Part.Approval request,
            Part.Approval.Status status,
            @Nullable ChatUser by,
            @Nullable String reason) {
        answer.add(new Part.Approval(request.id(), request.callId(), status, request.expiresAt(), by, reason));
        if (status != Part.Approval.Status.APPROVED) {
            String why =
                    status == Part.Approval.Status.DENIED ? "The user denied the call" : "Nobody approved the call";
            answer.add(Part.ToolResult.error(
                    request.callId(),
                    why + ", so the tool was not run." + (reason == null ? "" : " Reason: " + reason)));
        }
    }

    public static boolean isOverdue(Part.Approval request, Instant now) {
        return request.expiresAt() != null && !request.expiresAt().isAfter(now);
    }
}

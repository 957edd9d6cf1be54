package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a submission means for a chat. Deciding changes nothing. */
public sealed interface Decision {

    /** The last answer is the one to this submission. */
    record Repeat() implements Decision {}

    /** No tool call waits for these results. */
    record NothingNew() implements Decision {}

    /**
     * The agent is to give a new answer.
     *
     * @param cutFrom the seq of the first message that is replaced, or null if none is
     * @param results those to add to the last answer first
     * @param questions those to add, which are none if a stored one is answered again
     * @param redoes whether the page takes a question that the chat lacks for a stored one, as a failover can cause
     */
    record Ask(@Nullable Long cutFrom, List<Part.ToolResult> results, List<ChatMessage> questions, boolean redoes)
            implements Decision {

        Ask(@Nullable Long cutFrom, List<Part.ToolResult> results, List<ChatMessage> questions) {
            this(cutFrom, results, questions, false);
        }
    }

    /** The agent is to go on with the last answer, which then has these parts, up to the start of its next step. */
    record Continue(List<Part> parts) implements Decision {}

    /**
     * Throws a {@link Refusal} if the submission does not fit the chat.
     *
     * @param chat has the submission's ids and at least two rows, if there are so many
     * @param last the chat's last message, which is open only while its stream is
     */
    static Decision on(Submission submission, @Nullable String requestId, Snapshot chat, @Nullable Entry last) {
        Decision decision = submission instanceof Submission.Question question
                ? new QuestionRules(question, chat, last).decide(requestId)
                : on((Submission.Results) submission, chat, last);
        if ((decision instanceof Ask || decision instanceof Continue) && last != null && last.isOpen()) {
            throw Refusal.conflict("An answer is in progress. Wait for its end, or stop it.");
        }
        return decision;
    }

    private static Decision on(Submission.Results results, Snapshot chat, @Nullable Entry last) {
        if (chat.deletion() != null) {
            throw Refusal.notFound("The chat has been deleted.");
        }
        if (last == null || !results.mayBeFor(last)) {
            return new NothingNew();
        }
        if (results.awaitedBy(last).isEmpty()) {
            // Results that name no message come with every request, also from a page that has half of the answer.
            boolean repeated = results.messageId() != null
                    && last.isOpen()
                    && last.requireOrigin().firstPart() > 0;
            return repeated ? new Repeat() : new NothingNew();
        }
        Draft draft = new Draft(last.message().parts());
        for (Part.ToolCall call : ToolCalls.waitingForClient(last.message().parts())) {
            Part.ToolResult result = results.byCallId().get(call.id());
            if (result == null) {
                throw Refusal.malformed("The tool call '" + call.id() + "' has no result. Send all results together.");
            }
            draft.add(result);
        }
        draft.add(new Part.Step());
        return new Continue(draft.parts());
    }
}

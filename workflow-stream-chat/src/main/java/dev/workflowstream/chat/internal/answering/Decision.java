package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a submission means for a chat. Deciding changes nothing. */
public sealed interface Decision {

    /** The answer with this seq has the submission already. The page lacks its parts from {@code firstPart} on. */
    record Repeat(long seq, int firstPart) implements Decision {}

    /** No tool call waits for these results, or the app has asked this question before. */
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

    /**
     * An answer is to have these parts.
     *
     * @param firstPart the first that the page lacks
     * @param goesOn whether nothing waits any more, so that the agent is asked again
     * @param takesResults whether some of the new parts are results of the page's tools
     * @param followsApproval whether its last calls needed any approval
     */
    record Amend(List<Part> parts, int firstPart, boolean goesOn, boolean takesResults, boolean followsApproval)
            implements Decision {}
}

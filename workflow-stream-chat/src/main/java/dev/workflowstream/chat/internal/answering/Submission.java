package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client has sent, in either dialect. */
public sealed interface Submission {

    /**
     * A question, which may be new, repeated or edited.
     *
     * @param results those for the answer before it, which the server may never have got
     * @param unanswered the client's questions just before it, likewise
     * @param previousId the id of the client's previous question, if it sent one
     * @param anew whether a question that has its answer is to get another
     */
    record Question(
            Results results,
            List<ChatMessage> unanswered,
            ChatMessage message,
            @Nullable String previousId,
            boolean anew)
            implements Submission {}

    /**
     * The tool results that the client has for its last answer. Only those that the server waits for count.
     *
     * @param messageId the answer's id, if the dialect says
     */
    record Results(@Nullable String messageId, Map<String, Part.ToolResult> byCallId) implements Submission {

        public static final Results NONE = new Results(null, Map.of());
    }
}

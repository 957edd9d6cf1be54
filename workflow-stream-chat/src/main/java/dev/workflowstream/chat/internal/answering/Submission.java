package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a client has sent, in either dialect. */
public sealed interface Submission {

    /** The ids whose messages must be known to decide on it. A question's own comes first. */
    List<String> ids();

    /** What the dialect says of a question that the chat may have already. */
    enum Intent {
        /** It is meant as a new one, so a known one is a repeat. */
        SEND,
        /** It is edited, or is to get another answer. */
        REDO,
        /** The dialect has no word for the difference. */
        EITHER
    }

    /**
     * A question, which may be new, repeated or edited.
     *
     * @param results those for the answer before it, which the server may never have got
     * @param unanswered the client's questions just before it, likewise
     * @param followsTurn whether the client shows an earlier question with its answer
     */
    record Question(
            Results results,
            List<ChatMessage> unanswered,
            ChatMessage message,
            Intent intent,
            boolean followsTurn,
            Place place)
            implements Submission {

        @Override
        public List<String> ids() {
            return Stream.concat(
                            Stream.of(message.id(), place.target(), place.parentId(), place.head())
                                    .filter(Objects::nonNull),
                            unanswered.stream().map(ChatMessage::id))
                    .toList();
        }
    }

    /**
     * Where the client says that its question goes.
     *
     * @param target the message that the user has chosen to edit or to regenerate
     * @param parentId the message that the question follows, or {@link #START}
     * @param head the last message that the page has seen, or {@link #START} if it has seen none
     * @param shown the ids of the messages that the client has sent along
     */
    record Place(
            @Nullable String target,
            @Nullable String parentId,
            @Nullable String head,
            Set<String> shown) {

        /** No message has this id. */
        public static final String START = "";
    }

    /**
     * The tool results that the client has for its last answer. Only those that the server waits for count.
     *
     * @param messageId the answer's id, if the dialect says
     */
    record Results(@Nullable String messageId, Map<String, Part.ToolResult> byCallId) implements Submission {

        public static final Results NONE = new Results(null, Map.of());

        @Override
        public List<String> ids() {
            return List.of();
        }

        boolean mayBeFor(Entry last) {
            return last.origin() != null
                    && (messageId == null || messageId.equals(last.message().id()));
        }

        /** Those that the chat's last message waits for. */
        List<Part.ToolResult> awaitedBy(@Nullable Entry last) {
            return last == null || !mayBeFor(last)
                    ? List.of()
                    : ToolCalls.waitingForClient(last.message().parts()).stream()
                            .flatMap(call -> Stream.ofNullable(byCallId.get(call.id())))
                            .toList();
        }
    }
}

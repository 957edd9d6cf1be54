package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.tools.Approvals;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** What a client has sent, in either dialect. */
public sealed interface Submission {

    /** The ids whose messages must be known to decide on it. A question's own comes first. */
    List<String> ids();

    /** What its requester must be allowed at least. */
    default ChatAccess.Action action() {
        return ChatAccess.Action.SEND;
    }

    /** What the dialect says of a question that the chat may have already. */
    enum Intent {
        /** It is meant as a new one, so a known one is a repeat. */
        SEND,
        /** It is edited, or is to get another answer. */
        REDO,
        /** The dialect has no word for the difference. */
        EITHER,
        /** It is the app's own, and is left out if the chat has ever had its id. */
        ONCE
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
     * A decision on an approval.
     *
     * @param callId the call that the client takes it to be about, if the dialect says
     */
    record Verdict(
            String approvalId,
            @Nullable String callId,
            Choice choice,
            @Nullable String reason) {

        private static final int LONGEST_REASON = 1000;

        public enum Choice {
            APPROVE,
            DENY,
            /** The page gives the request up, which denies it unless it is decided already. */
            DISMISS
        }

        public Verdict {
            if (reason != null && reason.codePointCount(0, reason.length()) > LONGEST_REASON) {
                throw Refusal.malformed("A decision's reason has at most 1,000 characters.");
            }
            reason = StringUtils.hasText(reason) ? reason : null;
        }
    }

    /**
     * The tool results and decisions that the client has for one answer. Only the results that the server waits for count.
     *
     * @param messageId the answer's id, if the dialect says
     * @param decidesAll whether the dialect wants a verdict on every request that waits, if there is any verdict
     */
    record Results(
            @Nullable String messageId,
            Map<String, Part.ToolResult> byCallId,
            List<Verdict> verdicts,
            boolean decidesAll)
            implements Submission {

        public static final Results NONE = new Results(null, Map.of(), List.of());

        public Results {
            if (verdicts.stream().map(Verdict::approvalId).distinct().count() < verdicts.size()) {
                throw Refusal.malformed("The request has two decisions on one approval.");
            }
            messageId = messageId == null && !verdicts.isEmpty()
                    ? Approvals.answerOf(verdicts.get(0).approvalId())
                    : messageId;
        }

        public Results(@Nullable String messageId, Map<String, Part.ToolResult> byCallId, List<Verdict> verdicts) {
            this(messageId, byCallId, verdicts, false);
        }

        @Override
        public List<String> ids() {
            return messageId != null && ChatNames.isId(messageId) ? List.of(messageId) : List.of();
        }

        @Override
        public ChatAccess.Action action() {
            return verdicts.isEmpty() ? ChatAccess.Action.SEND : ChatAccess.Action.APPROVE;
        }

        /** Those that a message has calls for. */
        List<Part.ToolResult> awaitedBy(@Nullable Entry answer) {
            return answer == null
                            || answer.origin() == null
                            || !(messageId == null
                                    || messageId.equals(answer.message().id()))
                    ? List.of()
                    : ToolCalls.waitingForClient(answer.message().parts()).stream()
                            .flatMap(call -> Stream.ofNullable(byCallId.get(call.id())))
                            .toList();
        }
    }

    /**
     * Decisions that come with messages which end in a question. If the chat has that question, they are all that is new.
     * AG-UI's client sends no new question without them.
     */
    record Resumption(Results results, Question question) implements Submission {

        @Override
        public List<String> ids() {
            return Stream.concat(question.ids().stream(), results.ids().stream())
                    .toList();
        }

        @Override
        public ChatAccess.Action action() {
            return onlyDismisses() ? ChatAccess.Action.SEND : ChatAccess.Action.APPROVE;
        }

        Submission in(Snapshot chat) {
            Snapshot.Head known = chat.find(question.message().id()).orElse(null);
            if (known != null
                    && chat.find(results.messageId())
                            .map(answer -> answer.seq() > known.seq())
                            .orElse(!onlyDismisses())) {
                return results;
            } else if (onlyDismisses()) {
                return question;
            }
            throw Refusal.malformed(
                    "A run cannot both resolve an interrupt and ask a new question. Send the decision first.");
        }

        private boolean onlyDismisses() {
            return results.verdicts().stream().allMatch(verdict -> verdict.choice() == Verdict.Choice.DISMISS);
        }
    }
}

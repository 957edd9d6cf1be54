package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.history.ChatRows;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** Takes queued questions back. Any thread that may block may call. */
public record Withdrawals(ChatStore store) {

    /** So many versions of an answer may lie between a question and the one in the history. */
    private static final int MOST_VERSIONS = 100;

    /** What a snapshot must have for {@link #withdraw}. */
    public static Query query(String questionId) {
        return Query.before(questionId, 1);
    }

    /**
     * It is safe to repeat. An answer that is no longer in the history does not begin, so its stop may come later.
     *
     * @param mayRemove says whether the caller may remove a question
     */
    public void withdraw(Snapshot chat, String questionId, Predicate<Snapshot.Row> mayRemove) {
        Snapshot.Head question = chat.find(questionId)
                .filter(head -> head.role() == ChatMessage.Role.USER)
                .orElse(null);
        if (question == null && chat.versions(questionId).isEmpty()) {
            throw Refusal.notFound("The chat has no question with this id.");
        } else if (question == null) {
            return;
        }
        Snapshot turn = turnOf(chat, question);
        List<Snapshot.Row> rows = turn.rows().stream()
                .filter(row -> row.head().replacedAt() == null)
                .limit(2)
                .toList();
        if (rows.size() < 2 || rows.get(1).stream() == null || rows.get(1).firstPart() > 0) {
            throw notQueued();
        } else if (!mayRemove.test(rows.get(0))) {
            throw Refusal.conflict("That would remove a message that somebody else has written.");
        }
        long answer = rows.get(1).head().seq();
        ObjectNode change = ChatRows.change("withdraw", chat.chatId())
                .put("question", question.seq())
                .put("answer", answer);
        // A write whose reply was lost is repeated, and may then find its own work.
        if (!store.rows().write(change).equals(ChatRows.DONE)
                && store.transcripts()
                        .readMore(chat, query(questionId), -1)
                        .find(questionId)
                        .isPresent()) {
            throw notQueued();
        }
        turn.openAt(answer).ifPresent(open -> store.endings().stop(chat.chatId(), open));
    }

    /** The id of the first answer that a question has had. */
    Optional<String> answerTo(Snapshot chat, Snapshot.Head question) {
        return turnOf(chat, question).rows().stream()
                .skip(1)
                .findFirst()
                .filter(row -> row.stream() != null)
                .map(row -> row.head().id());
    }

    private Snapshot turnOf(Snapshot chat, Snapshot.Head question) {
        return store.transcripts().readMore(chat, Query.after(question.seq() - 1, MOST_VERSIONS), -1);
    }

    private static Refusal notQueued() {
        return Refusal.conflict("The question is not in the queue. Its answer has begun.");
    }
}

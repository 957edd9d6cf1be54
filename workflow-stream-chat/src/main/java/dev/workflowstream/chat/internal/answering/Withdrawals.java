package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ChatRows;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Takes queued questions back. Any thread that may block may call. */
public record Withdrawals(ChatStore store) {

    /** So many versions of an answer may lie between a question and the one in the history. */
    private static final int MOST_VERSIONS = 100;

    /** What a snapshot must have for {@link #withdraw}. */
    public static Query query(String questionId) {
        return Query.before(questionId, 1);
    }

    /**
     * Stops the answer first, so that it cannot begin, and looks again. It is safe to repeat.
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
        Snapshot.Row answer = rows.get(1);
        String stream = requireNonNull(answer.stream());
        if (turn.queued().contains(answer.head().id()) && !store.transcripts().hasBegun(stream)) {
            store.endings().stop(chat.chatId(), turn.openAt(answer.head().seq()).orElseThrow());
        } else if (!answer.state().equals(StreamState.CANCELLED.name())) {
            throw notQueued();
        }
        if (!isEmpty(chat, answer.head().seq())) {
            throw Refusal.conflict("The question's answer had begun. It is stopped, and stays in the history.");
        }
        store.rows()
                .write(ChatRows.change("withdraw", chat.chatId())
                        .put("from", question.seq())
                        .put("to", answer.head().seq() + 1));
    }

    /** The id of the first answer that a question has had. */
    Optional<String> answerTo(Snapshot chat, Snapshot.Head question) {
        return turnOf(chat, question).rows().stream()
                .skip(1)
                .findFirst()
                .filter(row -> row.stream() != null)
                .map(row -> row.head().id());
    }

    private boolean isEmpty(Snapshot chat, long seq) {
        Transcripts transcripts = store.transcripts();
        try (Room.Lease lease = Room.UNLIMITED.lease()) {
            return transcripts
                    .messages(transcripts.load(transcripts.readMore(chat, Query.upTo(seq, 1), 0), lease), lease)
                    .stream()
                    .allMatch(answer -> answer.parts().stream().allMatch(Part.Step.class::isInstance));
        }
    }

    private Snapshot turnOf(Snapshot chat, Snapshot.Head question) {
        return store.transcripts().readMore(chat, Query.after(question.seq() - 1, MOST_VERSIONS), -1);
    }

    private static Refusal notQueued() {
        return Refusal.conflict("The question is not in the queue. Its answer has begun.");
    }
}

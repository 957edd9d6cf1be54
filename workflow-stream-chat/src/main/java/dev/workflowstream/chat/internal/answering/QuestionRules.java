package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission.Intent;
import dev.workflowstream.chat.internal.answering.Submission.Place;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.MessageRow;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.Snapshot.Head;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;

/** Decides on a question. A page may replace messages only if it says so, or shows that it has seen them. */
record QuestionRules(
        Submission.Question question,
        Snapshot chat,
        @Nullable Entry last) {

    Decision decide(@Nullable String requestId) {
        if (chat.deletion() != null && goesOn(chat.deletion())) {
            throw Refusal.notFound("The chat has been deleted.");
        }
        if (question.intent() == Intent.ONCE
                && !chat.versions(question.message().id()).isEmpty()) {
            return new Decision.NothingNew();
        }
        Head known = chat.find(question.message().id()).orElse(null);
        if (known == null) {
            return onNew();
        }
        if (known.role() != ChatMessage.Role.USER) {
            throw Refusal.conflict("The question has the id of an answer.");
        }
        long digest = MessageRow.digest(question.message());
        return known.digest() == digest ? onSame(known, requestId) : onEdited(known, digest);
    }

    /** Only a first question can take the id of a deleted chat. */
    private boolean goesOn(Snapshot.Deletion deletion) {
        return question.followsTurn()
                || question.intent() == Intent.REDO
                || (question.intent() == Intent.EITHER && deletion.hadQuestion())
                || isSaidToBeStored(question.place().head())
                || isSaidToBeStored(question.place().parentId());
    }

    /** First comes what the page shows and the server lacks: the last answer's tool results, and refused questions. */
    private Decision onNew() {
        boolean isCurrent = isCurrent();
        Long cutFrom = afterParent();
        boolean cutsUnseen = cutFrom != null && question.place().head() != null;
        if (!isCurrent && (cutsUnseen || !chat.versions(question.message().id()).isEmpty())) {
            throw movedOn();
        }
        Map<String, ChatMessage> questions = new LinkedHashMap<>();
        question.unanswered().stream()
                .filter(each -> chat.versions(each.id()).isEmpty())
                .forEach(each -> questions.putIfAbsent(each.id(), each));
        questions.put(question.message().id(), question.message());
        List<Part.ToolResult> results = cutFrom == null ? question.results().awaitedBy(last) : List.of();
        return new Decision.Ask(cutFrom, results, List.copyOf(questions.values()), question.intent() == Intent.REDO);
    }

    private Decision onEdited(Head known, long digest) {
        boolean wasEditedAway = chat.versions(known.id()).stream().anyMatch(old -> old.digest() == digest);
        boolean isLast = isAnsweredByLast(known) || requireNonNull(last).seq() == known.seq();
        if (!isCurrent() && !namesTarget() && (wasEditedAway || !isLast)) {
            throw movedOn();
        }
        return new Decision.Ask(known.seq(), List.of(), List.of(question.message()));
    }

    private Decision onSame(Head known, @Nullable String requestId) {
        Entry latest = requireNonNull(last);
        boolean isLastAnswered = isAnsweredByLast(known);
        List<Snapshot.Row> later = chat.rows().stream()
                .takeWhile(row -> row.head().seq() > known.seq())
                .toList();
        Snapshot.Row answer = later.size() < chat.rows().size() ? CollectionUtils.lastElement(later) : null;
        if (answer != null
                && answer.stream() != null
                && !answer.head().id().equals(question.place().target())) { // It cannot have started what it names.
            // A turn that was queued behind it has not followed it, as far as its requester can know.
            Instant end = requireNonNullElse(answer.endedAt(), Instant.MIN);
            boolean isLatestTurn = later.subList(0, later.size() - 1).stream()
                    .noneMatch(row -> row.stream() != null && row.createdAt().isAfter(end));
            boolean isSameRequest =
                    question.intent() == Intent.SEND || (requestId != null && requestId.equals(answer.requestId()));
            if (answer.openStream() != null || (isLatestTurn && isSameRequest)) {
                return new Decision.Repeat(answer.head().seq(), 0);
            }
        }
        boolean isCurrent = isCurrent();
        if (latest.seq() == known.seq()) {
            return new Decision.Ask(null, List.of(), List.of());
        }
        if (question.intent() == Intent.SEND || !(isLastAnswered || isCurrent || namesTarget())) {
            throw !chat.open().isEmpty() && question.intent() != Intent.SEND ? inProgress() : movedOn();
        }
        return new Decision.Ask(known.seq() + 1, List.of(), List.of());
    }

    /** Null if the question goes at the end. */
    private @Nullable Long afterParent() {
        String parentId = question.place().parentId();
        if (Place.START.equals(parentId)) {
            return last == null ? null : 0L;
        }
        if (!isSaidToBeStored(parentId)) {
            return null;
        }
        Head parent = chat.find(parentId).orElseThrow(QuestionRules::movedOn);
        return parent.seq() == requireNonNull(last).seq() ? null : parent.seq() + 1;
    }

    /**
     * Whether the page says that it has seen the end of the chat. Throws if it has not. The id of its last answer may never
     * have reached it, so that answer's question will do.
     */
    private boolean isCurrent() {
        String id = question.place().head();
        if (Place.START.equals(id) && last != null) {
            throw movedOn();
        }
        if (!isSaidToBeStored(id)) {
            return false;
        }
        Head head = chat.find(id).orElseThrow(QuestionRules::movedOn);
        Entry latest = requireNonNull(last);
        if (head.seq() != latest.seq()
                && !(head.role() == ChatMessage.Role.USER && latest.origin() != null && isAnsweredByLast(head))) {
            throw movedOn();
        }
        return true;
    }

    /** A page also shows messages that never reached the server, such as a refused question. Those say nothing. */
    private boolean isSaidToBeStored(@Nullable String id) {
        return id != null
                && !id.equals(Place.START)
                && !(chat.versions(id).isEmpty() && question.place().shown().contains(id));
    }

    private boolean namesTarget() {
        return chat.find(question.place().target()).isPresent();
    }

    private boolean isAnsweredByLast(Head known) {
        return chat.rows().size() > 1
                && chat.rows().get(0).head().role() == ChatMessage.Role.ASSISTANT
                && chat.rows().get(1).head().seq() == known.seq();
    }

    static Refusal inProgress() {
        return Refusal.conflict("An answer is in progress. Wait for its end, or stop it.");
    }

    static Refusal movedOn() {
        return Refusal.conflict("The chat has moved on since the page loaded it. Load its messages again.");
    }
}

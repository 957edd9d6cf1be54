package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess.Action;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/**
 * Takes what a page or the app submits to a chat, decides on it, and has that carried out. A submission that loses a race is
 * decided again, on the chat as the winner left it. Any thread that may block may call.
 */
public final class Desk {

    private static final int MOST_QUEUED = 10;
    private static final int MAX_RACES = 32;

    /** A request for approval is the last chunk of its stream, so that ends at once. */
    private static final Duration END_AFTER_REQUEST = Duration.ofSeconds(5);

    /** One caller's way into one chat. Its first two methods throw a {@link Refusal} if the caller may not do this. */
    public interface Admission {

        Snapshot read(Action action, Query query);

        void require(Action action, Snapshot chat);

        default boolean allows(Action action, Snapshot chat) {
            try {
                require(action, chat);
                return true;
            } catch (Refusal | ResponseStatusException refused) {
                return false;
            }
        }
    }

    /**
     * The answer to a submission.
     *
     * @param firstPart the first of its parts that the requester lacks
     * @param isRepeat whether the chat had some of the submission's decisions already
     */
    public record Outcome(Entry answer, int firstPart, boolean isQueued, boolean isRepeat) {}

    private final Setting setting;
    private final Transcripts transcripts;
    private final Answers answers;

    public Desk(Setting setting, AnswerRunner runner) {
        this.setting = setting;
        this.transcripts = setting.transcripts();
        this.answers = new Answers(setting, runner);
    }

    /** Empty if the submission has nothing new, and no answer of its own. */
    public Optional<Outcome> submit(Admission admission, Submission sent, Asker asker) {
        if (asker.isPage()
                && sent instanceof Submission.Question
                && setting.endings().isOverloaded()) {
            throw Refusal.overloaded();
        }
        boolean existed = false;
        for (int race = 0; race < MAX_RACES; race++) {
            Snapshot chat = admission.read(sent.action(), setting.recent().lookingFor(sent.ids()));
            Submission submission = sent instanceof Submission.Resumption both ? both.in(chat) : sent;
            if (submission.action() != sent.action()) {
                admission.require(submission.action(), chat);
            }
            if (chat.deletion() != null && (existed || submission instanceof Submission.Results)) {
                throw Refusal.notFound("The chat has been deleted.");
            }
            existed = chat.chat() != null;
            if (chat.running()
                    .filter(open -> !transcripts.isRunning(open.stream()))
                    .isPresent()) {
                setting.endings().settle(chat.chatId(), chat.open().get(0).seq());
                continue;
            }
            Loaded loaded = transcripts.load(chat, asker.lease());
            Decision decision;
            if (submission instanceof Submission.Results results) {
                Entry last = loaded.last();
                loaded = upToAnswer(results, loaded, asker);
                if (loaded == null && results.verdicts().isEmpty()) {
                    return Optional.empty();
                } else if (loaded == null) {
                    throw ResultRules.unknownApproval();
                }
                Entry answer = requireNonNull(loaded.last());
                if (isAheadOfRows(results, chat.chatId(), answer, asker)) {
                    continue;
                }
                decision = new ResultRules(
                                results,
                                answer,
                                requireNonNull(last).seq() == answer.seq(),
                                asker.user(),
                                Instant.now())
                        .decide();
            } else {
                decision = new QuestionRules((Submission.Question) submission, loaded.snapshot(), loaded.last())
                        .decide(asker.requestId());
            }
            if (decision instanceof Decision.NothingNew) {
                return Optional.empty();
            }
            Optional<Outcome> outcome = carryOut(decision, loaded, admission, asker);
            if (outcome.isPresent()) {
                return outcome;
            }
        }
        throw Refusal.conflict("The chat keeps changing. Try again.");
    }

    private Optional<Outcome> carryOut(Decision decision, Loaded loaded, Admission admission, Asker asker) {
        Snapshot chat = loaded.snapshot();
        boolean isBusy = !chat.open().isEmpty();
        if (decision instanceof Decision.Repeat repeat) {
            Entry answer = loaded.entries().stream()
                    .filter(entry -> entry.seq() == repeat.seq())
                    .findFirst()
                    .orElseThrow(QuestionRules::movedOn);
            return Optional.of(new Outcome(
                    answer,
                    repeat.firstPart(),
                    chat.queued().contains(answer.message().id()),
                    true));
        } else if (decision instanceof Decision.Amend next) {
            if (next.takesResults() && next.followsApproval()) {
                admission.require(Action.SEND, chat);
            }
            boolean isRepeat = next.firstPart()
                    < requireNonNull(loaded.last()).message().parts().size();
            return answers.amend(next, loaded, asker)
                    .map(answer -> new Outcome(answer, next.firstPart(), isBusy && next.goesOn(), isRepeat));
        }
        Decision.Ask ask = (Decision.Ask) decision;
        Chat.DuringAnswer choice = asker.isPage() ? setting.chat().duringAnswer() : Chat.DuringAnswer.QUEUE;
        boolean interrupts = isBusy && choice == Chat.DuringAnswer.INTERRUPT;
        if (isBusy && (ask.cutFrom() != null || choice == Chat.DuringAnswer.REFUSE)) {
            throw QuestionRules.inProgress();
        } else if (chat.open().size() > MOST_QUEUED) {
            throw new Refusal(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "The chat has " + MOST_QUEUED + " questions in its queue. Wait for an answer, or withdraw one.");
        } else if (ask.cutFrom() != null || interrupts) {
            admission.require(interrupts ? Action.STOP : Action.EDIT, chat);
        }
        Optional<Entry> answer = answers.ask(ask, loaded, asker, () -> admission.allows(Action.APPROVE, chat));
        // What a person has approved is not undone by a question.
        Set<Long> approved = loaded.entries().stream()
                .filter(entry -> !ToolCalls.due(entry.message().parts()).isEmpty())
                .map(Entry::seq)
                .collect(toSet());
        List<Snapshot.Open> stopped = chat.open().stream()
                .filter(open -> interrupts && !approved.contains(open.seq()))
                .toList();
        // Only now, since a question that is refused must stop nothing. The last first, so that none of them begins.
        for (int i = stopped.size() - 1; answer.isPresent() && i >= 0; i--) {
            setting.endings().stop(chat.chatId(), stopped.get(i));
        }
        return answer.map(
                entry -> new Outcome(entry, 0, stopped.size() < chat.open().size(), false));
    }

    /** The messages that end with the answer that results are for, or null if the history has none. */
    private @Nullable Loaded upToAnswer(Submission.Results results, Loaded recent, Asker asker) {
        Snapshot chat = recent.snapshot();
        Long seq = results.messageId() != null
                ? chat.find(results.messageId()).map(Snapshot.Head::seq).orElse(null)
                : recent.entries().stream()
                        .filter(entry -> !results.awaitedBy(entry).isEmpty())
                        .map(Entry::seq)
                        .reduce((earlier, later) -> later)
                        .orElse(null);
        if (seq == null) {
            return null;
        }
        Loaded loaded = requireNonNull(recent.last()).seq() == seq
                ? recent
                : transcripts.load(
                        transcripts.readMore(
                                chat, setting.upTo(seq), setting.room().unreserved()),
                        asker.lease());
        Entry answer = loaded.last();
        return answer != null && answer.seq() == seq && answer.origin() != null ? loaded : null;
    }

    /** Waits for an answer's end if a verdict is on a request that only its stream has so far. */
    private boolean isAheadOfRows(Submission.Results results, String chatId, Entry answer, Asker asker) {
        boolean isAhead = answer.isOpen()
                && !results.verdicts().isEmpty()
                && transcripts.current(chatId, answer, asker.lease()).message().waitingApprovals().stream()
                        .anyMatch(request -> results.verdicts().stream()
                                .anyMatch(verdict -> verdict.approvalId().equals(request.id())));
        if (isAhead) {
            transcripts
                    .endOf(answer.requireOrigin().stream())
                    .timeout(END_AFTER_REQUEST, Mono.error(QuestionRules::inProgress))
                    .block();
        }
        return isAhead;
    }
}

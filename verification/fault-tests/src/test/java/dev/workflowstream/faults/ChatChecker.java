package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.ChatPage.Message;
import dev.workflowstream.faults.Conversation.Kind;
import dev.workflowstream.faults.Conversation.Sight;
import dev.workflowstream.faults.Conversation.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Compares a {@link Conversation} with the history that its owner gets in the end. A {@link Failover} excuses the loss
 * of a turn only if its replica may have lacked the turn, and the answering node could not write it again.
 */
final class ChatChecker {

    /** Every question, answer and title has its user's name, and no id has one. */
    private static final Pattern USER = Pattern.compile("user\\d+");

    /** How much later than the old server's death a client may hear of one of its commits. */
    static final Duration DELIVERY = Duration.ofSeconds(1);

    /** The time that a node gets to find the new server and to repair: a poll, and a pool's wait to connect again. */
    static final Duration REPAIR = Duration.ofSeconds(4);

    /**
     * @param replayed the replica had every commit before this time
     * @param time after the old server's death, and before the new one's first write
     */
    record Failover(Instant replayed, Instant time, boolean synchronous) {

        /** Whether a request was under way at some time while the replica lagged. */
        boolean overlaps(Instant began, Instant ended) {
            return began.isBefore(time) && ended.isAfter(replayed);
        }

        /** Whether the replica may have lacked what a request of this time did. */
        boolean reaches(Instant began, Instant ended) {
            return overlaps(began, ended) && ended.isBefore(time.plus(DELIVERY));
        }

        boolean reaches(Turn turn) {
            return reaches(turn.began(), turn.ended());
        }

        /** Nobody repeats this request. A synchronous replica has it only if the old server acknowledged it. */
        boolean mayHaveLost(Sight request) {
            boolean guarded = synchronous
                    && request.response().status() / 100 == 2
                    && request.ended().isBefore(time);
            return !guarded && overlaps(request.began(), request.ended());
        }

        boolean excuses(Turn turn) {
            return reaches(turn)
                    && (turn.nodeExit().get().isBefore(time.plus(REPAIR))
                            || turn.ended().plus(Fleet.LEASE).isBefore(time));
        }
    }

    private final Conversation conversation;
    private final Collection<Failover> failovers;
    private final List<Message> stored;
    private final List<String> violations = new ArrayList<>();

    private ChatChecker(Conversation conversation, Collection<Failover> failovers, List<Message> stored) {
        this.conversation = conversation;
        this.failovers = failovers;
        this.stored = stored;
    }

    /** @param listed whether the chat is in its owner's list */
    static List<String> violations(
            Conversation conversation, Collection<Failover> failovers, List<Message> stored, boolean listed) {
        ChatChecker checker = new ChatChecker(conversation, failovers, stored);
        conversation.sights.forEach(checker::check);
        conversation.turns.forEach(checker::checkWhatWasTold);
        checker.checkMessages();
        if (!stored.isEmpty() && !listed) {
            checker.report("unlisted: its owner's list lacks it");
        }
        if (conversation.deletion != null) {
            checker.checkDeletion();
        } else if (!stored.isEmpty() || !(checker.isTaken() || checker.isDeletedWhileLost())) {
            checker.checkTurns();
        }
        return checker.violations;
    }

    /** Whether another user may have begun a chat with this id while it was free. */
    static boolean isTaken(Conversation conversation, Collection<Failover> failovers) {
        return new ChatChecker(conversation, failovers, List.of()).isTaken();
    }

    /** What is wrong with any response to this user. */
    static List<String> violations(Sight sight) {
        List<String> violations = new ArrayList<>();
        if (!USER.matcher(sight.response().body())
                .results()
                .map(MatchResult::group)
                .allMatch(sight.user()::equals)) {
            violations.add("foreign: " + sight);
        }
        if (sight.response().status() >= 500 && sight.response().status() != 503) {
            violations.add("server error: " + sight);
        }
        return violations;
    }

    private void check(Sight sight) {
        violations(sight).forEach(this::report);
        boolean admitted = sight.response().status() / 100 == 2;
        if (admitted && isAnothers(sight) && !mayHaveBeenFree(sight) && !isTaken()) {
            report("admitted: " + sight);
        }
    }

    /** Others try an id only after its first turn. It is nobody's once deleted, or while a failover has lost it. */
    private boolean mayHaveBeenFree(Sight sight) {
        Conversation.Deletion deletion = conversation.deletion;
        return (deletion != null && deletion.began().isBefore(sight.ended())) || mayHaveBeenLost(sight);
    }

    private boolean mayHaveBeenLost(Sight sight) {
        Turn first = conversation.turns.get(0);
        return failovers.stream()
                .anyMatch(failover -> failover.reaches(first)
                        && sight.ended().isAfter(failover.time())
                        && (sight.began().isBefore(failover.time().plus(REPAIR)) || failover.excuses(first)));
    }

    private boolean isTaken() {
        return triesNotRefused(ChatWorkload.ASK).anyMatch(this::mayHaveBeenFree);
    }

    private boolean isDeletedWhileLost() {
        return triesNotRefused(ChatWorkload.DELETE).anyMatch(this::mayHaveBeenLost);
    }

    /** Other users' requests to a route that may have taken effect. */
    private Stream<Sight> triesNotRefused(String route) {
        return conversation.sights.stream()
                .filter(sight -> isAnothers(sight)
                        && sight.route().equals(route)
                        && sight.response().status() / 100 != 4);
    }

    private boolean isAnothers(Sight sight) {
        return !sight.user().equals(conversation.page.user());
    }

    private void checkWhatWasTold(Turn turn) {
        Message answer = turn.answer();
        String whole = Script.of(turn.question().text()).answer();
        if (answer == null) {
            if (!isTaken()
                    && !isDeletedWhileLost()
                    && conversation.turns.stream().noneMatch(this::isExcused)) {
                report("unanswered: " + turn + " got "
                        + sightsDuring(turn).map(Sight::response).distinct().toList());
            }
        } else if (answer.state() == StreamState.COMPLETED
                ? !whole.equals(answer.text())
                : !whole.startsWith(answer.text())) {
            report("garbled: " + turn);
        } else if (answer.state() == StreamState.CANCELLED ? !turn.stopped() : hasFailedForNothing(turn)) {
            report("unfinished: " + turn);
        }
    }

    private Stream<Sight> sightsDuring(Turn turn) {
        return conversation.sights.stream()
                .filter(sight -> !isAnothers(sight)
                        && !sight.began().isBefore(turn.began())
                        && !sight.ended().isAfter(turn.ended()));
    }

    /** A request that failed may have claimed an answer that nobody writes. */
    private static boolean hasFailedForNothing(Turn turn) {
        return turn.answer().state() == StreamState.FAILED
                && turn.requests() == 1
                && turn.nodeExit().get().isAfter(turn.ended().plus(Fleet.LEASE));
    }

    /** These hold for whatever is there, excused or not. */
    private void checkMessages() {
        Set<String> ids = new HashSet<>();
        for (int i = 0; i < stored.size(); i++) {
            Message message = stored.get(i);
            if (!ids.add(message.id())) {
                report("duplicate: " + message);
            } else if (message.state() == StreamState.OPEN) {
                report("open: " + message);
            } else if (message.isQuestion() ? !wasAsked(message) : i == 0 || !answers(stored.get(i - 1), message)) {
                report("unexpected: " + message + " at " + i);
            }
        }
    }

    private boolean wasAsked(Message question) {
        return conversation.turns.stream().map(Turn::question).anyMatch(question::equals);
    }

    private boolean answers(Message question, Message answer) {
        if (!wasAsked(question)) {
            return false;
        }
        String whole = Script.of(question.text()).answer();
        return answer.state() == StreamState.COMPLETED ? whole.equals(answer.text()) : whole.startsWith(answer.text());
    }

    private void checkDeletion() {
        Conversation.Deletion deletion = conversation.deletion;
        if (!stored.isEmpty()
                && failovers.stream()
                        .noneMatch(failover ->
                                !failover.synchronous() && failover.reaches(deletion.began(), deletion.ended()))) {
            report("revived: it was deleted, and has " + stored);
        }
    }

    /** Plays the turns as the page did. An edit or a regenerate that got no answer may or may not have been applied. */
    private void checkTurns() {
        List<Turn> shown = new ArrayList<>();
        for (Turn turn : conversation.turns) {
            if (turn.kind() != Kind.ASK) {
                int index = shown.stream()
                        .map(each -> each.question().id())
                        .toList()
                        .indexOf(turn.question().id());
                List<Turn> replaced = shown.subList(index, shown.size());
                if (turn.answer() != null && !isExcused(turn)) {
                    replaced.stream()
                            .filter(each -> stored.stream()
                                    .map(Message::id)
                                    .anyMatch(each.answer().id()::equals))
                            .forEach(each -> report("revived: " + each + " was replaced by " + turn));
                }
                replaced.clear();
            }
            if (turn.answer() != null) {
                shown.add(turn);
            }
        }
        int last = -1;
        for (Turn turn : shown) {
            int index = indexOfAnswer(turn);
            if (index < 1 || !stored.get(index - 1).equals(turn.question())) {
                if (!isExcused(turn)) {
                    report("lost: " + turn + " is not in " + stored);
                }
            } else if (index < last) {
                report("out of order: " + turn + " in " + stored);
            }
            last = Math.max(last, index);
        }
    }

    /** An answer whose stop was lost goes on from where the page saw it end. */
    private int indexOfAnswer(Turn turn) {
        Message shown = turn.answer();
        boolean mayGoOn = shown.state() == StreamState.CANCELLED
                && sightsDuring(turn)
                        .filter(sight -> sight.route().equals(ChatWorkload.STOP))
                        .anyMatch(stop -> failovers.stream().anyMatch(failover -> failover.mayHaveLost(stop)));
        return stored.stream()
                .filter(each -> mayGoOn
                        ? each.id().equals(shown.id()) && each.text().startsWith(shown.text())
                        : each.equals(shown))
                .findFirst()
                .map(stored::indexOf)
                .orElse(-1);
    }

    private boolean isExcused(Turn turn) {
        return failovers.stream().anyMatch(failover -> failover.excuses(turn));
    }

    private void report(String violation) {
        violations.add(violation + " (" + conversation.page + ")");
    }
}

package dev.workflowstream.chat;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.CutTurn.Plan;
import dev.workflowstream.chat.CutTurn.Step;
import dev.workflowstream.chat.CutTurn.Verdict;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.FaultProxy;
import dev.workflowstream.testing.FaultProxy.Cut;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Holds turns at each step of a tool's call, and cuts them there in each way. Two nodes are cut, of which one hands over,
 * and a third is left alone. {@code -Dcuts.seed} fixes the order of the cuts and of the turns, and which reruns fail.
 */
@Tag("extended")
class ToolCutTest {

    private static final long SEED = Long.getLong("cuts.seed", 1);

    private enum Fault {
        DEATH,
        /** What the nodes send last is carried out, and they die before they hear of it. */
        DEATH_BEFORE_THE_REPLY,
        /** What the nodes send last arrives after another node has taken over. */
        PAUSE,
        AGENT_FAILURE,
        STOP,
        SHUTDOWN
    }

    private final Random random = new Random(SEED);
    private final Map<String, CutTurn> turns = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final FaultProxy proxy = new FaultProxy(ChatNode.databasePort());
    private final Apps apps = new Apps();
    private final CutNode survivor = new CutNode("the survivor", true, apps, turns);
    private final List<CutNode> doomed =
            List.of(doomed("a node with hand-over", true), doomed("a node without", false));

    @AfterEach
    void close() {
        turns.values().forEach(turn -> turn.released.complete(true));
        threads.shutdownNow();
        proxy.close();
        apps.close();
    }

    @Test
    @Timeout(300)
    void noCutMakesAToolRunTwiceOrLeaveTheHistory() {
        survivor.node.update("create table {schema}.payment (chat_id text)");
        List<Fault> faults = new ArrayList<>(EnumSet.complementOf(EnumSet.of(Fault.SHUTDOWN)));
        Collections.shuffle(faults, random);
        faults.forEach(this::cutAllSteps);
        cutOneConnectionAtEachCommit();
        cutAllSteps(Fault.SHUTDOWN);

        List<CutTurn> cut =
                turns.values().stream().filter(turn -> turn.reached.isDone()).toList();
        System.out.printf(
                "seed %d: %d turns cut %s, %d tools run again%n",
                SEED,
                cut.size(),
                cut.stream().collect(groupingBy(turn -> turn.cut, TreeMap::new, Collectors.counting())),
                cut.stream().filter(turn -> turn.runs.size() > 1).count());
        assertThat(violations()).as("violations with seed %d", SEED).isEmpty();
        assertThat(cut).hasSizeGreaterThanOrEqualTo(1000);
        assertThat(cut.stream()
                        .flatMap(
                                turn -> turn.runs.stream().map(CutTurn.Run::key).distinct()))
                .doesNotHaveDuplicates();
        assertThat(cut)
                .as("the approved tools that another node ran again")
                .filteredOn(turn -> turn.plan.verdict() == Verdict.APPROVE
                        && Set.copyOf(turn.ranOn).size() > 1)
                .extracting(turn -> turn.plan.effect())
                .containsOnly(Effect.IDEMPOTENT, Effect.TRANSACTIONAL);
    }

    private void cutAllSteps(Fault fault) {
        List<CutTurn> round = new ArrayList<>();
        plans().filter(plan -> fault != Fault.AGENT_FAILURE || plan.hasLibrary() || !isInTool(plan.step()))
                .forEach(plan -> doomed.forEach(node -> round.add(turn(fault.name(), plan, node))));
        Collections.shuffle(round, random);
        // The database ends a session that stands before its commit for a lease, so those come last.
        bringToTheirSteps(
                round.stream().filter(turn -> turn.plan.step() != Step.COMMIT).toList());
        bringToTheirSteps(
                round.stream().filter(turn -> turn.plan.step() == Step.COMMIT).toList());
        Runnable release = () -> round.forEach(turn -> turn.released.complete(true));
        Runnable wake = switch (fault) {
            case DEATH -> kill();
            case DEATH_BEFORE_THE_REPLY -> {
                AtomicInteger lost = proxy.dropAnswers("");
                release.run();
                patiently()
                        .until(() -> lost.get()
                                >= round.stream()
                                        .filter(turn -> turn.plan.step() == Step.COMMIT)
                                        .count());
                yield kill();
            }
            case PAUSE -> {
                CompletableFuture<Boolean> resumed = proxy.pause();
                release.run();
                yield () -> resumed.complete(true);
            }
            case AGENT_FAILURE -> inParallel(round, turn -> turn.failure.complete(true));
            case STOP -> {
                List<CutTurn> fromAfar =
                        round.stream().filter(turn -> random.nextBoolean()).toList();
                yield inParallel(
                        round, turn -> (fromAfar.contains(turn) ? survivor : turn.node).answers.stop(turn.chatId));
            }
            case SHUTDOWN -> {
                var closed = doomed.stream()
                        .map(each -> CompletableFuture.runAsync(each.node.app()::close, threads))
                        .toList();
                yield () -> closed.forEach(CompletableFuture::join);
            }
        };
        drive(round, true, turn -> turn.isOver || turn.isAboutToEnd);
        release.run();
        wake.run();
        patiently().until(() -> round.stream().allMatch(turn -> turn.openTransactions.get() == 0));
        finish(round);
    }

    /** The node lives, and has to find out what became of the commit. */
    private void cutOneConnectionAtEachCommit() {
        for (Cut cut : List.of(Cut.BEFORE_REQUEST, Cut.BEFORE_ITS_ANSWER)) {
            List<CutTurn> round = plans().filter(
                            plan -> !plan.hasLibrary() && plan.verdict() != Verdict.DENY && plan.step() != Step.EFFECT)
                    .map(plan -> turn(cut.name(), plan, doomed.get(0)))
                    .toList();
            for (CutTurn turn : round) {
                bringToTheirSteps(List.of(turn));
                CompletableFuture<Boolean> sprung = proxy.cut(
                        cut,
                        switch (turn.plan.step()) {
                            case DECISION -> CutTurn.MANAGER.name();
                            case COMMIT -> "COMMIT";
                            default -> turn.chatId;
                        });
                turn.mayEnd.complete(true);
                turn.released.complete(true);
                assertThat(sprung).as("%s", turn).succeedsWithin(Duration.ofSeconds(30));
            }
            finish(round);
        }
    }

    private static Stream<Plan> plans() {
        return Stream.of(Step.values())
                .flatMap(step -> Stream.of(Effect.values())
                        .flatMap(effect -> Stream.of(Verdict.values())
                                .flatMap(verdict -> Stream.of(false, true)
                                        .map(hasLibrary -> new Plan(step, effect, verdict, hasLibrary)))))
                .filter(Plan::isPossible);
    }

    /** The agent is not running while the chat runs its own tools. */
    private static boolean isInTool(Step step) {
        return EnumSet.range(Step.RECORD, Step.RETURN).contains(step);
    }

    private CutTurn turn(String cut, Plan plan, CutNode node) {
        CutTurn turn = new CutTurn(cut, plan, node, random.nextBoolean());
        turns.put(turn.chatId, turn);
        return turn;
    }

    private void bringToTheirSteps(List<CutTurn> round) {
        round.forEach(turn -> patiently()
                .ignoreExceptionsInstanceOf(StreamException.class)
                .untilAsserted(() -> turn.node.answers.ask(
                        turn.chatId, ChatMessage.user("q", "Pay").by(CutTurn.OWNER))));
        drive(round, false, turn -> turn.reached.isDone() || turn.isOver);
    }

    private void finish(List<CutTurn> round) {
        round.forEach(turn -> turn.mayEnd.complete(true));
        drive(round, true, turn -> turn.isOver);
    }

    /** Acts as the turns' users until each turn is far enough. */
    private void drive(List<CutTurn> round, boolean isCut, Predicate<CutTurn> isFarEnough) {
        patiently().untilAsserted(() -> {
            Set<Object> open =
                    survivor.node.query("select chat_id from {schema}.stored_message where state = 'OPEN'").stream()
                            .map(row -> row.get("chat_id"))
                            .collect(toSet());
            round.stream()
                    .filter(turn -> !isFarEnough.test(turn) && !open.contains(turn.chatId))
                    .forEach(turn -> respond(turn, isCut));
            assertThat(round.stream().filter(isFarEnough.negate())).isEmpty();
        });
    }

    /** After the cut a user goes to the survivor, and also repeats a decision whose answer has failed. */
    private void respond(CutTurn turn, boolean isCut) {
        ChatMessage answer = answer(turn);
        List<Part.Approval> waiting = answer.waitingApprovals();
        if (answer.state() == StreamState.OPEN) {
            return;
        } else if (!waiting.isEmpty() && !isCut && turn.plan.step() == Step.DECISION) {
            var unused = turn.at(Step.DECISION).thenRunAsync(() -> decide(turn, turn.node, waiting), threads);
        } else if (!waiting.isEmpty()) {
            decide(turn, isCut ? survivor : turn.node, waiting);
        } else if (answer.state() == StreamState.FAILED && !turn.wasTriedAgain) {
            turn.wasTriedAgain = true;
            decide(
                    turn,
                    survivor,
                    answer.parts(Part.Approval.class).stream()
                            .filter(each -> each.status() == Part.Approval.Status.APPROVED)
                            .toList());
        } else {
            turn.isOver = true;
        }
    }

    private static void decide(CutTurn turn, CutNode node, List<Part.Approval> requests) {
        for (Part.Approval request : requests) {
            if (turn.plan.verdict() == Verdict.APPROVE) {
                node.answers.approve(turn.chatId, request.id(), CutTurn.MANAGER);
            } else {
                node.answers.deny(turn.chatId, request.id(), CutTurn.MANAGER, null);
            }
        }
    }

    private List<String> violations() {
        Map<Object, Long> rows = survivor.node.query("select chat_id from {schema}.payment").stream()
                .collect(groupingBy(row -> row.get("chat_id"), Collectors.counting()));
        List<String> violations = new ArrayList<>();
        for (CutTurn turn : turns.values()) {
            ChatMessage answer = answer(turn);
            violations.addAll(turn.violations(answer, rows.getOrDefault(turn.chatId, 0L)));
            if (turn.node.handsOver
                    && !turn.cut.equals(Fault.STOP.name())
                    && !answer.text().equals("Done")) {
                violations.add("unfinished: " + turn + " " + answer);
            }
            if (turn.cut.equals(Fault.PAUSE.name())
                    && turn.plan.step() == Step.RECORD
                    && turn.ranOn.contains(turn.node)) {
                violations.add("began on a node that had lost its answer: " + turn);
            }
        }
        return violations.stream().sorted().toList();
    }

    private ChatMessage answer(CutTurn turn) {
        return survivor.node.bean(ChatHistory.class).latest(turn.chatId, 1).get(0);
    }

    /** The result brings the nodes back for the next round, with all that they remember. */
    private Runnable kill() {
        proxy.swallow();
        proxy.cutAll();
        proxy.keepAnswers();
        return () -> {
            proxy.routeTo(ChatNode.databasePort());
            proxy.cutAll();
        };
    }

    /** Nothing is left to wake. */
    private Runnable inParallel(List<CutTurn> round, Consumer<CutTurn> cut) {
        round.stream()
                .map(turn -> CompletableFuture.runAsync(() -> cut.accept(turn), threads))
                .toList()
                .forEach(CompletableFuture::join);
        return () -> {};
    }

    /** An unprepared {@code COMMIT} can be seen on the wire. */
    private CutNode doomed(String name, boolean handsOver) {
        return new CutNode(name, handsOver, apps, turns, ChatNode.through(proxy) + "&prepareThreshold=0");
    }

    private static ConditionFactory patiently() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(40));
    }
}

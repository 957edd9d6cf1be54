package dev.workflowstream.faults;

import static dev.workflowstream.faults.ScriptedTools.IDEMPOTENT;
import static dev.workflowstream.faults.ScriptedTools.ORDINARY;
import static dev.workflowstream.faults.ScriptedTools.TRANSACTIONAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.faults.ChatChecker.Failover;
import dev.workflowstream.faults.Errand.Act;
import dev.workflowstream.faults.ScriptedTools.Call;
import dev.workflowstream.faults.ScriptedTools.Input;
import dev.workflowstream.faults.ScriptedTools.Order;
import dev.workflowstream.faults.ScriptedTools.Run;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The chaos test proves only as much about tools and the queue as their checker can catch. Times are in seconds. */
class ToolCheckerTest {

    private static final String PAID = "output-available";
    private static final String FAILED = "output-error";
    private static final long ASKED = 2;

    private final List<Errand> errands = new ArrayList<>();
    private final List<Run> journal = new ArrayList<>();
    private final List<String> rows = new ArrayList<>();
    private final List<Failover> failovers = new ArrayList<>();
    private Instant exit = Instant.MAX;
    private Instant exitOfAsked = Instant.MAX;

    @Test
    void anOrdinaryToolMayRunOnce() {
        Errand errand = ask(ORDINARY, false);
        assertThat(problems(turn(errand, PAID))).containsExactly("never ran");
        run(errand, "key", 10);
        assertThat(problems(turn(errand, PAID))).isEmpty();
        run(errand, "key", 20);
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
    }

    @Test
    void anIdempotentToolMayRunAgainWithItsKey() {
        Errand errand = ask(IDEMPOTENT, false);
        run(errand, "key", 10);
        run(errand, "key", 20);
        assertThat(problems(turn(errand, PAID))).isEmpty();
        run(errand, "other", 30);
        assertThat(problems(turn(errand, PAID))).containsExactly("ran with another key or input");
    }

    @Test
    void aTransactionalToolHasOneRowJustIfItHasAResult() {
        Errand errand = ask(TRANSACTIONAL, false);
        run(errand, "key", 10);
        assertThat(problems(turn(errand, FAILED))).isEmpty();
        assertThat(problems(turn(errand, PAID))).containsExactly("has a result without its commit");
        rows.add("q0");
        assertThat(problems(turn(errand, PAID))).isEmpty();
        assertThat(problems(turn(errand, FAILED))).containsExactly("committed without a result");
        rows.add("q0");
        assertThat(problems(turn(errand, PAID))).containsExactly("committed without a result");
    }

    @Test
    void aRunWhoseCallTheHistoryLacksIsCaught() {
        Errand errand = ask(ORDINARY, false);
        run(errand, "key", 10);
        assertThat(problems(turn(errand, PAID).replace("first", "second"))).containsExactly("ran unrecorded");
        assertThat(problems()).containsExactly("lost", "ran unrecorded");
    }

    @Test
    void aRunWithoutItsApprovalIsCaught() {
        Errand errand = ask(ORDINARY, true);
        run(errand, "key", 10);
        assertThat(problems(turn(errand, PAID))).containsExactly("approved by nobody");
        send(errand, Act.APPROVE, 200, 9);
        assertThat(problems(turn(errand, PAID))).isEmpty();
        assertThat(problems(turn(errand, "output-denied").replace("true", "false")))
                .containsExactly("ran unapproved");
        journal.set(0, new Run(new Call("call", "key", new Input(errand.order(), "first"), "owner", null), 1, at(10)));
        assertThat(problems(turn(errand, PAID))).containsExactly("ran for another");
    }

    @Test
    void aQueueThatIsNotKeptIsCaught() {
        String first = turn(ask(ORDINARY, false), FAILED);
        String second = turn(ask(ORDINARY, false), FAILED);
        assertThat(problems(first, second)).isEmpty();
        assertThat(problems(second, first)).containsExactly("out of order");
        assertThat(problems(first, second, second)).containsExactly("duplicate");
        assertThat(problems(first, second.replace("COMPLETED", "OPEN"))).containsExactly("open");
        assertThat(problems(first)).containsExactly("lost");
        send(errands.get(1), Act.WITHDRAW, 204, 2);
        assertThat(problems(first)).isEmpty();
        assertThat(problems(first, second)).containsExactly("revived");
    }

    @Test
    void onlyALaggingReplicaAndNoRepairExcuseASecondRun() {
        Errand errand = ask(ORDINARY, false);
        run(errand, "key", 10);
        run(errand, "key", 20);
        failovers.add(new Failover(at(9), at(12), false));
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
        exit = at(13);
        assertThat(problems(turn(errand, PAID))).isEmpty();
        failovers.set(0, new Failover(at(9), at(12), true));
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
        failovers.set(0, new Failover(at(12), at(13), false));
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
    }

    @Test
    void aTakeoverExcusesASecondRunOnlyIfTheReplicaMayLackIt() {
        Errand errand = ask(ORDINARY, false);
        run(errand, "key", 100);
        run(errand, "key", 110);
        failovers.add(new Failover(at(99), at(102), false));
        exitOfAsked = at(2);
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
        exitOfAsked = at(98);
        assertThat(problems(turn(errand, PAID))).isEmpty();
        failovers.set(0, new Failover(at(99), at(102), true));
        assertThat(problems(turn(errand, PAID))).containsExactly("ran twice");
    }

    @Test
    void onlyALaggingReplicaExcusesALostCommit() {
        Errand errand = ask(TRANSACTIONAL, false);
        run(errand, "key", 10);
        failovers.add(new Failover(at(9), at(12), true));
        assertThat(problems(turn(errand, PAID))).containsExactly("has a result without its commit");
        failovers.add(new Failover(at(9), at(12), false));
        assertThat(problems(turn(errand, PAID))).isEmpty();
    }

    private Errand ask(String tool, boolean needsApproval) {
        Errand errand = new Errand(new Order("q" + errands.size(), tool, needsApproval, 0));
        errands.add(errand);
        send(errand, Act.ASK, 200, 1);
        return errand;
    }

    private static void send(Errand errand, Act act, int status, int time) {
        errand.requests().add(new Errand.Request(act, ASKED, status, at(time), at(time)));
    }

    private void run(Errand errand, String key, int time) {
        String approver = errand.order().needsApproval() ? "owner" : null;
        journal.add(new Run(new Call("call", key, new Input(errand.order(), "first"), "owner", approver), 1, at(time)));
    }

    private static String turn(Errand errand, String state) {
        return """
                {"id": "%s"}, {"id": "answer", "metadata": {"state": "COMPLETED"}, "parts": [
                  {"toolCallId": "call", "state": "%s", "input": {"nonce": "first"}, "approval": {"approved": %s}}]}
                """.formatted(errand.order().question(), state, errand.order().needsApproval());
    }

    private List<String> problems(String... turns) {
        List<JsonNode> history = JsonMapper.shared()
                .readTree("[" + String.join(",", turns) + "]")
                .valueStream()
                .toList();
        return new ToolChecker(journal, rows, failovers, process -> process == ASKED ? exitOfAsked : exit)
                .violations("owner", errands, history).stream()
                        .map(each -> each.substring(0, each.indexOf(':')))
                        .toList();
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }
}

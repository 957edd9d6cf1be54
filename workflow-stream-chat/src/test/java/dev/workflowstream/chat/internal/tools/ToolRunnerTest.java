package dev.workflowstream.chat.internal.tools;

import static dev.workflowstream.chat.internal.history.Effect.IDEMPOTENT;
import static dev.workflowstream.chat.internal.history.Effect.ORDINARY;
import static dev.workflowstream.chat.internal.history.Effect.TRANSACTIONAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolInvocation;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/** When a tool may run, given what is on record of its call. */
class ToolRunnerTest {

    private static final ChatUser MANAGER = ChatUser.named("manager");
    private static final Instant DEADLINE = Instant.ofEpochSecond(100);
    private static final Part.ToolResult PAID = Part.ToolResult.of("c", "paid");

    private final Turn turn = new Turn("chat", "owner", List.of(), StoredJson.object());
    private final Draft answer = new Draft(List.of());
    private final Map<String, Effect> begun = new HashMap<>();
    private final Map<String, Part.ToolResult> committed = new HashMap<>();
    private final List<String> steps = new ArrayList<>();
    private final List<ToolInvocation> runs = new ArrayList<>();
    private final List<Part> emitted = new ArrayList<>();

    private Ledger ledger = new Records();
    private ToolRules rules = new ToolRules(false, ORDINARY);
    private Callable<Toolbox.Output> tool = () -> new Toolbox.Output(PAID.output(), false);
    private boolean chatAsks;
    private Runnable beforeTheRecord = () -> {};
    private Runnable beforeTheTransaction = () -> {};
    private Runnable beforeTheCommit = () -> {};
    private Runnable afterTheCommit = () -> {};
    private FluxSink<Part> sink;
    private Disposable subscription;

    @ParameterizedTest
    @CsvSource({"ORDINARY, run", "IDEMPOTENT, run", "TRANSACTIONAL, run commit"})
    void aToolRunsOnlyAfterItsRecord(Effect effect, String then) {
        rules = new ToolRules(false, effect);

        assertThat(run(call("c"))).isFalse();

        assertThat(String.join(" ", steps)).isEqualTo("record " + then);
        assertThat(begun).containsEntry("c", effect);
        assertThat(emitted).containsExactly(PAID);
    }

    @Test
    void aToolWhoseRecordFailsDoesNotRun() {
        beforeTheRecord = ToolRunnerTest::loseTheDatabase;

        assertThatThrownBy(() -> run(call("c"))).isInstanceOf(StreamUnavailableException.class);

        assertThat(steps).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "ORDINARY, ORDINARY",
        "ORDINARY, IDEMPOTENT",
        "ORDINARY, TRANSACTIONAL",
        "IDEMPOTENT, ORDINARY",
        "TRANSACTIONAL, IDEMPOTENT",
        "IDEMPOTENT,"
    })
    void aToolThatHasBegunDoesNotRunAgainUnlessItWasAndIsMarked(Effect then, Effect now) {
        begun.put("c", then);
        rules = now == null ? null : new ToolRules(false, now);

        run(call("c"));

        assertThat(steps).isEmpty();
        assertThat(emitted).containsExactly(Part.ToolResult.error("c", ToolCalls.UNKNOWN));
    }

    @ParameterizedTest
    @EnumSource(names = {"IDEMPOTENT", "TRANSACTIONAL"})
    void aMarkedToolRunsAgainWithItsKeyAndWithoutANewApproval(Effect effect) {
        rules = new ToolRules(false, effect);
        Part.ToolCall call = call("c");
        run(call);
        committed.clear();
        chatAsks = true;

        run(call);

        assertThat(runs)
                .hasSize(2)
                .extracting(ToolInvocation::key)
                .containsOnly(runs.get(0).key());
        assertThat(emitted).containsExactly(PAID);
    }

    @Test
    void aTransactionalToolThatHasCommittedGivesThatResultThoughTheToolIsGone() {
        rules = new ToolRules(false, TRANSACTIONAL);
        Part.ToolCall call = call("c");
        run(call);
        rules = null;

        run(call);

        assertThat(runs).hasSize(1);
        assertThat(emitted).containsExactly(PAID);
    }

    @Test
    void aCommitThatFailsFailsTheTool() {
        rules = new ToolRules(false, TRANSACTIONAL);
        beforeTheCommit = ToolRunnerTest::fail;

        run(call("c"));

        assertThat(emitted).containsExactly(Part.ToolResult.error("c", ToolOutcome.FAILED));
    }

    @Test
    void aCommitWhoseReplyIsLostGivesItsResult() {
        rules = new ToolRules(false, TRANSACTIONAL);
        afterTheCommit = ToolRunnerTest::fail;

        run(call("c"));

        assertThat(emitted).containsExactly(PAID);
    }

    @Test
    void aTransactionThatCannotBeginOrHasLostItsAnswerFailsTheAttempt() {
        rules = new ToolRules(false, TRANSACTIONAL);
        beforeTheCommit = ToolRunnerTest::loseTheDatabase;
        assertThatThrownBy(() -> run(call("c"))).isInstanceOf(StreamUnavailableException.class);

        beforeTheTransaction = ToolRunnerTest::fail;
        assertThatThrownBy(() -> run(call("d"))).hasMessage("broken");

        assertThat(emitted).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    void aCallWaitsForApprovalIfItsToolOrTheChatSaysSo(boolean marked, boolean asked) {
        rules = new ToolRules(marked, ORDINARY);
        chatAsks = asked;

        run(call("c"));

        assertThat(steps).isEmpty();
        Part.Approval request = onlyRequest();
        assertThat(request)
                .isEqualTo(new Part.Approval(request.id(), "c", Part.Approval.Status.REQUESTED, DEADLINE, null, null));
        assertThat(Approvals.answerOf(request.id())).isEqualTo(turn.answerId());
    }

    @Test
    void onlyAnApprovedCallRunsAndItKnowsItsApprover() {
        rules = new ToolRules(true, ORDINARY);
        Part.ToolCall call = call("c");
        run(call);
        Part.Approval request = onlyRequest();
        answer.add(request);
        run(call);
        assertThat(steps).isEmpty();

        Approvals.decide(answer, request, Part.Approval.Status.APPROVED, MANAGER, null);
        run(call);

        assertThat(steps).containsExactly("record", "run approved");
        assertThat(runs.get(0).approver()).isEqualTo(MANAGER);
    }

    @Test
    void anApprovalDoesNotCoverAnotherInputUnderTheSameId() {
        rules = new ToolRules(true, ORDINARY);
        run(call("c"));
        Approvals.decide(answer, onlyRequest(), Part.Approval.Status.APPROVED, MANAGER, null);

        run(Part.ToolCall.of("c", "pay", Map.of("amount", 5000)));

        assertThat(steps).isEmpty();
    }

    @Test
    void aTransactionalToolThatItsLibraryRefusesCommitsNothingAndWaits() {
        rules = new ToolRules(false, TRANSACTIONAL);
        tool = () -> {
            throw new Toolbox.NotApproved();
        };

        run(call("c"));

        assertThat(committed).isEmpty();
        assertThat(onlyRequest().callId()).isEqualTo("c");
    }

    @Test
    void aFailureOfTheAnswerMarksOnlyTheCallsThatNeverBeganAsNotRun() {
        AgentFailure failure = AgentFailure.permanent(ChatMessage.Failure.Code.ERROR, "Enough", null);
        tool = () -> {
            throw failure;
        };
        begun.put("begun", IDEMPOTENT);

        assertThatThrownBy(() -> run(call("c"), call("begun"), call("next"))).isSameAs(failure);

        assertThat(emitted)
                .containsExactly(
                        Part.ToolResult.error("c", ToolOutcome.FAILED),
                        Part.ToolResult.error("next", ToolCalls.NOT_RUN));
    }

    @Test
    void theSixthCallThatNoToolCanTakeFailsTheAnswer() {
        Part.ToolCall[] calls = IntStream.range(0, 7)
                .mapToObj(n -> Part.ToolCall.of("c" + n, "pay", "no object"))
                .toArray(Part.ToolCall[]::new);

        assertThatThrownBy(() -> run(calls)).hasMessageContaining("no tool can take");

        assertThat(steps).isEmpty();
        assertThat(emitted)
                .endsWith(
                        Part.ToolResult.error("c5", "The tool's input is not a JSON object."),
                        Part.ToolResult.error("c6", ToolCalls.NOT_RUN));
    }

    @Test
    void anUnknownToolIsAnErrorForTheModel() {
        rules = null;

        run(call("c"));

        assertThat(emitted).containsExactly(Part.ToolResult.error("c", "There is no tool of this name."));
    }

    @Test
    void aStepIsFinalOnlyIfAllItsResultsAre() {
        tool = () -> new Toolbox.Output(
                PAID.output(), !ToolInvocation.current().callId().equals("usual"));

        assertThat(run(call("usual"), call("a"))).isFalse();
        assertThat(run(call("b"), call("c"))).isTrue();
    }

    @Test
    void aStopStartsNoFurtherTool() {
        beforeTheRecord = () -> subscription.dispose();

        assertThat(run(call("c"), call("d"))).isTrue();

        assertThat(runs).extracting(ToolInvocation::callId).containsExactly("c");
    }

    @Test
    void progressIsShownOnlyWhileItsToolRuns() {
        tool = () -> {
            ToolInvocation.current().progress("half");
            return new Toolbox.Output(PAID.output(), false);
        };

        run(call("c"));
        runs.get(0).progress("late");

        assertThat(emitted).containsExactly(Part.Data.of("progress", "c", "half"), PAID);
    }

    @Test
    void outsideAChatAToolRunsUnlessItNeedsApprovalOrATransaction() {
        ledger = new Ledger() {};

        run(call("c"));
        assertThat(emitted).containsExactly(PAID);

        rules = new ToolRules(true, ORDINARY);
        run(call("d"));
        assertThat(onlyRequest().expiresAt()).isNull();

        rules = new ToolRules(false, TRANSACTIONAL);
        assertThatThrownBy(() -> run(call("e"))).hasMessageContaining("Only a chat");
        assertThat(runs).hasSize(1);
    }

    /** One attempt. What it emits does not reach the answer, as after a cut. */
    private boolean run(Part.ToolCall... calls) {
        emitted.clear();
        subscription = Flux.<Part>create(created -> sink = created)
                .contextWrite(Context.of(Surroundings.class, new Surroundings(Runnable::run, Duration.ZERO, ledger)))
                .subscribe();
        return new ToolRunner(turn, sink, emitted::add).run(List.of(calls), new Tools());
    }

    private Part.ToolCall call(String id) {
        Part.ToolCall call = Part.ToolCall.of(id, "pay", Map.of());
        answer.add(call);
        return call;
    }

    private Part.Approval onlyRequest() {
        assertThat(emitted).hasSize(1);
        return (Part.Approval) emitted.get(0);
    }

    private static void loseTheDatabase() {
        throw new StreamUnavailableException("stream", "the database is away", null);
    }

    private static void fail() {
        throw new IllegalStateException("broken");
    }

    private final class Tools implements Toolbox {

        @Override
        public Optional<ToolRules> rules(String name) {
            return Optional.ofNullable(rules);
        }

        @Override
        public Output run(Part.ToolCall call, boolean isApproved) throws Exception {
            steps.add(isApproved ? "run approved" : "run");
            runs.add(ToolInvocation.current());
            return tool.call();
        }
    }

    private final class Records implements Ledger {

        @Override
        public List<Part> parts() {
            return answer.parts();
        }

        @Override
        public Optional<Effect> begun(Part.ToolCall call) {
            return Optional.ofNullable(begun.get(call.id()));
        }

        @Override
        public void begin(Part.ToolCall call, Effect effect) {
            beforeTheRecord.run();
            steps.add("record");
            begun.put(call.id(), effect);
        }

        @Override
        public void commit(String key, Supplier<Part.ToolResult> work) {
            beforeTheTransaction.run();
            Part.ToolResult result = work.get();
            if (!result.failed()) {
                beforeTheCommit.run();
                steps.add("commit");
                committed.put(key, result);
                afterTheCommit.run();
            }
        }

        @Override
        public Optional<Part.ToolResult> committed(String key) {
            return Optional.ofNullable(committed.get(key));
        }

        @Override
        public boolean needsApproval(Turn asked, Part.ToolCall call) {
            return chatAsks;
        }

        @Override
        public Instant deadline() {
            return DEADLINE;
        }
    }
}

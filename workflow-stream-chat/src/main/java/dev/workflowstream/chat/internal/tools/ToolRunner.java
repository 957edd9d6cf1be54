package dev.workflowstream.chat.internal.tools;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolInvocation;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.publisher.FluxSink;

/**
 * Runs one attempt's tools, one after another. No tool runs before the database has it that it has begun, or without the
 * approval that it needs. Each call gets one result, or else a request for approval. One thread at a time, which may block.
 */
public final class ToolRunner {

    private static final Log log = LogFactory.getLog(ToolRunner.class);
    private static final int MAX_MISTAKES = 5;

    private final Turn turn;
    private final FluxSink<Part> sink;
    private final Consumer<Part> emit;
    private final Ledger ledger;
    private int mistakes;

    /** {@code emit} passes each part on to the sink. */
    public ToolRunner(Turn turn, FluxSink<Part> sink, Consumer<Part> emit) {
        this.turn = turn;
        this.sink = sink;
        this.emit = emit;
        this.ledger = Surroundings.of(sink).ledger();
    }

    /** Returns whether all results are final. The requests for approval come last, just before the answer ends. */
    public boolean run(List<Part.ToolCall> calls, Toolbox tools) {
        List<Part.ToolCall> left = new ArrayList<>(calls);
        boolean isFinal = true;
        for (Part.ToolCall call : calls) {
            if (sink.isCancelled()) {
                return true;
            }
            ToolOutcome outcome = outcomeOf(call, tools);
            if (outcome.result() != null) {
                left.remove(call);
                emit.accept(outcome.result());
            }
            isFinal &= outcome.kind() == ToolOutcome.Kind.FINAL;
            mistakes += outcome.kind() == ToolOutcome.Kind.MISTAKE ? 1 : 0;
            AgentFailure failure = mistakes > MAX_MISTAKES
                    ? AgentFailure.permanent(
                            ChatMessage.Failure.Code.TOOL_LIMIT,
                            "The model keeps making calls that no tool can take",
                            null)
                    : outcome.failure();
            if (failure != null) {
                left.stream()
                        .filter(each -> ledger.begun(each).isEmpty())
                        .forEach(each -> emit.accept(Part.ToolResult.error(each.id(), ToolCalls.NOT_RUN)));
                throw failure;
            }
        }
        left.forEach(call -> emit.accept(Approvals.request(turn.answerId(), call, ledger.deadline())));
        return isFinal;
    }

    private ToolOutcome outcomeOf(Part.ToolCall call, Toolbox tools) {
        List<Part> soFar = ledger.parts();
        String key = ToolCalls.key(turn.answerId(), soFar, call.id());
        ToolRules rules = tools.rules(call.name()).orElse(null);
        Effect earlier = ledger.begun(call).orElse(null);
        if (earlier == Effect.TRANSACTIONAL) {
            Optional<Part.ToolResult> committed = ledger.committed(key);
            if (committed.isPresent()) {
                return ToolOutcome.of(committed.get());
            }
        }
        // A deploy may have changed the tool since it began.
        if (earlier != null && (rules == null || rules.effect() != earlier || earlier == Effect.ORDINARY)) {
            return ToolOutcome.failed(call, ToolCalls.UNKNOWN);
        } else if (rules == null) {
            return ToolOutcome.mistake(call, "There is no tool of this name.");
        } else if (!call.input().isObject()) {
            return ToolOutcome.mistake(call, "The tool's input is not a JSON object.");
        }
        Optional<Part.Approval> approval = ToolCalls.approval(soFar, call.id())
                .filter(each -> each.status() == Part.Approval.Status.APPROVED
                        && ToolCalls.due(soFar).contains(call));
        if (approval.isEmpty() && earlier == null && (rules.needsApproval() || ledger.needsApproval(turn, call))) {
            return ToolOutcome.WAITS;
        }
        try {
            ledger.begin(call, rules.effect());
        } catch (InterruptedException stopped) {
            throw new IllegalStateException("The answer was stopped before its tool ran", stopped);
        }
        Supplier<ToolOutcome> tool = () -> execute(call, key, approval, tools);
        return rules.effect() == Effect.TRANSACTIONAL ? inTransaction(call, key, tool) : tool.get();
    }

    private ToolOutcome execute(Part.ToolCall call, String key, Optional<Part.Approval> approval, Toolbox tools) {
        AtomicBoolean isRunning = new AtomicBoolean(true);
        ToolInvocation invocation = new ToolInvocation(
                turn, call.id(), key, approval.map(Part.Approval::by).orElse(null), part -> {
                    if (isRunning.get()) {
                        emit.accept(part);
                    }
                });
        ToolOutcome outcome =
                ToolOutcome.ofRunning(call, () -> invocation.call(() -> tools.run(call, approval.isPresent())));
        isRunning.set(false);
        return outcome;
    }

    /** If the database is away, the attempt fails, and the next one finds the result or runs the tool again. */
    private ToolOutcome inTransaction(Part.ToolCall call, String key, Supplier<ToolOutcome> tool) {
        AtomicReference<ToolOutcome> outcome = new AtomicReference<>();
        try {
            ledger.commit(key, () -> {
                ToolOutcome ran = tool.get();
                outcome.set(ran);
                return requireNonNullElseGet(ran.result(), () -> Part.ToolResult.error(call.id(), ToolCalls.NOT_RUN));
            });
            return requireNonNull(outcome.get());
        } catch (RuntimeException e) {
            if (outcome.get() == null || e instanceof StreamUnavailableException) {
                throw e;
            }
            log.warn("The transaction of the tool " + call.name() + " did not end well", e);
            return ledger.committed(key)
                    .map(ToolOutcome::of)
                    .orElseGet(() -> ToolOutcome.failed(call, ToolOutcome.FAILED));
        }
    }
}

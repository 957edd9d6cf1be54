package dev.workflowstream.chat;

import dev.workflowstream.chat.internal.history.Effect;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A turn with one payment, which stands still at one step until it is cut. It notes each run. Any thread may call. */
final class CutTurn {

    static final ChatUser OWNER = ChatUser.named("owner");
    static final ChatUser MANAGER = ChatUser.named("manager");

    /** What is about to happen. */
    enum Step {
        CALL,
        DECISION,
        RECORD,
        EFFECT,
        RESULT,
        /** The transaction has the result, and the answer's lock. */
        COMMIT,
        /** The transaction has committed, and the answer lacks its result. */
        RETURN,
        NEXT_MODEL_CALL
    }

    enum Verdict {
        NOT_NEEDED,
        APPROVE,
        DENY
    }

    /** @param hasLibrary whether a model's library has the tool, or else the chat */
    record Plan(Step step, Effect effect, Verdict verdict, boolean hasLibrary) {

        boolean isPossible() {
            return switch (step) {
                case CALL, NEXT_MODEL_CALL -> true;
                case DECISION -> verdict != Verdict.NOT_NEEDED;
                case RECORD, EFFECT, RESULT -> verdict != Verdict.DENY;
                case COMMIT, RETURN -> verdict != Verdict.DENY && effect == Effect.TRANSACTIONAL;
            };
        }

        String tool() {
            return (hasLibrary ? "" : "own_") + effect.name().toLowerCase(Locale.ROOT);
        }
    }

    /** What a tool was told. */
    record Run(String key, String callId, String input, ChatUser owner, ChatUser approver) {}

    final String chatId = UUID.randomUUID().toString();
    final String cut;
    final Plan plan;
    final CutNode node;

    /** Then a first run that commits after all is not hidden by the second one's result. */
    final boolean failsWhenRepeated;

    final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    final CompletableFuture<Boolean> released = new CompletableFuture<>();

    /** Fails the first attempt that runs when it is completed, or after. */
    final CompletableFuture<Boolean> failure = new CompletableFuture<>();

    final AtomicBoolean hasFailed = new AtomicBoolean();

    /** An attempt that follows the cut keeps the answer open until this is completed. */
    final CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();

    final List<Run> runs = new CopyOnWriteArrayList<>();
    final List<CutNode> ranOn = new CopyOnWriteArrayList<>();
    final AtomicInteger openTransactions = new AtomicInteger();
    volatile boolean isAboutToEnd;
    volatile boolean isOver;
    volatile boolean wasTriedAgain;

    CutTurn(String cut, Plan plan, CutNode node, boolean failsWhenRepeated) {
        this.cut = cut;
        this.plan = plan;
        this.node = node;
        this.failsWhenRepeated = failsWhenRepeated;
    }

    /** Only the first to come to the plan's step waits. Like a paused process, it is deaf to interrupts. */
    CompletableFuture<Boolean> at(Step step) {
        return step == plan.step() && reached.complete(true) ? released : CompletableFuture.completedFuture(true);
    }

    /** @param rows how many of the tool's rows are committed */
    List<String> violations(ChatMessage answer, long rows) {
        List<Part.ToolCall> calls = answer.parts(Part.ToolCall.class).stream()
                .filter(call -> call.name().equals(plan.tool()))
                .toList();
        List<Part.ToolResult> results = answer.parts(Part.ToolResult.class).stream()
                .filter(result -> calls.stream().anyMatch(call -> call.id().equals(result.callId())))
                .toList();
        boolean succeeded = results.stream().anyMatch(result -> !result.failed());
        boolean isUnknown = results.stream().anyMatch(result -> result.text().contains("unknown"));
        ChatUser approver = plan.verdict() == Verdict.APPROVE ? MANAGER : null;
        Map<String, Boolean> broken = new TreeMap<>();
        broken.put("called twice", calls.size() > 1 || results.size() > 1);
        broken.put("ran twice", plan.effect() == Effect.ORDINARY && runs.size() > 1);
        broken.put("ran though denied", plan.verdict() == Verdict.DENY && !runs.isEmpty());
        broken.put("has a result but never ran", succeeded && runs.isEmpty());
        broken.put("ran again with another key or input", Set.copyOf(runs).size() > 1);
        broken.put(
                "ran without its call in the history",
                runs.stream()
                        .anyMatch(run -> calls.stream()
                                .noneMatch(call -> call.id().equals(run.callId())
                                        && call.input()
                                                .path("order")
                                                .asString("")
                                                .equals(run.input()))));
        broken.put(
                "was told another owner or approver",
                runs.stream().anyMatch(run -> !OWNER.equals(run.owner()) || !Objects.equals(approver, run.approver())));
        if (plan.effect() == Effect.TRANSACTIONAL) {
            broken.put("committed " + rows + " times", rows != (succeeded ? 1 : 0));
            broken.put("has an unknown outcome", isUnknown);
        } else {
            broken.put("ran, and the history denies it", runs.size() == 1 && !succeeded && !isUnknown);
        }
        return broken.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(rule -> rule.getKey() + ": " + this + " " + answer.state() + " " + results)
                .toList();
    }

    @Override
    public String toString() {
        return cut + " of " + node + " at " + plan;
    }
}

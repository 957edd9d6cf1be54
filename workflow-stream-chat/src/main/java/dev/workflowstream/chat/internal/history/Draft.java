package dev.workflowstream.chat.internal.history;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The one fold from what an agent emits to the parts of a message. The history, a retry and each dialect use it, so
 * they cannot disagree. Folding its own result changes nothing. One thread at a time.
 */
public final class Draft {

    /** Hears of each change. A position is a part's place in the message. */
    public interface Listener {

        /** A text or reasoning part begins, with this token's type. */
        default void opened(int position, Part token) {}

        /** A token of the open part, or a whole part. Data may take the position of an earlier one. */
        default void added(int position, Part part) {}

        /** More of the input of a call that is yet to be added. */
        default void input(Part.ToolInput input) {}

        /** The open part gets no more tokens. */
        default void closed(int position, Part whole) {}

        /** All of the last step but its start is gone. */
        default void discarded(List<Part> kept, List<Part> gone) {}
    }

    /** A tool that the chat has recorded before it ran. That record can overtake the call, which an app may also hide. */
    public record Begun(String callId, String name, Effect effect) {

        /** Stands in for a call that never came. */
        public Part.ToolCall call() {
            return new Part.ToolCall(callId, name, StoredJson.object(), false);
        }
    }

    private static final Listener NOBODY = new Listener() {};

    private final Listener listener;
    private final List<Part> parts;

    /** While it is not empty, the last part is open and this is its text. */
    private final StringBuilder tokens = new StringBuilder();

    private final List<Part.Usage> reported = new ArrayList<>();

    /** The tools whose input has begun and whose call has not come, by the call's id. */
    private final Map<String, String> announced = new LinkedHashMap<>();

    /** The tools that have begun and have no result, by the call's id. */
    private final Map<String, Begun> begun = new LinkedHashMap<>();

    private ChatMessage.Failure.Code failure = ChatMessage.Failure.Code.INTERRUPTED;

    /** How many model calls have begun, as far as the steps and retries tell. */
    private int calls;

    /** Goes on from parts that are folded already. */
    public Draft(List<Part> start) {
        this(start, NOBODY);
    }

    public Draft(List<Part> start, Listener listener) {
        this.parts = new ArrayList<>(start);
        this.listener = listener;
        countCallsFromHere();
    }

    /** The text of a text or reasoning part, and null for any other. */
    public static @Nullable String textOf(Part part) {
        if (part instanceof Part.Text text) {
            return text.text();
        }
        return part instanceof Part.Reasoning reasoning ? reasoning.text() : null;
    }

    /** Throws, and changes nothing, for a tool call or a result that does not fit the earlier ones. */
    public void add(Part part) {
        String token = textOf(part);
        if (token != null) {
            addToken(part, token);
        } else if (part instanceof Part.ToolCall call) {
            Assert.isTrue(!isWaitingFor(call.id()), "Two tool calls in progress have the same id");
            announced.remove(call.id());
            beginStepAfterResults();
            append(call);
        } else if (part instanceof Part.ToolInput input) {
            Assert.isTrue(
                    announced.containsKey(input.callId()) || !isWaitingFor(input.callId()),
                    "A tool's input comes after its call");
            beginStepAfterResults();
            close();
            announced.put(input.callId(), input.name());
            listener.input(input);
        } else if (part instanceof Part.ToolResult result) {
            Assert.isTrue(isWaitingFor(result.callId()), "A tool result has no call that waits for it");
            begun.remove(result.callId());
            append(result);
        } else if (part instanceof Part.Approval approval) {
            Assert.isTrue(isWaitingFor(approval.callId()), "An approval has no call that waits for it");
            begun.remove(approval.callId());
            append(approval);
        } else if (part instanceof Part.Data data) {
            put(data);
        } else if (part instanceof Part.Usage usage) {
            reported.add(usage);
        } else if (part instanceof Part.File || part instanceof Part.Opaque) {
            beginStepAfterResults();
            append(part);
        } else if (!(part instanceof Part.Step)
                || parts.isEmpty()
                || !lastStep().isEmpty()) {
            append(part);
        }
    }

    public void begin(Begun tool) {
        begun.put(tool.callId(), tool);
    }

    public List<Begun> begun() {
        return List.copyOf(begun.values());
    }

    /** The tools that have begun, and whose call has not come. */
    public List<Begun> hidden() {
        return begun.values().stream()
                .filter(tool -> !isWaitingFor(tool.callId()))
                .toList();
    }

    /** A transactional tool has turned out not to have happened. If it was approved, it still may. */
    void rolledBack(String callId) {
        begun.remove(callId);
        if (isWaitingFor(callId) && !ToolCalls.hasApproval(parts, callId, Part.Approval.Status.APPROVED)) {
            append(Part.ToolResult.error(callId, ToolCalls.ROLLED_BACK));
        }
    }

    /** Gives a tool that has begun its result, and its call if that is missing. */
    void settle(Begun tool, Part.ToolResult result) {
        if (!isWaitingFor(tool.callId())) {
            add(tool.call());
        }
        add(result);
    }

    /** Makes room for another attempt. A step that has called a tool is kept, and any other is emptied. */
    public void retry() {
        close();
        boolean wasCutInTool = giveUp(tool -> tool.effect() == Effect.ORDINARY || !isWaitingFor(tool.callId()));
        List<Part> step = lastStep();
        if (hasCall(step) || hasResult(step)) {
            calls += isAnswered(step) && !wasCutInTool ? 1 : 0;
            dropAnnounced();
            beginStepAfterResults();
            return;
        }
        calls++;
        if (!step.isEmpty() || !announced.isEmpty()) {
            announced.clear();
            List<Part> gone = List.copyOf(step);
            step.clear();
            listener.discarded(parts(), gone);
        }
    }

    /** The agent gives no more, so only the calls that wait can still get a result, and approved ones if it may go on. */
    public void end(StreamState state) {
        close();
        if (state != StreamState.COMPLETED
                && failure != ChatMessage.Failure.Code.TOOL_LIMIT
                && isAnswered(lastStep())) {
            calls++;
        } else if (state == StreamState.COMPLETED && calls > 1 && lastStep().isEmpty()) {
            calls--;
        }
        dropAnnounced();
        giveUp(tool -> state != StreamState.COMPLETED || isWaitingFor(tool.callId()));
        boolean mayGoOn = state == StreamState.FAILED || ToolCalls.waits(parts);
        ToolCalls.due(parts).stream()
                .filter(call -> !(mayGoOn && ToolCalls.hasApproval(parts, call.id(), Part.Approval.Status.APPROVED)))
                .forEach(call -> append(Part.ToolResult.error(call.id(), "The tool call was interrupted.")));
    }

    public void failsWith(ChatMessage.Failure.Code code) {
        failure = code;
    }

    /** Why the answer has failed, if it has. */
    public ChatMessage.Failure.Code failure() {
        return failure;
    }

    /** The parts so far were those of earlier requests, whose model calls are counted elsewhere. */
    public void countCallsFromHere() {
        calls = hasCall(lastStep()) ? 0 : 1;
    }

    /** One for each model call. Those that the agent did not report come last. */
    public List<Part.Usage> usage() {
        List<Part.Usage> usage = new ArrayList<>(reported);
        usage.addAll(Collections.nCopies(Math.max(0, calls - reported.size()), Part.Usage.UNKNOWN));
        return usage;
    }

    public List<Part> parts() {
        joinTokens();
        return List.copyOf(parts);
    }

    private void addToken(Part part, String token) {
        if (token.isEmpty()) {
            return;
        }
        if (tokens.isEmpty() || parts.get(last()).getClass() != part.getClass()) {
            close();
            beginStepAfterResults();
            parts.add(part);
            listener.opened(last(), part);
        }
        tokens.append(token);
        listener.added(last(), part);
    }

    private void put(Part.Data data) {
        for (int i = last(); data.id() != null && i >= 0; i--) {
            if (parts.get(i) instanceof Part.Data earlier
                    && data.name().equals(earlier.name())
                    && data.id().equals(earlier.id())) {
                parts.set(i, data);
                listener.added(i, data);
                return;
            }
        }
        append(data);
    }

    private void append(Part part) {
        close();
        parts.add(part);
        calls += part instanceof Part.Step ? 1 : 0;
        listener.added(last(), part);
    }

    private void beginStepAfterResults() {
        if (isAnswered(lastStep())) {
            append(new Part.Step());
        }
    }

    /** The page shows these calls already, so the message has them too. */
    private void dropAnnounced() {
        announced.forEach((id, name) -> {
            append(new Part.ToolCall(id, name, StoredJson.object(), false));
            append(Part.ToolResult.error(id, ToolCalls.NOT_RUN));
        });
        announced.clear();
    }

    /** Returns whether there was any. */
    private boolean giveUp(Predicate<Begun> which) {
        List<Begun> lost = begun().stream().filter(which).toList();
        lost.forEach(tool -> settle(tool, Part.ToolResult.error(tool.callId(), ToolCalls.UNKNOWN)));
        return !lost.isEmpty();
    }

    private void close() {
        if (!tokens.isEmpty()) {
            joinTokens();
            tokens.setLength(0);
            listener.closed(last(), parts.get(last()));
        }
    }

    private void joinTokens() {
        if (!tokens.isEmpty()) {
            String text = tokens.toString();
            parts.set(last(), parts.get(last()) instanceof Part.Text ? new Part.Text(text) : new Part.Reasoning(text));
        }
    }

    private boolean isWaitingFor(String callId) {
        return ToolCalls.unanswered(parts).stream().anyMatch(call -> call.id().equals(callId));
    }

    /** A view of what follows the last step's start. */
    private List<Part> lastStep() {
        return parts.subList(parts.lastIndexOf(new Part.Step()) + 1, parts.size());
    }

    /** Whether its tools have all run, so that the next model call has begun. */
    private static boolean isAnswered(List<Part> step) {
        return hasResult(step) && ToolCalls.unanswered(step).isEmpty();
    }

    private static boolean hasCall(List<Part> step) {
        return step.stream().anyMatch(Part.ToolCall.class::isInstance);
    }

    private static boolean hasResult(List<Part> step) {
        return step.stream().anyMatch(Part.ToolResult.class::isInstance);
    }

    private int last() {
        return parts.size() - 1;
    }
}

package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Pairs a message's tool calls with their results. Some models use an id again in a later step. */
public final class ToolCalls {

    public static final String NOT_RUN = "The tool was not run.";

    public static final String UNKNOWN =
            "The tool was interrupted, and its outcome is unknown. It may have taken effect, so do not simply repeat it.";
    public static final String ROLLED_BACK = "The tool was interrupted, and its changes were rolled back.";

    private ToolCalls() {}

    /** The results, by the position of their call. */
    public static Map<Integer, Part.ToolResult> results(List<Part> parts) {
        return byCall(parts, Part.ToolResult.class, Part.ToolResult::callId);
    }

    /** The decisions, and the requests that have none, by the position of their call. */
    public static Map<Integer, Part.Approval> approvals(List<Part> parts) {
        return byCall(parts, Part.Approval.class, Part.Approval::callId);
    }

    /** How the approval of the last call with this id stands, if one was asked for. */
    public static Optional<Part.Approval> approval(List<Part> parts, String callId) {
        for (int i = parts.size() - 1; i >= 0; i--) {
            if (parts.get(i) instanceof Part.Approval approval
                    && approval.callId().equals(callId)) {
                return Optional.of(approval);
            } else if (parts.get(i) instanceof Part.ToolCall call && call.id().equals(callId)) {
                break;
            }
        }
        return Optional.empty();
    }

    public static boolean hasApproval(List<Part> parts, String callId, Part.Approval.Status status) {
        return approval(parts, callId).filter(each -> each.status() == status).isPresent();
    }

    /** The server's calls that have no result and wait for nobody, in order. */
    public static List<Part.ToolCall> due(List<Part> parts) {
        return unanswered(parts).stream()
                .filter(call -> !call.onClient() && !hasApproval(parts, call.id(), Part.Approval.Status.REQUESTED))
                .toList();
    }

    /** Whether the answer cannot go on until a page or a person has responded. */
    public static boolean waits(List<Part> parts) {
        return unanswered(parts).size() > due(parts).size();
    }

    /** Tells a call that has no result yet from all others, wherever and however often it runs. */
    public static String key(String answerId, List<Part> parts, String callId) {
        long earlier = parts.stream()
                .filter(part -> part instanceof Part.ToolResult result
                        && result.callId().equals(callId))
                .count();
        return UUID.nameUUIDFromBytes((answerId + "/" + earlier + "/" + callId).getBytes(UTF_8))
                .toString();
    }

    /** The calls that have no result, in order. */
    public static List<Part.ToolCall> unanswered(List<Part> parts) {
        Set<Integer> answered = results(parts).keySet();
        return IntStream.range(0, parts.size())
                .filter(i -> parts.get(i) instanceof Part.ToolCall && !answered.contains(i))
                .mapToObj(i -> (Part.ToolCall) parts.get(i))
                .toList();
    }

    /** The calls that the page is yet to answer, in order. */
    public static List<Part.ToolCall> waitingForClient(List<Part> parts) {
        return unanswered(parts).stream().filter(Part.ToolCall::onClient).toList();
    }

    /**
     * The parts without the calls that have no result, which a model would refuse. What the provider has signed in such a
     * step goes too, since the step is no longer the one that it gave.
     */
    public static List<Part> withoutUnanswered(List<Part> parts) {
        Set<Integer> answered = results(parts).keySet();
        List<Part> kept = new ArrayList<>();
        int step = 0;
        boolean isChanged = false;
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            if (part instanceof Part.Step) {
                step = kept.size();
                isChanged = false;
            }
            if (part instanceof Part.ToolCall && !answered.contains(i)) {
                isChanged = true;
                kept.subList(step, kept.size()).removeIf(Part.Opaque.class::isInstance);
            } else if (!(isChanged && part instanceof Part.Opaque)) {
                kept.add(part);
            }
        }
        return kept;
    }

    private static <P extends Part> Map<Integer, P> byCall(
            List<Part> parts, Class<P> type, Function<P, String> callId) {
        Map<String, Integer> calls = new HashMap<>();
        Map<Integer, P> found = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            if (part instanceof Part.ToolCall call) {
                calls.put(call.id(), i);
            } else if (type.isInstance(part) && calls.containsKey(callId.apply(type.cast(part)))) {
                found.put(calls.get(callId.apply(type.cast(part))), type.cast(part));
            }
        }
        return found;
    }
}

package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Pairs a message's tool calls with their results. Some models use an id again in a later step. */
public final class ToolCalls {

    public static final String NOT_RUN = "The tool was not run.";

    private ToolCalls() {}

    /** The results, by the position of their call. */
    public static Map<Integer, Part.ToolResult> results(List<Part> parts) {
        Map<String, Integer> waiting = new HashMap<>();
        Map<Integer, Part.ToolResult> results = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i) instanceof Part.ToolCall call) {
                waiting.put(call.id(), i);
            } else if (parts.get(i) instanceof Part.ToolResult result && waiting.containsKey(result.callId())) {
                results.put(waiting.remove(result.callId()), result);
            }
        }
        return results;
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
}

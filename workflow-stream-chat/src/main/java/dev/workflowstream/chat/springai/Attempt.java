package dev.workflowstream.chat.springai;

import static java.util.stream.Collectors.toCollection;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.util.StringUtils;
import reactor.core.publisher.FluxSink;
import reactor.util.context.ContextView;

/**
 * The parts of one call of a {@code ChatClient}. Each tool call for the server gets exactly one result, before the next
 * model call or the end, so a retry keeps the tools that have run. Any thread may call it.
 */
final class Attempt {

    private final FluxSink<Part> parts;
    private final Set<String> ids;
    private final Tokens tokens = new Tokens();

    /** The latest model call's calls for the server, and those of them that have not begun and not ended. */
    private final List<Part.ToolCall> calls = new ArrayList<>();

    private final List<Part.ToolCall> waiting = new ArrayList<>();
    private final List<Part.ToolCall> unanswered = new ArrayList<>();
    private final List<Throwable> thrownByTools = new ArrayList<>();
    private boolean paused;

    Attempt(FluxSink<Part> parts, List<ChatMessage> history) {
        this.parts = parts;
        ids = history.stream()
                .flatMap(message -> message.parts(Part.ToolCall.class).stream())
                .map(Part.ToolCall::id)
                .collect(toCollection(HashSet::new));
    }

    ContextView callerContext() {
        return parts.contextView();
    }

    boolean isStopped() {
        return parts.isCancelled();
    }

    synchronized boolean waitsForThePage() {
        return paused;
    }

    synchronized void show(ChatResponse response) {
        Generation generation = response.getResult();
        if (generation == null) {
            return;
        }
        if (ToolExecutionResult.FINISH_REASON.equals(generation.getMetadata().getFinishReason())) {
            endStep(response.getResults().stream()
                    .map(result -> String.valueOf(result.getOutput().getText()))
                    .toList());
            return;
        }
        tokens.of(generation.getOutput()).forEach(parts::next);
    }

    synchronized void report(Part.Usage usage) {
        parts.next(usage);
    }

    /** A model call has ended with these calls. */
    synchronized void announce(List<AssistantMessage.ToolCall> asked, Predicate<String> runsOnClient) {
        for (AssistantMessage.ToolCall each : asked) {
            // Some models give no ids, and some give the same ones in every step.
            String id = StringUtils.hasText(each.id()) && ids.add(each.id())
                    ? each.id()
                    : UUID.randomUUID().toString();
            var call = new Part.ToolCall(
                    id, each.name(), ToolJson.input(each.arguments()), runsOnClient.test(each.name()));
            parts.next(call);
            if (call.onClient()) {
                paused = true;
            } else {
                List.of(calls, waiting, unanswered).forEach(list -> list.add(call));
            }
        }
    }

    /** Spring AI does not tell a tool its call's id, so it is found by name and input. */
    synchronized Optional<Part.ToolCall> begin(String tool, String arguments) {
        var input = ToolJson.input(arguments);
        Optional<Part.ToolCall> call = waiting.stream()
                .filter(each -> each.name().equals(tool) && each.input().equals(input))
                .findFirst();
        call.ifPresent(waiting::remove);
        return call;
    }

    synchronized void answer(Part.ToolResult result) {
        if (unanswered.removeIf(call -> call.id().equals(result.callId()))) {
            parts.next(result);
        }
    }

    /** Spring AI will tell the model of it, or else end the call with it or its cause, as the app has chosen. */
    synchronized void toolThrew(ToolExecutionException thrown) {
        thrownByTools.add(thrown);
        Optional.ofNullable(thrown.getCause()).ifPresent(thrownByTools::add);
    }

    /**
     * Answers the calls that no {@link ObservedTool} has seen, such as one that Spring AI has refused to make.
     *
     * @param results what Spring AI has for the step's calls, in their order; empty if it did not get that far
     */
    synchronized void endStep(List<String> results) {
        for (int i = 0; i < calls.size(); i++) {
            String id = calls.get(i).id();
            answer(
                    results.size() == calls.size()
                            ? new Part.ToolResult(id, ToolJson.output(results.get(i)), false)
                            : Part.ToolResult.error(id, "The tool was not run."));
        }
        calls.clear();
        waiting.clear();
        tokens.reset();
    }

    synchronized void complete() {
        endStep(List.of());
        parts.complete();
    }

    synchronized void fail(Throwable cause) {
        endStep(List.of());
        parts.error(thrownByTools.contains(cause) ? new FinalFailure("A tool ended the answer", cause) : cause);
    }
}

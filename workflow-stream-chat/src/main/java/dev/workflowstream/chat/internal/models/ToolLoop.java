package dev.workflowstream.chat.internal.models;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.FileNotes;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.tools.Surroundings;
import dev.workflowstream.chat.internal.tools.ToolRunner;
import dev.workflowstream.chat.internal.tools.Worker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.CollectionUtils;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/**
 * One attempt at an answer. It calls the model, runs the tools that it asks for, and calls it again. No tool runs unless
 * the model's response was whole. It begins with any calls that an earlier attempt or an approval has left. Any thread may give a part or cancel.
 */
final class ToolLoop {

    private final Turn turn;
    private final Model model;
    private final FluxSink<Part> sink;
    private final Surroundings surroundings;
    private final Worker worker;
    private final ToolRunner runner;
    private final Draft answer;
    private final CallIds callIds;
    private final Set<Part.Source> sources = new HashSet<>();
    private List<ChatMessage> earlier;

    /** The answer's signatures before this position have been refused. */
    private int signedFrom;

    ToolLoop(Turn turn, Model model, FluxSink<Part> sink) {
        this.turn = turn;
        this.model = model;
        this.sink = sink;
        this.surroundings = Surroundings.of(sink);
        this.worker = new Worker(sink);
        this.runner = new ToolRunner(turn, sink, this::emit);
        List<ChatMessage> history = PageContext.addedTo(Conversation.loaded(turn.history()), turn);
        ChatMessage last = CollectionUtils.lastElement(history);
        boolean goesOn = last != null && last.state() == StreamState.OPEN;
        this.earlier = goesOn ? history.subList(0, history.size() - 1) : history;
        List<Part> recorded = surroundings.ledger().parts();
        if (ToolCalls.due(recorded).isEmpty()) {
            this.answer = new Draft(goesOn ? requireNonNull(last).parts() : List.of());
            answer.add(new Part.Step());
        } else {
            this.answer = new Draft(recorded); // The history lacks the calls that have no result.
        }
        this.callIds = new CallIds(history());
        answer.parts().stream()
                .filter(Part.Source.class::isInstance)
                .map(Part.Source.class::cast)
                .forEach(sources::add);
    }

    void start() {
        List<Part.ToolCall> due = ToolCalls.due(answer.parts());
        if (due.isEmpty()) {
            callModel();
        } else {
            worker.start(() -> {
                Model.Call call = model.prepare(Conversation.toAnswer(history()));
                call.resume(due, sink.contextView());
                runTools(call, due);
            });
        }
    }

    private void callModel() {
        Model.Call call = model.prepare(Conversation.toAnswer(history()));
        Response response = new Response(call);
        if (worker.continueAs(Disposables.composite(response, call::abort))) {
            call.parts().timeout(surroundings.silenceTimeout()).subscribe(response);
        }
    }

    private synchronized List<ChatMessage> history() {
        List<Part> parts = new ArrayList<>(answer.parts());
        parts.subList(0, signedFrom).removeIf(Part.Opaque.class::isInstance);
        ChatMessage soFar = new ChatMessage(turn.answerId(), ChatMessage.Role.ASSISTANT, parts, StreamState.OPEN);
        return Stream.concat(earlier.stream(), Stream.of(soFar)).toList();
    }

    /**
     * Returns whether the prompt has changed. Only the provider knows how much fits the model's context, and whether a
     * signature still holds. A request that it refuses costs nothing.
     */
    private synchronized boolean mendPrompt(AgentFailure refusal) {
        List<ChatMessage> before = history();
        if (refusal.code() == Code.TOO_LONG) {
            List<ChatMessage> half = Window.halve(before);
            earlier = half.subList(0, half.size() - 1);
        } else if (refusal.code() == Code.REFUSED
                && String.valueOf(refusal.getMessage()).contains("signature")) {
            signedFrom = answer.parts().size();
        }
        return !history().equals(before);
    }

    private void emit(Part part) {
        synchronized (this) {
            answer.add(part instanceof Part.File file ? new Part.Text(FileNotes.leftOut(file)) : part);
        }
        sink.next(part);
    }

    private void runTools(Model.Call call, List<Part.ToolCall> calls) {
        if (runner.run(calls.stream().filter(each -> !each.onClient()).toList(), call) || waits()) {
            worker.complete();
        } else {
            callModel();
        }
    }

    private synchronized boolean waits() {
        return ToolCalls.waits(answer.parts());
    }

    private final class Response extends BaseSubscriber<Part> {

        private final Model.Call call;
        private boolean hasBegun;

        Response(Model.Call call) {
            this.call = call;
        }

        @Override
        public Context currentContext() {
            return Context.of(sink.contextView());
        }

        @Override
        protected void hookOnNext(Part part) {
            hasBegun |= !(part instanceof Part.Source);
            if (part instanceof Part.ToolInput input) {
                callIds.named(input).ifPresent(ToolLoop.this::emit);
            } else if (!(part instanceof Part.Source source) || sources.add(source)) {
                emit(part);
            }
        }

        @Override
        protected void hookOnError(Throwable error) {
            if (!hasBegun
                    && AgentFailure.in(error).filter(ToolLoop.this::mendPrompt).isPresent()) {
                worker.start(ToolLoop.this::callModel);
            } else {
                call.usage().forEach(sink::next);
                worker.fail(error);
            }
        }

        @Override
        protected void hookOnComplete() {
            try {
                call.usage().forEach(sink::next);
                call.ending().check();
                List<Part.ToolCall> calls = new ArrayList<>();
                for (Part part : call.toolCalls()) {
                    if (part instanceof Part.ToolCall asked) {
                        Part.ToolCall named = callIds.named(asked);
                        calls.add(named);
                        surroundings.ledger().adopt(named);
                        emit(named);
                    } else {
                        emit(part);
                    }
                }
                if (calls.isEmpty()) {
                    sink.complete();
                } else {
                    worker.start(() -> runTools(call, calls));
                }
            } catch (RuntimeException e) {
                worker.fail(e);
            }
        }
    }
}

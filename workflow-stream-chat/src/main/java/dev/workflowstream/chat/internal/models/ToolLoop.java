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
import io.micrometer.context.ContextSnapshotFactory;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.CollectionUtils;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.FluxSink;
import reactor.util.context.Context;

/**
 * One attempt at an answer. It calls the model, runs the tools that it asks for, and calls it again. No tool runs unless
 * the model's response was whole, and each call for the server gets one result. Any thread may give a part or cancel.
 */
final class ToolLoop {

    private static final Log log = LogFactory.getLog(ToolLoop.class);
    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();
    private static final int MAX_MISTAKES = 5;

    private final Turn turn;
    private final Model model;
    private final FluxSink<Part> sink;
    private final Surroundings surroundings;
    private final Disposable.Swap running = Disposables.swap();
    private final Draft answer;
    private final CallIds callIds;
    private final Set<Part.Source> sources = new HashSet<>();
    private List<ChatMessage> earlier;
    private int mistakes;

    ToolLoop(Turn turn, Model model, FluxSink<Part> sink) {
        this.turn = turn;
        this.model = model;
        this.sink = sink;
        this.surroundings = requireNonNull(sink.contextView().getOrDefault(Surroundings.class, Surroundings.NONE));
        this.callIds = new CallIds(turn.history());
        List<ChatMessage> history = PageContext.addedTo(Conversation.loaded(turn.history()), turn);
        ChatMessage last = CollectionUtils.lastElement(history);
        boolean goesOn = last != null && last.state() == StreamState.OPEN;
        this.earlier = goesOn ? history.subList(0, history.size() - 1) : history;
        this.answer = new Draft(goesOn ? requireNonNull(last).parts() : List.of());
        answer.add(new Part.Step());
        answer.parts().stream()
                .filter(Part.Source.class::isInstance)
                .map(Part.Source.class::cast)
                .forEach(sources::add);
    }

    void start() {
        sink.onDispose(running);
        callModel();
    }

    private void callModel() {
        Model.Call call = model.prepare(Conversation.toAnswer(history()));
        Response response = new Response(call);
        // An update would interrupt this very thread.
        if (running.replace(Disposables.composite(response, call::abort))) {
            call.parts().timeout(surroundings.silenceTimeout()).subscribe(response);
        }
    }

    private synchronized List<ChatMessage> history() {
        ChatMessage soFar =
                new ChatMessage(turn.answerId(), ChatMessage.Role.ASSISTANT, answer.parts(), StreamState.OPEN);
        return Stream.concat(earlier.stream(), Stream.of(soFar)).toList();
    }

    private void emit(Part part) {
        synchronized (this) {
            answer.add(part instanceof Part.File file ? new Part.Text(FileNotes.leftOut(file)) : part);
        }
        sink.next(part);
    }

    private void runTools(Model.Call call, List<Part.ToolCall> calls) {
        boolean isFinal = true;
        AgentFailure failure = null;
        for (Part.ToolCall each : calls) {
            if (each.onClient() || sink.isCancelled()) {
                continue;
            }
            Part.ToolResult result = Part.ToolResult.error(each.id(), ToolCalls.NOT_RUN);
            if (failure == null) {
                ToolOutcome outcome = ToolOutcome.of(call, each, turn, this::emit);
                result = outcome.result();
                failure = outcome.failure();
                isFinal &= outcome.isFinal();
                mistakes += outcome.isMistake() ? 1 : 0;
            }
            emit(result);
        }
        if (failure != null) {
            throw failure;
        } else if (mistakes > MAX_MISTAKES) {
            throw AgentFailure.permanent(Code.TOOL_LIMIT, "The model keeps making calls that no tool can take", null);
        } else if (isFinal || calls.stream().anyMatch(Part.ToolCall::onClient)) {
            sink.complete();
        } else {
            callModel();
        }
    }

    /** A stop interrupts the work. */
    private void onThread(Runnable work) {
        Runnable guarded = () -> {
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        };
        FutureTask<?> task =
                new FutureTask<>(SNAPSHOTS.captureFrom(sink.contextView()).wrap(guarded), null);
        if (running.update(() -> task.cancel(true))) {
            surroundings.threads().execute(task);
        }
    }

    private void fail(Throwable error) {
        if (sink.isCancelled()) {
            log.debug("An answer failed after it was stopped", error);
        } else {
            sink.error(error);
        }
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

        /** Only the provider knows how much fits the model's context, and a request that it refuses costs nothing. */
        @Override
        protected void hookOnError(Throwable error) {
            if (!hasBegun
                    && AgentFailure.in(error)
                            .filter(failure -> failure.code() == Code.TOO_LONG)
                            .isPresent()) {
                List<ChatMessage> whole = history();
                List<ChatMessage> half = Window.halve(whole);
                if (half.size() < whole.size()) {
                    earlier = half.subList(0, half.size() - 1);
                    onThread(ToolLoop.this::callModel);
                    return;
                }
            }
            call.usage().forEach(sink::next);
            fail(error);
        }

        @Override
        protected void hookOnComplete() {
            try {
                call.usage().forEach(sink::next);
                call.ending().check();
                List<Part.ToolCall> calls = new ArrayList<>();
                for (Part part : call.toolCalls()) {
                    if (part instanceof Part.ToolCall asked) {
                        calls.add(callIds.named(asked));
                        emit(calls.get(calls.size() - 1));
                    } else {
                        emit(part);
                    }
                }
                if (calls.isEmpty()) {
                    sink.complete();
                } else {
                    onThread(() -> runTools(call, calls));
                }
            } catch (RuntimeException e) {
                fail(e);
            }
        }
    }
}

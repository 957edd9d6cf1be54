package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Effect;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.tools.OwnTools;
import dev.workflowstream.chat.internal.tools.Surroundings;
import dev.workflowstream.chat.internal.tools.ToolRunner;
import dev.workflowstream.chat.internal.tools.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.retry.Retry;

/**
 * Asks the agent, and runs the chat's own tools, until the rest of one answer is given. It writes each part. Its
 * signals come one at a time.
 */
final class AnswerLoop {

    private static final Log log = LogFactory.getLog(AnswerLoop.class);
    private static final long EVENT_LOOP_MILLIS = 100;

    private final Setting setting;
    private final Turn question;
    private final AnswerWriter writer;
    private final ChatFiles files;
    private final OwnTools tools;
    private final Executor threads;
    private final Scheduler blocking;
    private boolean retrying;
    private boolean hopeless;
    private boolean ranTools;
    private ChatMessage.Failure.Code code = ChatMessage.Failure.Code.ERROR;
    private Duration retryAfter = Duration.ZERO;
    private @Nullable Long askedAt;

    /** Set if the last part has left the producer with too much unstored. */
    private @Nullable CompletableFuture<?> room;

    /**
     * @param question has the messages before the answer
     * @param threads have the asker's context
     * @param askedAt by {@link System#nanoTime()}, or null if an attempt on another node was cut off
     */
    AnswerLoop(Setting setting, Turn question, AnswerWriter writer, Executor threads, @Nullable Long askedAt) {
        this.setting = setting;
        this.question = question;
        this.writer = writer;
        this.files = setting.transcripts().files(question.chatId());
        this.tools = new OwnTools(setting.chat().tools());
        this.threads = threads;
        this.blocking = Schedulers.fromExecutor(threads);
        this.retrying = askedAt == null;
        this.askedAt = askedAt;
    }

    /** Before it ends, the answer is ready to be stored with that end. */
    Flux<Void> run() {
        // A retry begins on a timer's thread, but the agent may block.
        return Flux.defer(() -> retrying ? again().subscribeOn(blocking, false) : attempt())
                .retryWhen(Retry.from(
                        failures -> Flux.from(setting.chat().retry().generateCompanion(failures.handle(this::judge)))
                                .delayUntil(retry -> Mono.delay(retryAfter))))
                .onErrorMap(Exceptions::isRetryExhausted, error -> requireNonNullElse(error.getCause(), error))
                .doOnError(error -> writer.close(failure(error)))
                .doOnComplete(() -> writer.close(null));
    }

    private ChatMessage.Failure failure(Throwable error) {
        String reason =
                error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
        return new ChatMessage.Failure(code, Endings.reason(reason));
    }

    private void judge(Retry.RetrySignal signal, SynchronousSink<Retry.RetrySignal> next) {
        Optional<AgentFailure> stated = AgentFailure.in(signal.failure());
        boolean refused = !hopeless && !setting.chat().agent().isWorthRetrying(signal.failure());
        code = stated.map(AgentFailure::code)
                .orElse(refused ? ChatMessage.Failure.Code.REFUSED : ChatMessage.Failure.Code.ERROR);
        retryAfter = stated.flatMap(AgentFailure::retryAfter).orElse(Duration.ZERO);
        if (hopeless || refused) {
            next.error(signal.failure());
        } else {
            log.warn("An attempt at an answer in chat '" + question.chatId() + "' failed", signal.failure());
            retrying = true;
            next.next(signal);
        }
    }

    private Flux<Void> again() {
        return Flux.defer(() -> {
            setting.meters().retried();
            writer.retry(files);
            return attempt();
        });
    }

    /** The agent is asked for no more while a part waits. */
    private Flux<Void> attempt() {
        AnswerWriter.Attempt attempt = writer.newAttempt(files);
        return Flux.<Part, Room.Lease>using(setting.room()::lease, lease -> nextParts(attempt.parts(), lease))
                .filter(part -> !isWrittenAtOnce(part))
                .materialize() // Or an error would overtake the part that waits.
                .concatMap(signal -> signal.isOnError()
                        ? Mono.<Void>error(requireNonNull(signal.getThrowable()))
                        : signal.hasValue() ? take(requireNonNull(signal.get()), attempt) : Mono.<Void>empty())
                .repeat(() -> ranTools || !dueOfOwnTools(attempt.parts()).isEmpty())
                .contextWrite(Context.of(
                        Surroundings.class,
                        new Surroundings(threads, setting.chat().silenceTimeout(), attempt)));
    }

    /** The results of the chat's own tools if any are due, nothing if the answer waits, and otherwise what the agent gives. */
    private Flux<? extends Part> nextParts(List<Part> soFar, Room.Lease lease) {
        List<Part.ToolCall> own = dueOfOwnTools(soFar);
        ranTools = !own.isEmpty();
        if (ToolCalls.waits(soFar) && ToolCalls.due(soFar).isEmpty()) {
            return Flux.empty();
        }
        own.forEach(call -> requireWithinLimit(call.name(), soFar));
        Turn turn = setting.turn(question, soFar, lease);
        return own.isEmpty()
                ? Flux.from(setting.chat().agent().answer(turn))
                : Flux.<Part>create(sink -> {
                    Worker worker = new Worker(sink);
                    worker.start(() -> {
                        new ToolRunner(turn, sink, sink::next).run(own, tools);
                        worker.complete();
                    });
                });
    }

    /** An agent that overlooks a result would call its tool for ever. */
    private void requireWithinLimit(String tool, List<Part> soFar) {
        int limit = setting.chat().maxToolCalls();
        if (soFar.stream()
                        .filter(part -> part instanceof Part.ToolCall call
                                && call.name().equals(tool))
                        .count()
                > limit) {
            throw AgentFailure.permanent(
                    ChatMessage.Failure.Code.TOOL_LIMIT,
                    "The agent has called " + tool + " more than " + limit + " times",
                    null);
        }
    }

    private List<Part.ToolCall> dueOfOwnTools(List<Part> soFar) {
        return ToolCalls.due(soFar).stream()
                .filter(call -> tools.rules(call.name()).isPresent())
                .toList();
    }

    /** Tokens are nearly all parts, so they skip the operators that the others need. */
    private boolean isWrittenAtOnce(Part part) {
        String token = Draft.textOf(part);
        if (token != null && !token.isEmpty()) {
            accept(part);
        }
        return token != null && (token.isEmpty() || room == null);
    }

    /** A file is stored first. An agent that runs a tool itself is held at its call until that is committed. */
    private Mono<Void> take(Part part, AnswerWriter.Attempt attempt) {
        if (part instanceof Part.File file) {
            return Mono.fromRunnable(() -> accept(files.store(file, null, true)))
                    .subscribeOn(blocking)
                    .then();
        }
        if (part instanceof Part.ToolCall call
                && !call.onClient()
                && !attempt.isAdopted(call)
                && tools.rules(call.name()).isEmpty()) {
            CompletableFuture<?> committed = attempt.record(call, Effect.ORDINARY, () -> accept(call));
            hold(committed);
            return Mono.fromFuture(committed, true)
                    .onErrorMap(AnswerWriter::notStored)
                    .then();
        }
        if (Draft.textOf(part) == null) {
            accept(part);
        }
        return room == null ? Mono.empty() : Mono.fromFuture(room).then();
    }

    /**
     * Withholding demand does not keep every publisher from going on, so its thread waits. An event loop may do so only for
     * as long as a healthy database needs.
     */
    private static void hold(CompletableFuture<?> committed) {
        try {
            committed.get(
                    Schedulers.isInNonBlockingThread() ? EVENT_LOOP_MILLIS : Long.MAX_VALUE, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException seenByTheCaller) {
            log.debug("A tool's call is not committed yet", seenByTheCaller);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A part that cannot be stored is the agent's mistake, which a retry would repeat. */
    private void accept(Part part) {
        try {
            room = writer.add(part);
            if (askedAt != null && !(part instanceof Part.Step || part instanceof Part.Usage)) {
                setting.meters().firstToken(System.nanoTime() - askedAt);
                askedAt = null;
            }
        } catch (RuntimeException e) {
            hopeless = true;
            throw e;
        }
    }
}

package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.AnswerMeters;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.models.Surroundings;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.util.Assert;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.retry.Retry;

/**
 * Asks the agent until it has given the rest of one answer, and turns that into chunks. Its signals come one at a time.
 */
final class Attempts {

    private static final Log log = LogFactory.getLog(Attempts.class);
    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    /** The global registry lacks the MDC, and adding it there would change how the whole app propagates. */
    private static final ContextSnapshotFactory MDC = ContextSnapshotFactory.builder()
            .contextRegistry(new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()))
            .build();

    private static final int STEP_BYTES = 20;
    private static final int RESULT_BYTES = 100;

    /**
     * What all answers of a node share.
     *
     * @param threads has a thread for each task, so that an agent which blocks holds up nobody else
     * @param maxAnswer the most bytes in one answer, which is stored in one commit
     */
    record Setting(Chat chat, Executor threads, Room room, AnswerMeters meters, long maxAnswer) {

        long bytesLeft(List<Part> parts) {
            return maxAnswer
                    - parts.stream()
                            .mapToLong(part -> cost(part, StoredForm.chunk(part)))
                            .sum();
        }
    }

    private final Setting setting;
    private final Turn question;
    private final Draft draft;
    private final ChatFiles files;

    private long bytesLeft;
    private boolean retrying;
    private boolean hopeless;
    private ChatMessage.Failure.Code code = ChatMessage.Failure.Code.ERROR;
    private Duration retryAfter = Duration.ZERO;
    private @Nullable Long askedAt;

    /**
     * @param question has the messages before the answer
     * @param askedAt by {@link System#nanoTime()}, or null if an attempt on another node was cut off
     */
    Attempts(Setting setting, Turn question, Draft draft, ChatFiles files, @Nullable Long askedAt) {
        this.setting = setting;
        this.question = question;
        this.draft = draft;
        this.files = files;
        this.bytesLeft = setting.bytesLeft(draft.parts());
        this.retrying = askedAt == null;
        this.askedAt = askedAt;
    }

    /** What the agent gets for an answer that has these parts so far. */
    static Turn turn(Chat chat, Turn question, List<Part> soFar, Room.Lease lease) {
        List<ChatMessage> messages = new ArrayList<>(question.history());
        messages.add(new ChatMessage(question.answerId(), ChatMessage.Role.ASSISTANT, soFar, StreamState.OPEN));
        return new Turn(
                question.chatId(),
                question.answerId(),
                question.asker(),
                Prompts.of(messages, chat.historySize().toBytes(), lease),
                question.request());
    }

    Flux<byte[]> chunks() {
        // A retry begins on a timer's thread, but the agent may block, and expects its caller's context.
        Executor withMdc = MDC.captureAll().wrapExecutor(setting.threads());
        Executor withContext = SNAPSHOTS.captureAll().wrapExecutor(withMdc);
        Scheduler blocking = Schedulers.fromExecutor(withContext);
        return Flux.defer(() -> retrying ? again(blocking).subscribeOn(blocking, false) : attempt(blocking))
                .retryWhen(Retry.from(
                        failures -> Flux.from(setting.chat().retry().generateCompanion(failures.handle(this::judge)))
                                .delayUntil(retry -> Mono.delay(retryAfter))))
                .onErrorMap(Exceptions::isRetryExhausted, error -> requireNonNullElse(error.getCause(), error))
                .onErrorResume(error -> {
                    draft.failsWith(code);
                    return Mono.just(StoredForm.failureChunk(code)).concatWith(Mono.error(error));
                })
                .contextWrite(Context.of(
                        Surroundings.class,
                        new Surroundings(withContext, setting.chat().silenceTimeout())));
    }

    /** Why the answer has failed, given the error that its chunks ended with. */
    ChatMessage.Failure failure(Throwable error) {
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

    private Flux<byte[]> again(Scheduler blocking) {
        Mono<byte[]> mark = Mono.fromCallable(() -> {
            setting.meters().retried();
            draft.retry();
            return StoredForm.retryChunk();
        });
        return mark.concatWith(attempt(blocking));
    }

    private Flux<byte[]> attempt(Scheduler blocking) {
        return Flux.<Part, Room.Lease>using(
                        setting.room()::lease,
                        lease -> Flux.from(
                                setting.chat().agent().answer(turn(setting.chat(), question, draft.parts(), lease))))
                .filter(part -> !"".equals(Draft.textOf(part)))
                .materialize() // Or an error would overtake the part that waits.
                .concatMap(signal -> signal.get() instanceof Part.File file
                        ? Mono.fromCallable(() -> Signal.<Part>next(files.store(file, null, true)))
                                .subscribeOn(blocking)
                        : Mono.just(signal))
                .<Part>dematerialize()
                .map(this::accept);
    }

    /** A part that cannot be stored is the agent's mistake, which a retry would repeat. */
    private byte[] accept(Part part) {
        try {
            byte[] chunk = StoredForm.chunk(part);
            bytesLeft -= cost(part, chunk);
            Assert.state(bytesLeft >= 0, "The answer has outgrown workflow.stream.max-chunk-size");
            draft.add(part);
            if (askedAt != null && !(part instanceof Part.Step || part instanceof Part.Usage)) {
                setting.meters().firstToken(System.nanoTime() - askedAt);
                askedAt = null;
            }
            return chunk;
        } catch (RuntimeException e) {
            hopeless = true;
            throw e;
        }
    }

    /**
     * At least what a part adds to a stored message, with the step that it may imply and the result that it may need.
     */
    private static long cost(Part part, byte[] chunk) {
        return STEP_BYTES + (part instanceof Part.ToolCall ? 2L * chunk.length + RESULT_BYTES : chunk.length);
    }
}

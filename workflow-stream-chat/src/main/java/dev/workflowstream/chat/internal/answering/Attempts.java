package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.history.ToolCalls;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.Assert;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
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

    /** More than an entry needs beside its parts. */
    private static final int ENTRY_BYTES = 8192;

    private final Chat chat;
    private final Turn question;
    private final String messageId;
    private final Draft draft;
    private long room;
    private boolean retrying;
    private boolean hopeless;

    /**
     * @param question has the messages before the answer
     * @param maxEntry the size of a chunk, which the whole answer must fit when it is copied into the log
     * @param retrying whether an earlier attempt was cut off
     */
    Attempts(Chat chat, Turn question, String messageId, Draft draft, long maxEntry, boolean retrying) {
        this.chat = chat;
        this.question = question;
        this.messageId = messageId;
        this.draft = draft;
        this.room = maxEntry
                - ENTRY_BYTES
                - draft.parts().stream()
                        .mapToLong(part -> cost(part, StoredForm.chunk(part)))
                        .sum();
        this.retrying = retrying;
    }

    boolean hasRoom() {
        return room >= 0;
    }

    Flux<byte[]> chunks() {
        // A retry begins on a timer's thread, but the agent may block, and expects its caller's context.
        Executor withMdc = MDC.captureAll().wrapExecutor(Schedulers.boundedElastic()::schedule);
        Scheduler blocking = Schedulers.fromExecutor(SNAPSHOTS.captureAll().wrapExecutor(withMdc));
        return Flux.defer(() -> retrying ? again().subscribeOn(blocking, false) : attempt())
                .retryWhen(Retry.from(failures -> chat.retry().generateCompanion(failures.handle(this::judge))))
                .onErrorMap(Exceptions::isRetryExhausted, error -> requireNonNullElse(error.getCause(), error));
    }

    private void judge(Retry.RetrySignal signal, SynchronousSink<Retry.RetrySignal> next) {
        if (hopeless || !chat.agent().isWorthRetrying(signal.failure())) {
            next.error(signal.failure());
        } else {
            log.warn("An attempt at an answer in chat '" + question.chatId() + "' failed", signal.failure());
            retrying = true;
            next.next(signal);
        }
    }

    private Flux<byte[]> again() {
        Mono<byte[]> mark = Mono.fromCallable(() -> {
            draft.retry();
            return StoredForm.retryChunk();
        });
        return mark.concatWith(attempt());
    }

    private Flux<byte[]> attempt() {
        return Flux.<Part>defer(() -> Flux.from(chat.agent().answer(turn())))
                .filter(part -> !"".equals(Draft.textOf(part)))
                .map(this::accept);
    }

    /** A part that cannot be stored is the agent's mistake, which a retry would repeat. */
    private byte[] accept(Part part) {
        try {
            byte[] chunk = StoredForm.chunk(part);
            room -= cost(part, chunk);
            Assert.state(hasRoom(), "The answer has outgrown workflow.stream.max-chunk-size");
            draft.add(part);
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

    /** Leaves out what a model would refuse, and an answer whose question is too old to be there. */
    private Turn turn() {
        ChatMessage soFar = new ChatMessage(messageId, ChatMessage.Role.ASSISTANT, draft.parts(), StreamState.OPEN);
        List<ChatMessage> earlier = question.history();
        boolean cutInTwo =
                earlier.size() == chat.historyLimit() && earlier.get(0).role() != ChatMessage.Role.USER;
        List<ChatMessage> history = Stream.concat(earlier.stream().skip(cutInTwo ? 1 : 0), Stream.of(soFar))
                .map(Attempts::tidied)
                .filter(message -> !message.parts().isEmpty())
                .toList();
        return new Turn(question.chatId(), question.user(), history, question.request());
    }

    private static ChatMessage tidied(ChatMessage message) {
        List<Part> parts = ToolCalls.withoutUnanswered(message.parts());
        int end = parts.size();
        while (end > 0 && parts.get(end - 1) instanceof Part.Step) {
            end--;
        }
        return new ChatMessage(message.id(), message.role(), parts.subList(0, end), message.state());
    }
}

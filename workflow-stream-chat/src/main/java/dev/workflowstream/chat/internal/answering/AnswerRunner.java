package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.Tables.Rider;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.retry.Retry;
import tools.jackson.databind.JsonNode;

/**
 * Runs open answers into their streams: at once, when the answers before them have ended, or after a hand-over. A queued
 * answer has its stream and its lease from the start, so it survives its node as any stream does that is handed over. Any
 * thread that may block may call.
 */
public final class AnswerRunner implements HandOverHandler, Ordered {

    private static final Log log = LogFactory.getLog(AnswerRunner.class);
    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    /** The global registry lacks the MDC, and adding it there would change how the whole app propagates. */
    private static final ContextSnapshotFactory MDC = ContextSnapshotFactory.builder()
            .contextRegistry(new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()))
            .build();

    /** A running answer has its prompt, and the request that a model's client has made of it. */
    private static final int PROMPT_COPIES = 2;

    /** An answer that waits to run outlasts an outage or a shortage of memory. Only the end of its stream ends the wait. */
    private static final Retry PATIENTLY = Retry.backoff(Long.MAX_VALUE, Duration.ofMillis(50))
            .maxBackoff(Duration.ofSeconds(2))
            .filter(error -> error instanceof StreamException || error instanceof Refusal);

    private final Setting setting;

    public AnswerRunner(Setting setting) {
        this.setting = setting;
    }

    /** {@code weight} is that of the question's history. */
    void now(StreamProducer producer, Entry answer, Turn question, Asker asker, long weight, long askedAt) {
        Flux<Void> work =
                work(producer, answer, new Draft(answer.message().parts()), question, callersThreads(), askedAt);
        pipe(producer, answer, work, asker, asker.lease().split(memory(weight, asker)));
    }

    /** The history is read when the answer's turn comes. Until then it holds no thread. */
    void whenDue(StreamProducer producer, Entry answer, Asker asker) {
        Executor threads = callersThreads();
        Room.Lease lease = asker.lease().split(memory(0, asker));
        Flux<Void> work = Mono.defer(() -> awaitTurn(producer, answer, asker, lease))
                .subscribeOn(Schedulers.fromExecutor(threads))
                .repeatWhenEmpty(turns -> turns)
                .retryWhen(PATIENTLY)
                .flatMapMany(question -> work(
                        producer, answer, new Draft(answer.message().parts()), question, threads, System.nanoTime()));
        pipe(producer, answer, work, asker, lease);
    }

    @Override
    public boolean accepts(StreamInfo stream) {
        return ChatNames.isAnswer(stream.name());
    }

    @Override
    public void resume(StreamProducer producer) {
        Mono.fromRunnable(() -> {
                    if (producer.isActive()) {
                        takeOver(producer);
                    }
                })
                .subscribeOn(Schedulers.fromExecutor(setting.threads()))
                .retryWhen(PATIENTLY)
                .block();
    }

    private void takeOver(StreamProducer producer) {
        String stream = producer.info().name();
        String chatId = ChatNames.chatOf(stream);
        boolean hasBegun = producer.info().nextIndex() > 0;
        Transcripts transcripts = setting.transcripts();
        Snapshot heads = transcripts.readHeads(chatId, Query.latest(1));
        Snapshot.Open open = heads.open().stream()
                .filter(each -> each.stream().equals(stream))
                .findFirst()
                .orElse(null);
        try (Room.Lease lease = setting.room().lease()) {
            Loaded loaded = open == null ? null : load(heads, open.seq(), lease);
            Entry answer = loaded == null ? null : loaded.last();
            if (loaded == null
                    || answer == null
                    || answer.origin() == null
                    || !answer.origin().stream().equals(stream)) {
                producer.fail("The chat has gone on without this answer");
                return;
            } else if (hasBegun && Endings.endsWithItsNodeOnceBegun(producer.info())) {
                producer.fail("The answer's node died or shut down");
                return;
            }
            Entry.Origin origin = answer.origin();
            JsonNode request = requireNonNullElseGet(origin.request(), StoredJson::object);
            Asker asker = new Asker(origin.asker(), origin.requestId(), request, null, lease, false);
            if (hasBegun) {
                Draft draft = new Draft(answer.message().parts());
                transcripts.fold(chatId, answer, draft, lease);
                Flux<Void> work =
                        work(producer, answer, draft, setting.question(loaded, asker), callersThreads(), null);
                pipe(producer, answer, work, asker, lease.split(memory(loaded.weight(), asker)));
            } else {
                whenDue(producer, answer, asker);
            }
        }
    }

    /** Ahead of an app's handler that accepts every stream. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** Empty once the first answer before it has ended, which is the time to look again. */
    private Mono<Turn> awaitTurn(StreamProducer producer, Entry answer, Asker asker, Room.Lease lease) {
        if (((Rider.Carrier) producer).leaveIfDraining()) {
            return Mono.never();
        }
        String chatId = ChatNames.chatOf(answer.requireOrigin().stream());
        Snapshot heads = setting.transcripts().readHeads(chatId, Query.latest(1));
        int place = heads.open()
                .indexOf(heads.openAt(answer.seq())
                        .orElseThrow(() ->
                                Refusal.conflict("The answer is stopped, or a failover has lost it for a moment.")));
        for (Snapshot.Open ahead : heads.open().subList(0, place)) {
            if (!setting.endings().settle(chatId, ahead.seq())) {
                return setting.transcripts().endOf(ahead.stream()).then(Mono.empty());
            }
        }
        lease.shrinkTo(memory(0, asker));
        Loaded loaded = load(heads, answer.seq(), lease);
        lease.shrinkTo(memory(loaded.weight(), asker));
        Entry last = loaded.last();
        return last != null && last.seq() == answer.seq()
                ? Mono.just(setting.question(loaded, asker))
                : Mono.error(new IllegalStateException("The chat has gone on without this answer"));
    }

    private Loaded load(Snapshot chat, long seq, Room.Lease lease) {
        Transcripts transcripts = setting.transcripts();
        return transcripts.load(
                transcripts.readMore(chat, setting.upTo(seq), setting.room().unreserved()), lease);
    }

    private Flux<Void> work(
            StreamProducer producer,
            Entry answer,
            Draft draft,
            Turn question,
            Executor threads,
            @Nullable Long askedAt) {
        return new AnswerLoop(setting, question, new AnswerWriter(setting, producer, answer, draft), threads, askedAt)
                .run();
    }

    private void pipe(StreamProducer producer, Entry answer, Flux<Void> work, Asker asker, Room.Lease lease) {
        String chatId = ChatNames.chatOf(answer.requireOrigin().stream());
        long seq = answer.seq();
        AtomicBoolean failedHere = new AtomicBoolean();
        var unused = ((Rider.Carrier) producer)
                .endAfter(work.doOnError(error -> failedHere.set(true))
                        .contextWrite(requireNonNullElse(asker.context(), Context.empty())))
                .whenCompleteAsync(
                        (end, error) -> {
                            lease.close();
                            if (end != null) {
                                ended(chatId, seq, end.state(), failedHere.get());
                            }
                        },
                        setting.threads());
    }

    /** A stream that somebody else has ended did not take the answer along. */
    private void ended(String chatId, long seq, StreamState state, boolean failedHere) {
        try {
            if (state == StreamState.COMPLETED
                    || (!setting.endings().settle(chatId, seq) && failedHere && state == StreamState.FAILED)) {
                setting.meters().ended(state);
            }
        } catch (StreamException e) {
            log.debug("An answer is left to the sweeper", e);
        }
    }

    /** An agent expects its caller's context on whichever thread it runs. */
    private Executor callersThreads() {
        return SNAPSHOTS.captureAll().wrapExecutor(MDC.captureAll().wrapExecutor(setting.threads()));
    }

    private static long memory(long weight, Asker asker) {
        return PROMPT_COPIES * weight + Room.COPIES * StoredJson.weight(asker.request());
    }
}

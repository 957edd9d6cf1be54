package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.WriteResult;
import dev.workflowstream.internal.input.Input;
import dev.workflowstream.internal.input.ProcessOutput;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Ownership;
import dev.workflowstream.internal.writing.Refusals;
import dev.workflowstream.internal.writing.Write;
import dev.workflowstream.spi.Tables.Rider;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What an app holds of a producer. Nothing else refers to it until it has a pipe, so one that the app drops is noticed,
 * and its stream failed. Any thread may call.
 */
final class Producer implements StreamProducer, Rider.Carrier {

    private final Producers node;
    private final Ownership ownership;
    private final String stream;
    private final Cleaner.Cleanable watch;
    private final AtomicBoolean lookedAfter;
    private final AtomicReference<@Nullable Pipe<?>> pipe = new AtomicReference<>();
    private volatile boolean ending;

    /** The flag tells {@code watch} that the stream will end without it. */
    Producer(
            Producers node, Ownership ownership, AtomicBoolean lookedAfter, Function<Object, Cleaner.Cleanable> watch) {
        this.node = node;
        this.ownership = ownership;
        this.stream = ownership.stream;
        this.lookedAfter = lookedAfter;
        this.watch = watch.apply(this);
    }

    @Override
    public StreamInfo info() {
        if (!ownership.claimed.isDone()) {
            node.writes.requireUnlocked(stream);
        }
        return await(ownership.claimed, ownership::withdrawClaim);
    }

    @Override
    public boolean isActive() {
        return !ending && !ownership.ended.isDone();
    }

    @Override
    public WriteResult write(Batch batch) {
        Write write = add(batch);
        return await(write.outcome(), why -> ownership.withdraw(write, why)).result();
    }

    @Override
    public CompletableFuture<Long> appendAsync(String text) {
        return async(Batch.text(text), outcome -> outcome.nextIndex() - 1);
    }

    @Override
    public CompletableFuture<Long> appendAsync(byte[] data) {
        return async(Batch.bytes(data), outcome -> outcome.nextIndex() - 1);
    }

    @Override
    public CompletableFuture<WriteResult> writeAsync(Batch batch) {
        return async(batch, Outcome::result);
    }

    /** A caller that is too far ahead waits for its own write, as a pipe's source does. An outage ends that wait. */
    private <T> CompletableFuture<T> async(Batch batch, Function<Outcome, T> view) {
        Write write = add(batch);
        if (write.outcome().isCompletedExceptionally() || !ownership.hasRoom()) {
            Futures.await(write.outcome(), Futures.FOR_EVER, () -> ownership.withdraw(write, Refusals.INTERRUPTED));
        }
        return node.writes.forCaller(write, view);
    }

    /** A batch that is refused leaves a hole, but takes nothing from the writes before it. */
    private Write add(Batch batch) {
        requireUnbroken();
        try {
            node.writes.requireUnlocked(stream);
            return ownership.add(Commands.append(stream, batch), node.writes.encode(stream, batch, info().kind()));
        } catch (StreamException e) {
            if (!ownership.ended.isDone()) {
                ownership.refuseMore(e);
            }
            throw e;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    @Override
    public void endWith(StreamState state, Rider rider) {
        ownership.endWith(state, rider);
    }

    @Override
    public long producerId() {
        return ownership.claim().producerId();
    }

    @Override
    public boolean leaveIfDraining() {
        boolean leaves = node.draining;
        if (leaves) {
            ownership.abandon(Producers.SHUT_DOWN);
        }
        return leaves;
    }

    @Override
    public StreamInfo complete() {
        if (ownership.broken.isDone()) {
            close();
            requireUnbroken();
        }
        StreamInfo end = end(StreamState.COMPLETED, null);
        requireUnbroken(); // An async write may have failed since.
        return end;
    }

    @Override
    public StreamInfo fail(String reason) {
        return end(StreamState.FAILED, reason);
    }

    @Override
    public void close() {
        if (isActive() && pipe.get() == null) {
            StreamException earlier = ownership.broken.getNow(null);
            try {
                end(
                        StreamState.FAILED,
                        earlier == null ? "The producer was closed before it completed" : earlier.getMessage());
            } catch (StreamConflictException | StreamNotFoundException lost) {
                // The stream is no longer this producer's to end.
            }
        }
    }

    @Override
    public CompletionStage<StreamInfo> pipeText(Publisher<String> source) {
        return pipe(source, new SurrogatePairs(stream));
    }

    @Override
    public CompletionStage<StreamInfo> pipeBytes(Publisher<byte[]> source) {
        return pipe(source, Batch::bytes);
    }

    @Override
    public CompletionStage<StreamInfo> pipeJson(Publisher<?> source) {
        return pipe(Flux.<Object>from(source), value -> Batch.json(List.of(value)));
    }

    @Override
    public CompletionStage<StreamInfo> pipe(InputStream source, SourceOptions options) {
        return pipe(new Input(source, options, Input.Unit.READS));
    }

    @Override
    public CompletionStage<StreamInfo> pipe(Process process, SourceOptions options) {
        return new ProcessOutput(process).into(output -> pipe(output, options), options);
    }

    @Override
    public CompletionStage<StreamInfo> pipeLines(InputStream source, SourceOptions options) {
        return pipe(new Input(source, options, Input.Unit.LINES));
    }

    @Override
    public CompletionStage<StreamInfo> pipeLines(Process process, SourceOptions options) {
        return new ProcessOutput(process).into(output -> pipeLines(output, options), options);
    }

    private CompletionStage<StreamInfo> pipe(Input input) {
        Executor threads = CallerContext.capture().wrapExecutor(node.sources);
        // How to cut depends on the stream's kind, which the claim tells.
        Flux<Batch> batches = Mono.fromFuture(ownership.claimed, true)
                .onErrorComplete()
                .flatMapMany(info -> input.batches(info.kind(), node.context.settings(), threads));
        CompletionStage<StreamInfo> piped = pipe(batches, same -> same);
        var unused = ownership.ended.whenCompleteAsync((info, error) -> input.close(), node.sources);
        return piped;
    }

    private <T> CompletionStage<StreamInfo> pipe(Publisher<T> source, Pipe.Batches<T> batches) {
        Pipe<T> own = attach(batches);
        CompletionStage<StreamInfo> end = own.start(source);
        own.awaitSubscription();
        return end;
    }

    @Override
    public CompletionStage<StreamInfo> endAfter(Publisher<Void> work) {
        return this.<Void>attach(nothing -> null).start(work);
    }

    @Override
    public @Nullable CompletableFuture<?> gather(byte[] chunk, @Nullable Supplier<byte[]> growing) {
        List<byte[]> chunks = new ArrayList<>(1);
        chunks.add(chunk);
        return requireNonNull(pipe.get()).gather(chunks, ContentKind.BINARY, growing);
    }

    private <T> Pipe<T> attach(Pipe.Batches<T> batches) {
        Pipe<T> own = new Pipe<>(node, ownership, batches);
        if (!pipe.compareAndSet(null, own)) {
            throw new StreamException(stream, "this producer has a pipe already", null);
        }
        stopWatching();
        return own;
    }

    /** An end that misses its deadline is still tried in the background. */
    private StreamInfo end(StreamState state, @Nullable String reason) {
        // An interrupt is the usual way to stop a worker, and must not keep it from ending its stream.
        boolean interrupted = Thread.interrupted();
        ending = true;
        stopWatching();
        try {
            ownership.end(state, reason);
            node.writes.requireUnlocked(stream);
            return await(ownership.ended, why -> {
                throw new UnknownOutcomeException(stream, why + "; its end is still being tried", null);
            });
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private <T> T await(CompletableFuture<T> result, Consumer<String> giveUp) {
        try {
            Duration limit = node.context.settings().getDeadlines().getAppend();
            return Futures.await(result, limit, () -> giveUp.accept(node.writes.whyCutShort()));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void requireUnbroken() {
        StreamException earlier = ownership.broken.getNow(null);
        if (earlier != null) {
            throw new StreamException(
                    stream,
                    "this producer can only fail it, because an earlier write failed: " + earlier.getMessage(),
                    earlier);
        }
    }

    private void stopWatching() {
        lookedAfter.set(true);
        watch.clean();
    }
}

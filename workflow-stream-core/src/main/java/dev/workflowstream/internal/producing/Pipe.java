package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Ownership;
import dev.workflowstream.internal.writing.WriteRouter;
import io.micrometer.context.ContextSnapshot;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/**
 * Runs a publisher into its stream, and ends the stream whatever happens. The next item is asked for at once, unless too
 * much is unstored. The source's code runs only on its own threads and on the node's source threads, where it may block
 * and has the context of the thread that started the pipe.
 */
final class Pipe<T> extends BaseSubscriber<T> {

    /** Turns a source's items into batches. */
    @FunctionalInterface
    interface Batches<T> {

        /** Null if the item gives no chunk yet. */
        @Nullable
        Batch next(T item);

        /** Throws if the source has ended in the middle of a chunk. */
        default void end() {}
    }

    private static final Log log = LogFactory.getLog(Pipe.class);

    private final WriteRouter writes;
    private final Ownership ownership;
    private final String stream;
    private final Batches<T> batches;
    private final ContextSnapshot caller = CallerContext.capture();
    private final Context context = caller.updateContext(Context.empty());
    private final Executor sources;
    private final Subscribing subscribing = new Subscribing();

    Pipe(Producers node, Ownership ownership, Batches<T> batches) {
        this.writes = node.writes;
        this.ownership = ownership;
        this.stream = ownership.stream;
        this.batches = batches;
        this.sources = task -> node.sources.execute(caller.wrap(task));
    }

    /** Subscribes on another thread, since a source may block, and without waiting for the claim. */
    CompletionStage<StreamInfo> start(Publisher<T> source) {
        CompletableFuture<StreamInfo> result = new CompletableFuture<>();
        var unused = ownership.ended.whenCompleteAsync(
                (info, error) -> {
                    dispose();
                    var unusedSettled = error == null ? result.complete(info) : result.completeExceptionally(error);
                },
                sources);
        unused = ownership.broken.thenApply(error -> {
            ownership.end(StreamState.FAILED, Commands.reason(error));
            sources.execute(this::dispose);
            return null;
        });
        sources.execute(() -> subscribeTo(source));
        return result.copy();
    }

    /** So that a hot source loses nothing that its caller emits next. */
    void awaitSubscription() {
        subscribing.await();
    }

    /** Null if there is room for more. Otherwise it completes on a source thread when there is, or never. */
    @Nullable
    CompletableFuture<?> gather(List<byte[]> chunks, ContentKind kind, @Nullable Supplier<byte[]> growing) {
        CompletableFuture<?> room = ownership.gather(chunks, kind, growing);
        if (room.isCompletedExceptionally()) {
            dispose();
        } else if (room.isDone()) {
            return null;
        }
        CompletableFuture<Boolean> more = new CompletableFuture<>();
        var unused = room.thenRunAsync(() -> more.complete(true), sources);
        return more;
    }

    private void subscribeTo(Publisher<T> source) {
        subscribing.begin();
        try {
            if (!ownership.ended.isDone() && !ownership.broken.isDone()) {
                Flux.from(source).subscribe(this);
            }
        } catch (RuntimeException | Error e) {
            hookOnError(e);
        } finally {
            subscribing.end();
        }
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(T item) {
        subscribing.end();
        ContentKind kind = ownership.kind();
        Batch batch = batches.next(item);
        CompletableFuture<?> room = batch == null ? null : gather(writes.encode(stream, batch, kind), kind, null);
        if (room == null) {
            request(1);
        } else {
            var unused = room.thenRunAsync(() -> request(1), sources);
        }
    }

    @Override
    protected void hookOnComplete() {
        try {
            batches.end();
            ownership.end(StreamState.COMPLETED, null);
        } catch (InvalidStreamInputException e) {
            hookOnError(e);
        }
    }

    @Override
    public Context currentContext() {
        return context;
    }

    @Override
    protected void hookOnError(Throwable error) {
        if (!ownership.ended.isDone() && !ownership.broken.isDone()) {
            log.warn("The source of stream '" + stream + "' failed", error);
        }
        ownership.end(StreamState.FAILED, Commands.reason(error));
    }
}

package dev.workflowstream.internal.producing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.writing.Writes;
import dev.workflowstream.spi.Deadline;
import io.micrometer.context.ContextSnapshot;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Runs a publisher into an outbox, and ends the stream whatever happens. The next item is asked for at once, unless too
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
    private static final long SUBSCRIBE_MILLIS = 50;

    private final Writes writes;
    private final Outbox outbox;
    private final String stream;
    private final Batches<T> batches;
    private final ContextSnapshot caller = CallerContext.capture();
    private final Context context = caller.updateContext(Context.empty());
    private final Executor sources;
    private final Pacer.Pace pace;
    private final CountDownLatch subscribed = new CountDownLatch(1);
    private volatile @Nullable Thread subscribing;
    private boolean emitting;

    Pipe(Producers node, Outbox outbox, Batches<T> batches) {
        this.writes = node.writes;
        this.outbox = outbox;
        this.stream = outbox.claim().stream();
        this.batches = batches;
        this.sources = task -> node.sources.execute(caller.wrap(task));
        this.pace = node.pacer.new Pace(() -> outbox.flush(false), outbox::flushPaced);
    }

    /**
     * Subscribes on another thread, since a source may block, and without waiting for the claim. A hot source that the
     * caller goes on to feed must lose nothing, so it waits until that thread has subscribed or is itself held up.
     */
    CompletionStage<StreamInfo> start(Publisher<T> source) {
        CompletableFuture<StreamInfo> result = new CompletableFuture<>();
        var unused = outbox.ended.whenCompleteAsync(
                (info, error) -> {
                    dispose();
                    var unusedSettled = error == null ? result.complete(info) : result.completeExceptionally(error);
                },
                sources);
        unused = outbox.broken.thenApply(error -> {
            outbox.end(StreamState.FAILED, Outbox.describe(error));
            sources.execute(this::dispose);
            return null;
        });
        sources.execute(() -> subscribeTo(source));
        awaitSubscription();
        return result.copy();
    }

    private void subscribeTo(Publisher<T> source) {
        subscribing = Thread.currentThread();
        try {
            if (!outbox.ended.isDone() && !outbox.broken.isDone()) {
                Flux.from(source).subscribe(this);
            }
        } catch (RuntimeException | Error e) {
            hookOnError(e);
        } finally {
            subscribed.countDown();
        }
    }

    private void awaitSubscription() {
        if (Schedulers.isInNonBlockingThread()) {
            // An event loop must not sleep, and the other thread needs only microseconds.
            Deadline limit = Deadline.after(Duration.ofMillis(SUBSCRIBE_MILLIS));
            while (subscribed.getCount() > 0 && !limit.passed() && !isAsleep(subscribing)) {
                Thread.onSpinWait();
            }
            return;
        }
        try {
            var unused = subscribed.await(SUBSCRIBE_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** One that only waits for a monitor, as while a class is loaded, will soon go on. */
    private static boolean isAsleep(@Nullable Thread thread) {
        return thread != null
                && (thread.getState() == Thread.State.WAITING || thread.getState() == Thread.State.TIMED_WAITING);
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(T item) {
        if (!emitting) {
            emitting = true;
            subscribed.countDown();
        }
        ContentKind kind = outbox.kind();
        Batch batch = batches.next(item);
        Outbox.Next next = batch == null ? Outbox.Next.GO_ON : outbox.gather(writes.encode(stream, batch, kind), kind);
        switch (next) {
            case GO_ON -> pace.itemCame();
            case FLUSH, WAIT -> outbox.flush(false);
            case STOP -> dispose();
        }
        if (next == Outbox.Next.WAIT) {
            var unused = outbox.allStored().thenRunAsync(() -> request(1), sources);
        } else {
            request(1);
        }
    }

    @Override
    protected void hookOnComplete() {
        try {
            batches.end();
            outbox.completeAtFlush();
            pace.sourceEnded();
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
        if (!outbox.ended.isDone() && !outbox.broken.isDone()) {
            log.warn("The source of stream '" + stream + "' failed", error);
        }
        outbox.end(StreamState.FAILED, Outbox.describe(error));
    }
}

package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.writing.Write;
import dev.workflowstream.internal.writing.Writes;
import dev.workflowstream.internal.writing.Written;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

/**
 * Runs a publisher into a producer's stream, and ends the stream whatever happens. Each item is queued as it comes; the
 * next is asked for at once, unless too much is uncommitted. The source's code runs only on its own threads and on
 * {@code sources}, where it may block. Any thread may abort.
 */
final class Pipe<T> extends BaseSubscriber<T> {

    private static final Log log = LogFactory.getLog(Pipe.class);
    private static final long MAX_UNCOMMITTED = 512 * 1024;
    private static final long SUBSCRIBE_MILLIS = 50;

    private final Producer producer;
    private final Writes writes;
    private final Executor sources;
    private final Function<T, Batch> toBatch;
    private final CompletableFuture<StreamInfo> result = new CompletableFuture<>();
    private final CountDownLatch subscribed = new CountDownLatch(1);
    private final AtomicLong uncommitted = new AtomicLong();
    private final AtomicBoolean aborted = new AtomicBoolean();

    Pipe(Producer producer, Writes writes, Executor sources, Function<T, Batch> toBatch) {
        this.producer = producer;
        this.writes = writes;
        this.sources = sources;
        this.toBatch = toBatch;
    }

    /**
     * Subscribes on another thread, since a source may block. It waits for that, briefly, so that a hot source which the
     * caller goes on to feed loses nothing.
     */
    void start(Publisher<T> source) {
        sources.execute(() -> {
            try {
                source.subscribe(this);
            } catch (RuntimeException | Error e) {
                hookOnError(e);
            } finally {
                subscribed.countDown();
            }
        });
        try {
            var unused = subscribed.await(SUBSCRIBE_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    CompletionStage<StreamInfo> result() {
        return result.copy();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(T item) {
        subscribed.countDown();
        if (aborted.get()) {
            return;
        }
        Write write = producer.submit(toBatch.apply(item));
        long weight = write.weight();
        boolean pause = uncommitted.addAndGet(weight) > MAX_UNCOMMITTED || writes.isFull();
        var unused = write.outcome().whenComplete((written, error) -> {
            uncommitted.addAndGet(-weight);
            if (error != null) {
                sources.execute(() -> abort(describe(error)));
            } else if (pause) {
                sources.execute(() -> request(1));
            }
        });
        if (!pause) {
            request(1);
        }
    }

    @Override
    protected void hookOnComplete() {
        if (aborted.get()) {
            return;
        }
        var unused = producer.submitEnd(StreamState.COMPLETED, null)
                .whenCompleteAsync(
                        (written, error) -> {
                            if (error == null) {
                                finish(written, null);
                            } else {
                                abort(describe(error));
                            }
                        },
                        sources);
    }

    @Override
    protected void hookOnError(Throwable error) {
        if (!aborted.get()) {
            log.warn("The source of stream '" + producer.info().name() + "' failed", error);
        }
        abort(describe(error));
    }

    /** Disposes the source and fails the stream, unless another end has won. */
    void abort(String reason) {
        if (aborted.compareAndSet(false, true)) {
            sources.execute(this::dispose);
            var unused = producer.submitEnd(StreamState.FAILED, reason).whenCompleteAsync(this::finish, sources);
        }
    }

    private void finish(@Nullable Written written, @Nullable Throwable error) {
        producer.release();
        dispose();
        if (written != null) {
            result.complete(written.requireInfo());
        } else {
            result.completeExceptionally(requireNonNull(error));
        }
    }

    private static String describe(Throwable error) {
        return error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
    }
}

package dev.workflowstream.internal.producing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import io.micrometer.context.ContextSnapshot;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Scannable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * Runs a publisher into an outbox, and ends the stream whatever happens. The next item is asked for at once, unless too
 * much is unstored. The source's code runs only on its own threads and on the node's source threads, where it may block
 * and has the context of the thread that started the pipe.
 */
final class Pipe<T> extends BaseSubscriber<T> {

    private static final Log log = LogFactory.getLog(Pipe.class);
    private static final long SUBSCRIBE_MILLIS = 50;

    /** How many items a hot source may emit while the stream is being created. */
    private static final int EARLY_ITEMS = 1024;

    private final Producers node;
    private final Outbox outbox;
    private final String stream;
    private final Function<T, Batch> toBatch;
    private final ContextSnapshot caller = CallerContext.capture();
    private final Executor sources;
    private final Pacer.Pace pace;
    private final CountDownLatch subscribed = new CountDownLatch(1);

    Pipe(Producers node, Outbox outbox, Function<T, Batch> toBatch) {
        this.node = node;
        this.outbox = outbox;
        this.stream = outbox.claim().stream();
        this.toBatch = toBatch;
        this.sources = task -> node.sources.execute(caller.wrap(task));
        this.pace = node.pacer.new Pace(() -> outbox.flush(false));
    }

    /**
     * Subscribes on another thread, since a source may block. A hot source that the caller goes on to feed must lose
     * nothing, so it waits for that, briefly. An event loop cannot wait, and subscribes to such a source itself.
     */
    CompletionStage<StreamInfo> start(Publisher<T> source, UnaryOperator<Publisher<T>> prepare) {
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
        Flux<T> items = Flux.from(prepare.apply(source)).contextWrite(caller::updateContext);
        if (!Schedulers.isInNonBlockingThread()) {
            sources.execute(() -> subscribeTo(items));
            awaitSubscription();
        } else if (isHot(source)) {
            Mono<StreamInfo> claimed = Mono.fromFuture(outbox.claimed, true).onErrorComplete();
            subscribeTo(items.concatMap(item -> claimed.map(info -> item), EARLY_ITEMS));
        } else {
            var unusedStart = outbox.claimed.thenRunAsync(() -> subscribeTo(items), sources);
        }
        return result.copy();
    }

    private static boolean isHot(Publisher<?> source) {
        Scannable last = Scannable.from(source);
        return Stream.concat(Stream.of(last), last.parents())
                .anyMatch(stage -> stage instanceof Sinks.Many || stage instanceof ConnectableFlux);
    }

    private void subscribeTo(Flux<T> items) {
        try {
            if (!outbox.ended.isDone() && !outbox.broken.isDone()) {
                items.subscribe(this);
            }
        } catch (RuntimeException | Error e) {
            hookOnError(e);
        } finally {
            subscribed.countDown();
        }
    }

    private void awaitSubscription() {
        try {
            var unused = subscribed.await(SUBSCRIBE_MILLIS, MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        request(1);
    }

    @Override
    protected void hookOnNext(T item) {
        subscribed.countDown();
        if (outbox.ended.isDone() || outbox.broken.isDone()) {
            dispose();
            return;
        }
        CompletableFuture<?> room = outbox.gather(node.writes.encode(
                stream, toBatch.apply(item), outbox.claimed.join().kind()));
        if (room != null) {
            outbox.flush(false);
            var unused = room.thenRunAsync(() -> request(1), sources);
            return;
        }
        if (outbox.hasFullStep()) {
            outbox.flush(false);
        } else {
            pace.itemCame();
        }
        request(1);
    }

    @Override
    protected void hookOnComplete() {
        outbox.end(StreamState.COMPLETED, null);
    }

    @Override
    protected void hookOnError(Throwable error) {
        if (!outbox.ended.isDone() && !outbox.broken.isDone()) {
            log.warn("The source of stream '" + stream + "' failed", error);
        }
        outbox.end(StreamState.FAILED, Outbox.describe(error));
    }
}

package dev.workflowstream.internal.reading;

import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * A {@link Feed} for each subscriber. Items are emitted in bursts, on a callback thread. Only the end of one burst asks for
 * the next, so no two overlap, and a request does no more than raise the feed's signal.
 */
final class FeedFlux {

    /** Items in one burst on a thread, after which other subscribers get theirs. */
    private static final int BURST = 4096;

    private FeedFlux() {}

    static <T> Flux<T> of(Supplier<Feed<T>> feeds) {
        return Flux.create(
                sink -> {
                    Feed<T> feed = feeds.get();
                    sink.onDispose(feed::close).onRequest(n -> feed.signal().raise());
                    feed.signal().raise();
                    feed.whenReady(() -> emitBurst(feed, sink));
                },
                FluxSink.OverflowStrategy.ERROR);
    }

    private static <T> void emitBurst(Feed<T> feed, FluxSink<T> sink) {
        try {
            int left = BURST;
            for (T item; (item = feed.peek()) != null && sink.requestedFromDownstream() > 0; ) {
                if (left-- == 0) {
                    feed.signal().raise();
                    break;
                }
                feed.advance();
                sink.next(item);
            }
            if (feed.finished()) {
                sink.complete();
            } else {
                feed.whenReady(() -> emitBurst(feed, sink));
            }
        } catch (RuntimeException e) {
            if (!sink.isCancelled()) {
                sink.error(e);
            }
        }
    }
}

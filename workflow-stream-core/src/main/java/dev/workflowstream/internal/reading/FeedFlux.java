package dev.workflowstream.internal.reading;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/** A {@link Feed} for each subscriber. Items are emitted on a callback thread, by one drain at a time. */
final class FeedFlux<T> extends Flux<T> {

    private final Supplier<Feed<T>> feeds;
    private final Executor callbacks;

    FeedFlux(Supplier<Feed<T>> feeds, Executor callbacks) {
        this.feeds = feeds;
        this.callbacks = callbacks;
    }

    @Override
    public void subscribe(CoreSubscriber<? super T> subscriber) {
        Emitter emitter = new Emitter(feeds.get(), subscriber);
        subscriber.onSubscribe(emitter);
        emitter.schedule();
    }

    private final class Emitter implements Subscription {

        /** Items in one turn on a thread, after which other subscribers get theirs. */
        private static final int TURN = 4096;

        private final Feed<T> feed;
        private final CoreSubscriber<? super T> subscriber;
        private final AtomicLong demand = new AtomicLong();
        private final AtomicInteger wakeUps = new AtomicInteger();
        private volatile boolean done;

        Emitter(Feed<T> feed, CoreSubscriber<? super T> subscriber) {
            this.feed = feed;
            this.subscriber = subscriber;
        }

        @Override
        public void request(long n) {
            if (Operators.validate(n) && demand.getAndAccumulate(n, Operators::addCap) == 0) {
                schedule();
            }
        }

        @Override
        public void cancel() {
            done = true;
            feed.close();
        }

        void schedule() {
            if (wakeUps.getAndIncrement() == 0) {
                callbacks.execute(this::drain);
            }
        }

        private void wake() {
            if (wakeUps.getAndIncrement() == 0) {
                drain();
            }
        }

        private void drain() {
            int served = wakeUps.get();
            boolean more = false;
            try {
                more = emit();
            } catch (RuntimeException e) {
                if (!done) {
                    cancel();
                    subscriber.onError(e);
                }
            }
            if (more || wakeUps.addAndGet(-served) > 0) {
                callbacks.execute(this::drain);
            }
        }

        /** Returns whether its turn ran out. */
        private boolean emit() {
            long wanted = Math.min(demand.get(), TURN);
            for (int emitted = 0; !done; emitted++) {
                T item = feed.peek();
                if (item != null && emitted < wanted) {
                    feed.advance();
                    subscriber.onNext(item);
                    continue;
                }
                long left = demand.addAndGet(-emitted);
                if (feed.finished()) {
                    done = true;
                    subscriber.onComplete();
                } else if (item == null) {
                    feed.whenReady(this::wake);
                }
                return item != null && left > 0;
            }
            return false;
        }
    }
}

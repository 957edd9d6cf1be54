package dev.workflowstream.benchmarks.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Text;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import reactor.core.publisher.Operators;

/**
 * One model answer: the source of its tokens, which honours backpressure, and the check on its follower. One thread
 * calls {@link #tick}, one at a time calls {@link #receive}, and any may request.
 */
final class Answer implements Publisher<String>, Subscription {

    static final int TICKS = 300;
    static final int TICK_MILLIS = 20;
    static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);

    /** Words with the space before them, as a model emits them. */
    private static final String[] TOKENS = Text.start(600_000).split("(?= )", -1);

    private static final byte[][] BYTES =
            Stream.of(TOKENS).map(token -> token.getBytes(UTF_8)).toArray(byte[][]::new);

    final String stream = Writing.newStream();
    private final Tally tally;
    private final long firstDue;
    private final int perTick;
    private final int length;
    private final int firstToken;
    private final AtomicLong demand = new AtomicLong();
    private final AtomicInteger drains = new AtomicInteger();
    private final AtomicInteger due = new AtomicInteger();
    private volatile @Nullable Subscriber<? super String> subscriber;
    private int sent;
    private int received;

    Answer(long number, long firstDue, int perTick, Tally tally) {
        this.tally = tally;
        this.firstDue = firstDue;
        this.perTick = perTick;
        length = TICKS * perTick;
        firstToken = (int) (number * length % (TOKENS.length - length));
    }

    /** So that no answer waits for it. */
    static void loadText() {}

    /** Makes the next tick's tokens due, and returns whether they were the last. */
    boolean tick() {
        if (demand.get() == 0 && subscriber != null) {
            tally.heldBack(perTick);
        }
        boolean last = due.addAndGet(perTick) == length;
        drain();
        return last;
    }

    long lastDue() {
        return firstDue + (TICKS - 1) * TICK_NANOS;
    }

    @Override
    public void subscribe(Subscriber<? super String> subscriber) {
        subscriber.onSubscribe(this);
        this.subscriber = subscriber;
        drain();
    }

    @Override
    public void request(long count) {
        demand.accumulateAndGet(count, Operators::addCap);
        drain();
    }

    @Override
    public void cancel() {
        subscriber = null;
    }

    /** Whoever comes first emits, also for those who come meanwhile. */
    private void drain() {
        if (drains.getAndIncrement() > 0) {
            return;
        }
        for (int seen = 1; seen > 0; seen = drains.addAndGet(-seen)) {
            Subscriber<? super String> target = subscriber;
            while (target != null && sent < due.get() && demand.get() > 0) {
                demand.decrementAndGet();
                target.onNext(TOKENS[firstToken + sent++]);
                if (sent == length) {
                    target.onComplete();
                }
            }
        }
    }

    /** The follower has a token. */
    void receive(byte[] token) {
        int index = received++;
        if (index < length && Arrays.equals(token, BYTES[firstToken + index])) {
            tally.delivered(index, System.nanoTime() - firstDue - index / perTick * TICK_NANOS);
        } else {
            tally.wrong("Token " + index + " of " + stream + " is not '" + new String(token, UTF_8) + "'");
        }
    }

    /** The follower has seen the end. */
    void end() {
        if (received != length) {
            tally.wrong(stream + " ended after " + received + " of " + length + " tokens");
        }
        tally.closed(this);
    }

    void fail(Throwable error) {
        tally.failed(error);
    }

    /** Runs blocking work for this answer, and reports its failure. */
    void attempt(Timing.Work work) {
        try {
            work.run();
        } catch (Exception e) {
            fail(e);
        }
    }
}

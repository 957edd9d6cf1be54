package dev.workflowstream.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Sends chunks at a fixed rate, round-robin over streams, and times each to each of its followers. Every follower must
 * get exactly its stream's chunks, in order. One thread sends; each follower may be on any one thread at a time.
 */
public final class Arrivals {

    private final Shape shape;
    private final int streams;
    private final int firstTimed;
    private final AtomicLongArray sentAt;
    private final AtomicLong unprimed = new AtomicLong();
    private final AtomicLong missing = new AtomicLong();
    private final CompletableFuture<Boolean> primed = new CompletableFuture<>();
    private final CompletableFuture<Boolean> delivered = new CompletableFuture<>();
    private final Histogram micros = new ConcurrentHistogram(TimeUnit.HOURS.toMicros(1), 3);

    /** Each stream gets one chunk to show that its followers are there, then some to warm up, then the timed ones. */
    public Arrivals(int streams, int chunkSize, int warmUp, int timed) {
        this.shape = new Shape(streams * (1 + warmUp + timed), chunkSize);
        this.streams = streams;
        this.firstTimed = streams * (1 + warmUp);
        this.sentAt = new AtomicLongArray(shape.count());
    }

    /** Registers a follower, before {@link #prime}. */
    public Consumer<byte[]> follower(int stream) {
        unprimed.incrementAndGet();
        missing.addAndGet(shape.count() / streams);
        AtomicInteger next = new AtomicInteger(stream);
        return chunk -> receive(next.getAndAdd(streams), chunk);
    }

    private void receive(int index, byte[] chunk) {
        long now = System.nanoTime();
        if (!Arrays.equals(chunk, shape.chunk(index))) {
            fail(new IllegalStateException("Expected chunk " + index + " but got " + new String(chunk, UTF_8)));
        } else if (index >= firstTimed) {
            micros.recordValue((now - sentAt.get(index)) / 1000);
        } else if (index < streams && unprimed.decrementAndGet() == 0) {
            primed.complete(true);
        }
        if (missing.decrementAndGet() == 0) {
            delivered.complete(true);
        }
    }

    public void fail(Throwable error) {
        primed.completeExceptionally(error);
        delivered.completeExceptionally(error);
    }

    /** Fails the run if this does. */
    public void watch(CompletableFuture<?> work) {
        var unused = work.whenComplete((result, error) -> {
            if (error != null) {
                fail(error);
            }
        });
    }

    /** Sends each stream's first chunk, and waits until every follower has it. */
    public Arrivals prime(ObjIntConsumer<byte[]> send) throws Exception {
        for (int stream = 0; stream < streams; stream++) {
            send.accept(shape.chunk(stream), stream);
        }
        Timing.await(primed);
        return this;
    }

    /** Sends the rest. A chunk that is sent late is timed from when it was due, so a stall cannot hide. */
    public Arrivals run(double perSecond, ObjIntConsumer<byte[]> send) throws Exception {
        long began = System.nanoTime();
        for (int i = streams; i < shape.count() && !delivered.isDone(); i++) {
            byte[] chunk = shape.chunk(i);
            long due = began + (long) ((i - streams) * 1e9 / perSecond);
            long early = due - System.nanoTime();
            LockSupport.parkNanos(early);
            sentAt.set(i, early > 0 ? System.nanoTime() : due);
            send.accept(chunk, i % streams);
        }
        Timing.await(delivered);
        return this;
    }

    public double millis(double percentile) {
        return micros.getValueAtPercentile(percentile) / 1e3;
    }
}

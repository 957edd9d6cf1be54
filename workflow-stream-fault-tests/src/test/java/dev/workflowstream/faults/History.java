package dev.workflowstream.faults;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** What the clients of one stream were told. Chunks are their {@link Chunks} numbers. Any thread may add. */
final class History {

    enum Outcome {
        ACKNOWLEDGED,
        REFUSED,
        UNKNOWN
    }

    /** An atomic write of the chunks from {@code first} on. Only an acknowledged one has a {@code lastIndex}. */
    record Write(long first, int count, Outcome outcome, long lastIndex) {}

    record Delivery(long index, long chunk) {}

    /**
     * One reader, across all its reconnects.
     *
     * @param knownChunks how many chunks had been acknowledged when it started
     * @param end the state that it was told, or why it stopped without one
     */
    record Read(String form, long startIndex, long knownChunks, List<Delivery> deliveries, String end) {}

    /** All that a producer had to write, in order. */
    record Source(long first, int count) {}

    final String stream;
    final Queue<Write> writes = new ConcurrentLinkedQueue<>();
    final Queue<Read> reads = new ConcurrentLinkedQueue<>();
    final AtomicLong knownChunks = new AtomicLong();

    /** Null unless a producer wrote the stream. */
    volatile Source source;

    /** The state that a call to end it returned, if one did. */
    volatile String acknowledgedEnd;

    History(String stream) {
        this.stream = stream;
    }

    void add(Write write) {
        writes.add(write);
        if (write.outcome() == Outcome.ACKNOWLEDGED) {
            knownChunks.accumulateAndGet(write.lastIndex() + 1, Math::max);
        }
    }
}

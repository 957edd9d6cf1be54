package dev.workflowstream.faults;

import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** What the clients of one stream were told. Chunks are their {@link Chunks} numbers. Any thread may add. */
final class History {

    enum Outcome {
        ACKNOWLEDGED,
        REFUSED,
        UNKNOWN
    }

    /** An atomic write of the chunks from {@code first} on. Only an acknowledged one has a {@code lastIndex}. */
    record Write(Instant began, long first, int count, Outcome outcome, long lastIndex) {}

    record Delivery(long index, long chunk) {}

    /**
     * One reader, across all its reconnects.
     *
     * @param knownChunks how many chunks had been acknowledged when it started
     * @param end the state that it was told, or why it stopped without one
     */
    record Read(Instant began, String form, long startIndex, long knownChunks, List<Delivery> deliveries, String end) {

        /** It was told that what it had read is no longer there. */
        static final String GONE = "gone";

        /** Its node died, and another read goes on from its next index. */
        static final String CONTINUED = "continued";
    }

    /** All that a producer had to write, in order. */
    record Source(AnswerRoutes.Kind kind, long first, int count) {

        static Source named(String stream) {
            String[] words = stream.split("-", -1);
            return new Source(
                    AnswerRoutes.Kind.valueOf(words[0]), Long.parseLong(words[1]), Integer.parseInt(words[2]));
        }

        String name() {
            return kind + "-" + first + "-" + count;
        }

        List<Long> chunks() {
            return LongStream.range(first, first + count).boxed().toList();
        }
    }

    /**
     * A failover after which nobody owed this stream a repair, and what the promoted replica had of it.
     *
     * @param time after the old server's death, and before the new one's first write
     * @param kept how many chunks
     * @param lostEnd whether it lacked an end that the old server may have had
     * @param lostIdentity whether it lacked the stream or the start of its era, so that no reader's position holds
     */
    record Failover(Instant time, long kept, boolean lostEnd, boolean lostIdentity) {

        /** Whether it may have taken the last of so many chunks, if that was written or seen from some time on. */
        boolean reaches(Instant began, long chunks) {
            return began.isBefore(time) && chunks > kept;
        }
    }

    final String stream;
    final Queue<Write> writes = new ConcurrentLinkedQueue<>();
    final Queue<Read> reads = new ConcurrentLinkedQueue<>();
    final Queue<Failover> failovers = new ConcurrentLinkedQueue<>();

    /** The first chunks of the writes that got no answer before their repeat did. A reader may have seen that attempt. */
    final Set<Long> repeated = ConcurrentHashMap.newKeySet();

    /** How many chunks the stream is sure to have. */
    final AtomicLong knownChunks = new AtomicLong();

    /** Null unless a producer wrote the stream. */
    final Source source;

    /** Whether its producer was told that it has the stream. */
    volatile boolean claimed;

    /** Whether its producer's node was killed, or its drain ran out, before the stream had ended. */
    volatile boolean orphaned;

    /** The state that a call to end it returned, if one did. */
    volatile String acknowledgedEnd;

    History(String stream) {
        this.stream = stream;
        this.source = null;
    }

    History(Source source) {
        this.stream = source.name();
        this.source = source;
    }

    void add(Write write) {
        writes.add(write);
        if (write.outcome() == Outcome.ACKNOWLEDGED) {
            know(write.began(), write.lastIndex() + 1);
        }
    }

    synchronized void add(Failover failover) {
        failovers.add(failover);
        knownChunks.accumulateAndGet(failover.kept(), Math::min);
    }

    /** A call that began at this time was told that the stream has so many chunks. */
    synchronized void know(Instant began, long chunks) {
        if (!mayHaveLost(began, chunks)) {
            knownChunks.accumulateAndGet(chunks, Math::max);
        }
    }

    boolean mayHaveLost(Instant began, long chunks) {
        return failovers.stream().anyMatch(failover -> failover.reaches(began, chunks));
    }
}

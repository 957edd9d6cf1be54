package dev.workflowstream.internal.writing;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The writes that this node has accepted for one stream, in call order. Guarded by the lock of {@link WriteQueue}. */
final class Lane {

    final String stream;
    final Deque<Write> waiting = new ArrayDeque<>(2);

    /** The writes that have been taken for a statement. While there are any, no others are taken. */
    List<Write> sent = List.of();

    long bytes;

    /** How many times in a row the stream's lock was held by someone else. */
    volatile int misses;

    /** Whether it is in the queue's ready list, or resting before it returns there. */
    boolean scheduled;

    Lane(String stream) {
        this.stream = stream;
    }

    /** Counts a miss. Only the holder of the turn calls this. */
    @SuppressWarnings("NonAtomicVolatileUpdate")
    int miss() {
        return ++misses;
    }

    Stream<Write> writes() {
        return Stream.concat(sent.stream(), waiting.stream());
    }
}

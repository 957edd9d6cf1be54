package dev.workflowstream.benchmarks.chat;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a number of answers going from one thread, on a timetable that never waits for the product. Each seat opens an
 * answer one tick before its first token, and the next with its last. Seats are spread over the milliseconds of a tick,
 * and their starts over the ticks of an answer.
 */
final class Crowd implements Runnable {

    private static final double GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

    private final @Nullable Answer[] seats;
    private final int[] startTicks;
    private final LongFunction<Answer> open;
    private volatile boolean leaving;

    /** @param open starts an answer whose first token is due at the given time, without blocking */
    Crowd(int answers, LongFunction<Answer> open) {
        this.open = open;
        seats = new Answer[answers];
        startTicks = IntStream.range(0, answers)
                .map(seat -> (int) (seat * GOLDEN_RATIO % 1 * Answer.TICKS))
                .toArray();
    }

    /** Lets the running answers end, and opens no more. */
    void leave() {
        leaving = true;
    }

    @Override
    public void run() {
        long now = System.nanoTime();
        long began = now;
        for (long tick = 0; !leaving || Stream.of(seats).anyMatch(Objects::nonNull); tick++) {
            int phase = (int) (tick % Answer.TICKS);
            for (int seat = 0; seat < seats.length; seat++) {
                long millis = tick * Answer.TICK_MILLIS + seat * Answer.TICK_MILLIS / seats.length;
                long due = began + millis * 1_000_000;
                while (due - now > 0) {
                    LockSupport.parkNanos(due - System.nanoTime());
                    now = System.nanoTime();
                }
                Answer answer = seats[seat];
                if (answer != null && answer.tick()) {
                    seats[seat] = null;
                }
                if (phase == startTicks[seat] && !leaving) {
                    seats[seat] = open.apply(due + Answer.TICK_NANOS);
                }
            }
        }
    }
}

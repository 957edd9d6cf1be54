package dev.workflowstream.benchmarks.harness;

import java.time.Duration;

/**
 * How a run is sized.
 *
 * @param scale 1 for full size
 * @param slice the least time for which a side is sampled in one round
 * @param warmUp the most time for which a side in this JVM warms up
 */
public record Options(double scale, Duration slice, Duration warmUp, boolean peers) {

    public int scaled(int count) {
        return Math.max(1, (int) Math.round(count * scale));
    }

    public Shape scaled(Shape shape) {
        return shape.withCount(scaled(shape.count()));
    }

    /** A small run has few rounds, so that it is quick. */
    int rounds(int full) {
        return scale <= 0.1 ? 2 : full;
    }

    /** The length of a timed load, which is no use if it is too short. */
    public int seconds(int full) {
        return Math.max(2, scaled(full));
    }
}

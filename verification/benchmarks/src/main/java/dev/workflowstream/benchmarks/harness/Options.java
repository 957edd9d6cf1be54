package dev.workflowstream.benchmarks.harness;

/**
 * How a run is sized.
 *
 * @param scale 1 for full size
 */
public record Options(double scale, boolean peers) {

    public int scaled(int count) {
        return Math.max(1, (int) Math.round(count * scale));
    }

    public Shape scaled(Shape shape) {
        return shape.withCount(scaled(shape.count()));
    }

    /** At least one to warm up, and one that counts. */
    public int rounds(int full) {
        return Math.max(2, scaled(full));
    }

    /** The length of a timed load, which is no use if it is too short. */
    public int seconds(int full) {
        return Math.max(2, scaled(full));
    }
}

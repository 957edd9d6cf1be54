package dev.workflowstream.benchmarks.load;

import dev.workflowstream.benchmarks.harness.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The most answers at once that a setup has sustained, and what was measured then. */
public record Capacity(int answers, Rig.Reading reading) {

    /** Climbs or descends from a first load by steps, and then tries the load between the last two. */
    public static Optional<Capacity> search(Rig rig, int first, int step, Duration window) throws Exception {
        Optional<Capacity> best = Optional.empty();
        int tooMany = 0;
        for (int answers = first; answers > 0 && (best.isEmpty() || tooMany == 0); ) {
            Optional<Capacity> tried = attempt(rig, answers, window);
            best = tried.isPresent() ? tried : best;
            tooMany = tried.isPresent() ? tooMany : answers;
            answers += tried.isPresent() ? step : -step;
        }
        Optional<Capacity> between = attempt(rig, tooMany - step / 2, window);
        return between.isPresent() ? between : best;
    }

    /** The last of some loads that is sustained. */
    public static Optional<Capacity> among(Rig rig, List<Integer> loads, Duration window) throws Exception {
        Optional<Capacity> best = Optional.empty();
        for (int answers : loads) {
            Optional<Capacity> tried = attempt(rig, answers, window);
            best = tried.isPresent() ? tried : best;
        }
        return best;
    }

    /** A load gets a second window, since the first may meet the compiler or what the last load has left. */
    private static Optional<Capacity> attempt(Rig rig, int answers, Duration length) throws Exception {
        rig.offer(answers);
        for (int window = 0; window < 2; window++) {
            Rig.Reading reading = rig.measure(length);
            Timing.progress("%,d clients: %s".formatted(answers, reading));
            if (reading.window().sustains(answers)) {
                return Optional.of(new Capacity(answers, reading));
            }
        }
        return Optional.empty();
    }
}

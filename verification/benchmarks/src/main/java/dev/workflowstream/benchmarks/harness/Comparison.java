package dev.workflowstream.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** One piece of work, which workflow-stream and its peers take turns at. It becomes one row. */
public final class Comparison {

    private final Report report;
    private final Options options;
    private final String work;
    private final Unit unit;
    private final List<Callable<Double>> sides = new ArrayList<>();
    private final List<String> peers = new ArrayList<>();
    private boolean headline;

    public Comparison(Report report, Options options, String work, Unit unit, Callable<Double> ours) {
        this.report = report;
        this.options = options;
        this.work = work;
        this.unit = unit;
        sides.add(ours);
    }

    public Comparison peer(String name, Callable<Double> sample) {
        if (options.peers()) {
            peers.add(name);
            sides.add(sample);
        }
        return this;
    }

    /** Puts the row into the README too. */
    public Comparison headline() {
        headline = true;
        return this;
    }

    /** Each turn takes half a second, or one sample if that is longer. See {@link Timing#inTurns}. */
    public void run(int rounds) throws Exception {
        Duration turn = Duration.ofMillis(options.scaled(500));
        report(Timing.inTurns(options.rounds(rounds), turn, sides));
    }

    /** For figures that do not vary. */
    public void runOnce() throws Exception {
        report(Timing.inTurns(1, Duration.ZERO, sides));
    }

    private void report(List<Double> figures) {
        String others = IntStream.range(0, peers.size())
                .mapToObj(i -> peers.get(i) + ": " + unit.format(figures.get(i + 1)))
                .collect(joining("; "));
        report.row(work, unit.format(figures.get(0)), others);
        if (headline) {
            report.headline(work, unit.format(figures.get(0)), others);
        }
    }
}

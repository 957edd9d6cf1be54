package dev.workflowstream.benchmarks.harness;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * One piece of work, sampled on each side in turn so that a slow moment of the machine hits them all. A warm-up
 * comes first. In each round a side repeats its sample until its slice of time is used.
 */
public final class Comparison {

    /** For a side that is reported without a target. */
    public static final double NO_TARGET = 0;

    private record Side(String name, boolean peer, double target, Callable<Double> sample, List<Double> values) {}

    private final Report report;
    private final Options options;
    private final Shown shown;
    private final String work;
    private final Unit unit;
    private final List<Side> sides = new ArrayList<>();
    private boolean coldServers;

    public Comparison(Report report, Options options, Shown shown, String work, Unit unit, Callable<Double> ours) {
        this.report = report;
        this.options = options;
        this.shown = shown;
        this.work = work;
        this.unit = unit;
        against("", NO_TARGET, ours);
    }

    /** Adds another product, which we should beat {@code target} times over. */
    public Comparison peer(String name, double target, Callable<Double> sample) {
        if (options.peers()) {
            sides.add(new Side(name, true, target, sample, new ArrayList<>()));
        }
        return this;
    }

    /** Adds workflow-stream under other conditions. */
    public Comparison against(String name, double target, Callable<Double> sample) {
        sides.add(new Side(name, false, target, sample, new ArrayList<>()));
        return this;
    }

    /**
     * If the servers have not done such work yet, each side warms up for a fixed, long time: their JIT is out of sight.
     */
    public Comparison onColdServers(boolean cold) {
        coldServers = cold;
        return this;
    }

    public void run() throws Exception {
        run(3);
    }

    public void run(int rounds) throws Exception {
        for (Side side : sides) {
            warmUp(side);
        }
        for (int round = 0; round < options.rounds(rounds); round++) {
            for (Side side : sides) {
                side.values.addAll(sample(side, options.slice()));
            }
        }
        report();
    }

    /** For figures that do not vary. */
    public void runOnce() throws Exception {
        for (Side side : sides) {
            side.values.add(side.sample.call());
        }
        report();
    }

    /** Until the side has stopped getting faster and this JVM's compiler has little left to do, within a limit. */
    private void warmUp(Side side) throws Exception {
        if (coldServers) {
            sample(side, options.warmUp().multipliedBy(2));
            return;
        }
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long began = System.nanoTime();
        double previous = Timing.median(sample(side, options.slice()));
        boolean settled = System.nanoTime() - began > 4 * options.slice().toNanos();
        while (!settled && System.nanoTime() - began < options.warmUp().toNanos()) {
            long compiled = compiler.getTotalCompilationTime();
            long sampled = System.nanoTime();
            double latest = Timing.median(sample(side, options.slice().multipliedBy(4)));
            settled = unit.advantage(latest, previous) < 1.03
                    && compiler.getTotalCompilationTime() - compiled < (System.nanoTime() - sampled) / 1e6 / 10;
            previous = latest;
        }
    }

    private static List<Double> sample(Side side, Duration slice) throws Exception {
        List<Double> values = new ArrayList<>();
        long end = System.nanoTime() + slice.toNanos();
        do {
            values.add(side.sample.call());
        } while (System.nanoTime() < end);
        return values;
    }

    private void report() {
        double ours = Timing.median(sides.get(0).values);
        if (sides.size() == 1) {
            report.figure(shown, work, unit, ours);
        }
        for (Side side : sides.subList(1, sides.size())) {
            double other = Timing.median(side.values);
            report.add(Row.ratio(shown, work, unit, ours, side.name, side.peer, other, side.target));
        }
    }
}

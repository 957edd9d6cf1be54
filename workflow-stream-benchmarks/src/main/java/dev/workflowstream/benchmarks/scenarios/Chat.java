package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static dev.workflowstream.benchmarks.harness.Shown.README;

import dev.workflowstream.benchmarks.chat.Rig;
import dev.workflowstream.benchmarks.chat.Side;
import dev.workflowstream.benchmarks.chat.Window;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.springframework.util.Assert;

/** Many model answers at once, each with a follower. Each side climbs its ladder until it no longer keeps up. */
public final class Chat {

    static final Unit MICROS = Unit.lower("µs");
    static final Unit BYTES = Unit.lower("B");
    private static final Unit ANSWERS = Unit.higher("answers");
    private static final List<String> COLUMNS = List.of(
            "Side",
            "Answers",
            "Sustained",
            "p50",
            "p99",
            "First token, p50",
            "Database CPU per token",
            "WAL per token",
            "App CPU per token",
            "Compaction backlog");
    private static final Map<Integer, Integer> P99_TARGETS = Map.of(1_000, 120, 5_000, 150, 10_000, 300);

    /** A new load is in full swing once an answer has ended, which takes 6 s. */
    static final Duration RAMP = Duration.ofSeconds(7);

    private final Lab lab;

    /** The points that each side sustained. */
    private final Map<Side, NavigableMap<Integer, Rig.Reading>> sustained = new EnumMap<>(Side.class);

    public Chat(Lab lab) {
        this.lab = lab;
    }

    /** Any numbers of answers that are given replace each side's ladder. */
    public void run(List<Side> sides, List<Integer> answers) throws Exception {
        for (Side side : sides) {
            List<Integer> ladder = answers.isEmpty()
                    ? side.ladder.stream().map(lab.options::scaled).distinct().toList()
                    : answers;
            try (Stage stage = lab.stage()) {
                stage.settle();
                climb(side, new Rig(stage, side), ladder);
            }
        }
        if (sides.contains(Side.OURS)) {
            compare(answers);
        }
    }

    private void climb(Side side, Rig rig, List<Integer> ladder) throws Exception {
        NavigableMap<Integer, Rig.Reading> points = new TreeMap<>();
        sustained.put(side, points);
        warmUp(side, rig);
        for (int answers : ladder) {
            Rig.Reading reading = step(side, rig, answers);
            Window window = reading.window();
            Assert.state(
                    side.peer() || window.wrong().isEmpty() || !window.error().isEmpty(), window.wrong());
            report(side, answers, reading, side.compacts() ? Unit.round((double) rig.backlog()) : "");
            if (!window.sustains(answers)) {
                return;
            }
            points.put(answers, reading);
        }
    }

    void warmUp(Side side, Rig rig) throws Exception {
        rig.offer(lab.options.scaled(side.warmUp));
        Thread.sleep(1000L * lab.options.seconds(8));
    }

    /** Waits until compaction works at the new load's rate, unless the side is hopelessly behind by then. */
    private Rig.Reading step(Side side, Rig rig, int answers) throws Exception {
        rig.offer(answers);
        Thread.sleep(RAMP.toMillis());
        if (side.compacts() && lab.options.scale() >= 1) {
            for (int half = 0; half < 2; half++) {
                Rig.Reading early = rig.measure(Rig.COMPACTION_DELAY.dividedBy(2));
                if (early.window().p50() > 3_000) {
                    return early;
                }
            }
        }
        return rig.measure(Duration.ofSeconds(lab.options.seconds(10)));
    }

    private void report(Side side, int answers, Rig.Reading reading, String backlog) {
        Window window = reading.window();
        String verdict =
                window.sustains(answers) ? "yes" : "no: %.0f%% delivered".formatted(100 * window.share(answers));
        if (!window.failure().isEmpty()) {
            Timing.progress(window.failure());
            verdict = "no: an answer failed";
        }
        lab.report.point(
                COLUMNS,
                side.label,
                "%,d".formatted(answers),
                verdict,
                Unit.MILLIS.format(window.p50()),
                Unit.MILLIS.format(window.p99()),
                Unit.MILLIS.format(window.firstP50()),
                MICROS.format(reading.storeMicros()),
                BYTES.format(reading.logBytes()),
                MICROS.format(reading.appMicros()),
                backlog);
    }

    private void compare(List<Integer> chosen) throws Exception {
        if (chosen.isEmpty()) {
            compareMost();
        }
        besideReleased(
                "Delay of a lone answer, p50",
                1,
                Unit.MILLIS,
                1,
                point -> point.window().p50());
        int thousand = lab.options.scaled(1_000);
        String at = " per token at %,d answers".formatted(thousand);
        besideReleased("Database CPU" + at, thousand, MICROS, 1, Rig.Reading::storeMicros);
        besideReleased("WAL" + at, thousand, BYTES, 1, Rig.Reading::logBytes);
        new TreeMap<>(P99_TARGETS).forEach((full, limit) -> {
            int answers = lab.options.scaled(full);
            String work = "Delay at %,d answers, p99".formatted(answers);
            Rig.Reading point = points(Side.OURS).get(answers);
            if (point != null) {
                lab.report.atMost(MANUAL, work, Unit.MILLIS, point.window().p99(), limit);
            } else if (chosen.isEmpty() || chosen.contains(answers)) {
                lab.report.check(MANUAL, work, "not sustained", "≤ " + limit + " ms", false);
            }
        });
    }

    private void compareMost() throws Exception {
        Comparison peers =
                lab.compare(README, "Live answers at once, each at 50 tokens a second", ANSWERS, () -> most(Side.OURS));
        sustained.keySet().stream()
                .filter(side -> side.peer() && side != Side.RELEASED)
                .forEach(peer -> peers.peer(peer.label, 2, () -> most(peer)));
        peers.runOnce();
        if (sustained.containsKey(Side.RELEASED)) {
            lab.compare(MANUAL, "Live answers at once, by version", ANSWERS, () -> most(Side.OURS))
                    .peer(Side.RELEASED.label, 1, () -> most(Side.RELEASED))
                    .runOnce();
        }
        if (sustained.containsKey(Side.SSE)) {
            lab.report.figure(MANUAL, "Live answers at once, over SSE from a second node", ANSWERS, most(Side.SSE));
        }
    }

    private void besideReleased(
            String work, int answers, Unit unit, double target, ToDoubleFunction<Rig.Reading> figure) throws Exception {
        Rig.Reading ours = points(Side.OURS).get(answers);
        Rig.Reading released = points(Side.RELEASED).get(answers);
        if (ours != null && released != null) {
            lab.compare(MANUAL, work, unit, () -> figure.applyAsDouble(ours))
                    .peer(Side.RELEASED.label, target, () -> figure.applyAsDouble(released))
                    .runOnce();
        }
    }

    private NavigableMap<Integer, Rig.Reading> points(Side side) {
        return sustained.getOrDefault(side, new TreeMap<>());
    }

    /** NaN if even the lowest rung was too much, since no ratio follows from that. */
    private double most(Side side) {
        return points(side).isEmpty() ? Double.NaN : points(side).lastKey();
    }
}

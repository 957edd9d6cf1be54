package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.benchmarks.chat.Rig;
import dev.workflowstream.benchmarks.chat.Side;
import dev.workflowstream.benchmarks.chat.Window;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Shown;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.springframework.util.Assert;

/** The chat load for a long time, and past what the database can take. */
public record Soak(Lab lab) {

    private static final Unit MEGABYTES = new Unit("MB", false, 1e-6);
    private static final Unit ROWS = Unit.lower("rows");
    private static final Unit TOKENS = Unit.higher("tokens/s");
    private static final String DEAD_ROWS =
            "select sum(n_dead_tup) from pg_stat_user_tables where schemaname = 'workflow_stream'";
    private static final List<String> COLUMNS = List.of(
            "Minute",
            "Sustained",
            "p99",
            "Pacing",
            "Database CPU per token",
            "WAL per token",
            "Compaction backlog",
            "Dead rows, peak",
            "Heap after GC");

    private record Minute(boolean sustained, double p99, double backlog, double deadRows, double heap) {}

    /** The last of the chosen numbers, if there are any, replaces the 5,000 answers. */
    public void level(List<Integer> chosen) throws Exception {
        int answers = chosen.isEmpty() ? lab.options.scaled(5_000) : chosen.get(chosen.size() - 1);
        Stage stage = lab.stage();
        Rig rig = new Rig(stage, Side.OURS);
        rig.pacing();
        new Chat(lab).warmUp(Side.OURS, rig);
        rig.offer(answers);
        Thread.sleep(Chat.RAMP.plus(Rig.COMPACTION_DELAY).toMillis());
        List<Minute> minutes = new ArrayList<>();
        for (int number = 1; number <= 10; number++) {
            minutes.add(minute(number, stage, rig, answers));
        }
        long kept = minutes.stream().filter(Minute::sustained).count();
        lab.report.check(
                MANUAL, "Minutes in which %,d answers were sustained".formatted(answers), kept + "", "10", kept == 10);
        level(MANUAL, "p99", Unit.MILLIS, minutes, Minute::p99, 20);
        level(IF_MISSED, "Compaction backlog", Unit.lower("streams"), minutes, Minute::backlog, answers / 6.0);
        level(IF_MISSED, "Dead rows", ROWS, minutes, Minute::deadRows, 1_000);
        level(MANUAL, "Heap after GC", MEGABYTES, minutes, Minute::heap, 0);
    }

    /** Its last twentieth is left for the full collection, whose pause is the harness's doing. */
    private Minute minute(int number, Stage stage, Rig rig, int answers) throws Exception {
        Duration length = Duration.ofSeconds(lab.options.seconds(60));
        long end = System.nanoTime() + length.toNanos();
        Future<Rig.Reading> measured = Timing.THREADS.submit(() -> rig.measure(length.minus(length.dividedBy(20))));
        long deadRows = 0;
        while (!measured.isDone()) {
            deadRows = Math.max(deadRows, stage.number(DEAD_ROWS));
            Thread.sleep(500);
        }
        Rig.Reading reading = measured.get();
        Window window = reading.window();
        Assert.state(window.failure().isEmpty(), window.failure());
        double pacing = rig.pacing();
        Minute minute = new Minute(
                window.sustains(answers), window.p99(), (double) rig.backlog(), (double) deadRows, rig.liveHeap());
        lab.report.point(
                COLUMNS,
                number + "",
                minute.sustained ? "yes" : "no",
                Unit.MILLIS.format(minute.p99),
                Unit.MILLIS.format(pacing),
                Chat.MICROS.format(reading.storeMicros()),
                Chat.BYTES.format(reading.logBytes()),
                Unit.round(minute.backlog),
                Unit.round(minute.deadRows),
                MEGABYTES.format(minute.heap));
        TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
        return minute;
    }

    /** Level means that the last three minutes average at most a quarter above minutes 2 to 4, give or take noise. */
    private void level(
            Shown shown, String what, Unit unit, List<Minute> minutes, ToDoubleFunction<Minute> figure, double noise) {
        double early = minutes.subList(1, 4).stream().mapToDouble(figure).sum() / 3;
        double late = minutes.subList(7, 10).stream().mapToDouble(figure).sum() / 3;
        String work = what + " in minutes 8 to 10, after " + unit.format(early) + " in minutes 2 to 4";
        lab.report.atMost(shown, work, unit, late, 1.25 * early + noise);
    }

    /** For 6 s answers begin that are ten times as fast and as long, on a database whose every flush takes 100 ms. */
    public void overload() throws Exception {
        int answers = lab.options.scaled(5_000);
        int speed = 10;
        Stage stage = lab.stage(Writes.slowFlushes(100_000));
        Rig rig = new Rig(stage, Side.OURS);
        rig.offer(answers, speed);
        Thread.sleep(6_000);
        List<Window> windows = new ArrayList<>(List.of(rig.offer(0)));
        Timing.until("the answers to end", () -> {
            Thread.sleep(500);
            Window window = rig.window();
            windows.add(window);
            Assert.state(window.failure().isEmpty(), window.failure());
            return window.open() == 0;
        });
        long offered = rig.opened() * Window.TOKENS_PER_ANSWER * speed;
        long delivered = windows.stream().mapToLong(Window::delivered).sum();
        long heldBack = windows.stream().mapToLong(Window::heldBack).sum();
        double seconds = windows.stream().mapToDouble(Window::seconds).sum();
        String peak = TOKENS.format((double) answers * speed * Window.TOKENS_PER_SECOND);
        lab.report.figure(
                IF_MISSED, "Overload, offered up to " + peak + ": delivered on average", TOKENS, delivered / seconds);
        double percent = 100.0 * heldBack / offered;
        lab.report.check(
                IF_MISSED,
                "Overload: tokens that their source had to hold back",
                Unit.round(percent) + "%",
                "≥ 1%",
                percent >= 1);
        lab.report.check(
                MANUAL,
                "Overload: tokens lost, of %,d".formatted(offered),
                offered - delivered + "",
                "0",
                offered == delivered);
    }
}

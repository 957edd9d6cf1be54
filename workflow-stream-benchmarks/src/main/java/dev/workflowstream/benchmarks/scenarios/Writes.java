package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Comparison.NO_TARGET;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.Assert;

/**
 * Durable appends. Each row starts on empty tables, and slower sides write fewer chunks in a sample. Compaction is off
 * beside peers: a sample ends before it would begin, so it would run in their turns.
 */
public record Writes(Lab lab) {

    private static final Shape FEW = Shape.of(640, 100);
    static final Shape MANY = Shape.of(6_400, 100);

    public void appends() throws Exception {
        awaited("Awaited appends, 1 writer", Writing.ONE_BY_ONE, FEW, 2, NO_TARGET);
        awaited("Awaited appends, 64 writers on 64 streams", Writing.MANY_STREAMS, MANY, 15, 1);
        awaited("Awaited appends, 64 writers on one stream", Writing.ONE_STREAM, MANY, 15, 1);
    }

    private void awaited(String work, Writing writing, Shape shape, double overWorld, double overRedis)
            throws Exception {
        try (Stage stage = lab.stage()) {
            Ours ours = stage.node(Ours.NO_COMPACTION);
            lab.compare(work, Unit.CHUNKS, () -> ours.write(shape, writing))
                    .peer(WorldPostgres.NAME, overWorld, () -> stage.world().write(FEW, writing))
                    .peer(Redis.NAME, overRedis, () -> stage.redis().write(shape, writing))
                    .run(5);
        }
    }

    /** Long enough for compaction, which starts after ten seconds, to run beside the appends. */
    public void sustained() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node();
        List<Double> rates = new ArrayList<>();
        long began = System.nanoTime();
        for (long seconds = 0;
                seconds < 18;
                seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds()) {
            double rate = ours.write(Shape.of(64 * 1_100, 100), Writing.MANY_STREAMS);
            if (seconds >= 12) {
                rates.add(rate);
            }
        }
        Assert.state(stage.number("select max(compacted_to) from " + Stage.STREAMS) > 0, "Nothing was compacted");
        lab.report.figure(
                "Sustained appends, 64 writers on 64 streams, beside compaction", Unit.CHUNKS, Timing.median(rates));
    }

    /** PostgreSQL sleeps for {@code commit_delay} before each flush, holding the lock that every commit waits for. */
    static String[] slowFlushes(int micros) {
        return new String[] {"commit_delay = " + micros, "commit_siblings = 0"};
    }

    public void slowCommits() throws Exception {
        for (Writing writing : List.of(Writing.MANY_STREAMS, Writing.ONE_STREAM)) {
            try (Stage stage = lab.stage(slowFlushes(1_000))) {
                Ours ours = stage.node(Ours.NO_COMPACTION);
                String work = "1 ms added per commit, 64 writers on "
                        + (writing.streams() == 1 ? "one stream" : "64 streams");
                lab.compare(work, Unit.CHUNKS, () -> ours.write(MANY, writing))
                        .peer(WorldPostgres.NAME, 10, () -> stage.world().write(FEW, writing))
                        .run();
            }
        }
    }

    public void batches() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node(Ours.NO_COMPACTION);
        Shape shape = Shape.of(50_000, 100);
        Writing hundreds = new Writing(1, 1, 100);
        lab.compare("Batches of 100", Unit.CHUNKS, () -> ours.write(shape, hundreds))
                .peer("Redis pipelines", 2, () -> stage.redis().write(shape, hundreds))
                .peer(WorldPostgres.NAME, NO_TARGET, () -> stage.world().write(shape.withCount(1_000), hundreds))
                .run(5);
        List<byte[]> chunks = shape.chunks(0, shape.count());
        lab.compare("Pipelined appendAsync", Unit.CHUNKS, () -> {
                    String stream = Writing.newStream();
                    ours.create(stream);
                    double rate = ours.pipeline(stream, shape.count(), chunks::get);
                    ours.replay(stream, shape);
                    return rate;
                })
                .peer("Redis pipelines", 2, () -> stage.redis().write(shape, new Writing(1, 1, 10_000)))
                .run(5);
    }

    /** With the warm-up, each side writes at least four quarters. */
    public void large() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node(Ours.NO_COMPACTION);
        Shape quarter = lab.options.scaled(Shape.L.withCount(Shape.L.count() / 4));
        lab.compare("Write L", Unit.speed(quarter), () -> ours.write(quarter, Writing.ONE_BY_ONE))
                .peer(WorldPostgres.NAME, 4, () -> stage.world().write(quarter, Writing.ONE_BY_ONE))
                .peer(Redis.NAME, NO_TARGET, () -> stage.redis().write(quarter, Writing.ONE_BY_ONE))
                .run();
    }
}

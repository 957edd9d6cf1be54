package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Comparison.NO_TARGET;
import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static dev.workflowstream.benchmarks.harness.Shown.README;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Shown;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import org.springframework.util.Assert;

/**
 * Durable appends. Each row starts on empty tables, and slower sides write fewer chunks in a sample. Compaction is off
 * beside peers: a sample ends before it would begin, so it would run in their turns.
 */
public record Writes(Lab lab) {

    private static final Shape FEW = new Shape(640, 100);
    static final Shape MANY = new Shape(6_400, 100);

    public void appends() throws Exception {
        awaited(MANUAL, "Awaited appends, 1 writer", Writing.ONE_BY_ONE, FEW, 2, NO_TARGET);
        awaited(README, "Awaited appends, 64 writers on 64 streams", Writing.MANY_STREAMS, MANY, 10, NO_TARGET);
    }

    private void awaited(Shown shown, String work, Writing writing, Shape shape, double overWorld, double overRedis)
            throws Exception {
        try (Stage stage = lab.stage()) {
            Ours ours = stage.node(Ours.NO_COMPACTION);
            lab.compare(shown, work, Unit.CHUNKS, () -> ours.write(shape, writing))
                    .peer(WorldPostgres.NAME, overWorld, () -> stage.world().write(FEW, writing))
                    .peer(Redis.NAME, overRedis, () -> stage.redis().write(shape, writing))
                    .run(5);
        }
    }

    /**
     * The session that is about to flush sleeps first, holding the lock that every other commit waits for. Commits that
     * arrive meanwhile share that flush, where a slow disk would make them wait for the next.
     */
    static String[] slowFlushes(int micros) {
        return new String[] {"commit_delay = " + micros, "commit_siblings = 0"};
    }

    public void slowCommits() throws Exception {
        Stage stage = lab.stage(slowFlushes(1_000));
        Ours ours = stage.node(Ours.NO_COMPACTION);
        lab.compare(
                        IF_MISSED,
                        "The 64 writers, with a wait of 1 ms before each WAL flush",
                        Unit.CHUNKS,
                        () -> ours.write(MANY, Writing.MANY_STREAMS))
                .peer(WorldPostgres.NAME, 10, () -> stage.world().write(FEW, Writing.MANY_STREAMS))
                .run();
        // Now that both are warm, a lone writer that was not made to wait would show.
        Assert.state(ours.write(FEW, Writing.ONE_BY_ONE) < 1_000, "Our commits did not wait");
        Assert.state(
                !lab.options.peers() || stage.world().write(FEW, Writing.ONE_BY_ONE) < 1_000,
                "The peer's commits did not wait");
    }

    public void batches() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node(Ours.NO_COMPACTION);
        Shape shape = new Shape(50_000, 100);
        Writing hundreds = new Writing(1, 100);
        lab.compare(MANUAL, "Batches of 100", Unit.CHUNKS, () -> ours.write(shape, hundreds))
                .peer("Redis pipelines", 2, () -> stage.redis().write(shape, hundreds))
                .run(5);
        List<byte[]> chunks = shape.chunks(0, shape.count());
        lab.compare(MANUAL, "`appendAsync`", Unit.CHUNKS, () -> {
                    String stream = Writing.newStream();
                    ours.create(stream);
                    double rate = ours.pipeline(stream, shape.count(), chunks::get);
                    ours.replay(stream, shape);
                    return rate;
                })
                .peer("Redis pipelines", 2, () -> stage.redis().write(shape, new Writing(1, 10_000)))
                .run(5);
    }

    /** With the warm-up, each side writes at least four quarters. */
    public void large() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node(Ours.NO_COMPACTION);
        Shape quarter = lab.options.scaled(Shape.L.withCount(Shape.L.count() / 4));
        lab.compare(
                        MANUAL,
                        "Awaited appends of 30 KB",
                        Unit.speed(quarter),
                        () -> ours.write(quarter, Writing.ONE_BY_ONE))
                .peer(WorldPostgres.NAME, 4, () -> stage.world().write(quarter, Writing.ONE_BY_ONE))
                .peer(Redis.NAME, NO_TARGET, () -> stage.redis().write(quarter, Writing.ONE_BY_ONE))
                .run();
    }
}

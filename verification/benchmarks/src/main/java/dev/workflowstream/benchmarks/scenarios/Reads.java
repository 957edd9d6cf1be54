package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Comparison.NO_TARGET;
import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;
import static dev.workflowstream.benchmarks.harness.Shown.README;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.PagedSql;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Shown;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import org.springframework.util.Assert;

/** Resuming and replaying long streams through the Java API. */
public record Reads(Lab lab) {

    static final int BEHIND = 1_900;

    /** The index of a reader that has missed {@link #BEHIND} chunks, or half of a short stream. */
    static int behind(Shape shape) {
        return shape.count() - Math.min(BEHIND, shape.count() / 2);
    }

    /** Must run before anything compacts the history. */
    public void loose() throws Exception {
        History history = lab.history();
        history.load(history.m, history.k);
        history.stage.settle();
        long segments = history.stage.number("select count(*) from " + Stage.SEGMENTS);
        Assert.state(segments == history.m.count() + history.k.count(), "Expected one segment for each chunk");
        try (Ours ours = history.stage.node(Ours.NO_COMPACTION)) {
            replay(MANUAL, ours, history.m, ", not yet compacted", 2, NO_TARGET).run();
            replay(MANUAL, ours, history.k, ", not yet compacted", NO_TARGET, NO_TARGET)
                    .run();
        }
    }

    public void replay() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m);
        try (Ours ours = history.stage.node()) {
            replay(README, ours, history.l, "", 2, NO_TARGET)
                    .peer(
                            WorldPostgres.NAME,
                            4,
                            () -> history.stage.world().replay(history.stream(history.l), history.l))
                    .run();
            replay(README, ours, history.m, "", 8, 2).run();
        }
    }

    private Comparison replay(Shown shown, Ours ours, Shape shape, String state, double overPaged, double overRedis) {
        Stage stage = lab.history().stage;
        String stream = lab.history().stream(shape);
        return lab.compare(
                        shown, "Replay of " + shape.name() + state, Unit.speed(shape), () -> ours.replay(stream, shape))
                .peer(PagedSql.NAME, overPaged, () -> stage.paged().replay(stream, shape))
                .peer(Redis.NAME, overRedis, () -> stage.redis().replay(stream, shape));
    }

    public void firstChunk() throws Exception {
        History history = lab.history();
        Stage stage = history.stage;
        history.loadCompacted(history.l, history.xl);
        try (Ours ours = stage.node()) {
            for (Shape shape : List.of(history.l, history.xl)) {
                String stream = history.stream(shape);
                int start = behind(shape);
                String work = "Resuming %,d from the end of %s".formatted(shape.count() - start, shape.name());
                lab.compare(
                                shape.equals(history.l) ? README : IF_MISSED,
                                work,
                                Unit.MILLIS,
                                () -> ours.firstChunk(stream, shape, start))
                        .peer(WorldPostgres.NAME, 200, () -> stage.world().firstChunk(stream, shape, start))
                        .peer(PagedSql.NAME, 10, () -> stage.paged().firstChunk(stream, shape, start))
                        .peer(Redis.NAME, NO_TARGET, () -> stage.redis().firstChunk(stream, shape, start))
                        .run();
            }
        }
    }
}

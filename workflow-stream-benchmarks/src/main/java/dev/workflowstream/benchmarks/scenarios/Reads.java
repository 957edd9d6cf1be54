package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Comparison.NO_TARGET;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.PagedSql;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import java.util.function.Function;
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
        history.load(history.m, history.xl);
        history.stage.settle();
        long segments = history.stage.number("select count(*) from " + Stage.SEGMENTS);
        Assert.state(segments == history.m.count() + history.xl.count(), "Expected one segment for each chunk");
        try (Ours ours = history.stage.node(Ours.NO_COMPACTION)) {
            replay(ours, history.m, ", not yet compacted", 2, NO_TARGET).run();
            replay(ours, history.xl, ", not yet compacted", 2, NO_TARGET).run();
        }
    }

    public void replay() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m, history.xl);
        try (Ours ours = history.stage.node()) {
            replay(ours, history.l, "", 2, NO_TARGET)
                    .peer(
                            WorldPostgres.NAME,
                            4,
                            () -> history.stage.world().replay(history.stream(history.l), history.l))
                    .run();
            replay(ours, history.m, ", compacted", 8, 2).run();
            replay(ours, history.xl, ", compacted", 8, 2).run();
        }
    }

    private Comparison replay(Ours ours, Shape shape, String state, double overPaged, double overRedis) {
        Stage stage = lab.history().stage;
        String stream = lab.history().stream(shape);
        return lab.compare("Replay " + shape.name() + state, Unit.speed(shape), () -> ours.replay(stream, shape))
                .peer(PagedSql.NAME, overPaged, () -> stage.paged().replay(stream, shape))
                .peer(Redis.NAME, overRedis, () -> stage.redis().replay(stream, shape));
    }

    public void firstChunk() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m, history.xl);
        try (Ours ours = history.stage.node()) {
            firstChunk(ours, Reads::behind);
            firstChunk(ours, shape -> -1);
        }
    }

    private void firstChunk(Ours ours, Function<Shape, Integer> position) throws Exception {
        History history = lab.history();
        Stage stage = history.stage;
        for (Shape shape : List.of(history.l, history.m, history.xl)) {
            String stream = history.stream(shape);
            int start = position.apply(shape);
            String where = start < 0 ? "at " + start : "%,d behind".formatted(shape.count() - start);
            Comparison comparison = lab.compare(
                            "First chunk of " + shape.name() + ", " + where,
                            Unit.MILLIS,
                            () -> ours.firstChunk(stream, shape, start))
                    .peer(WorldPostgres.NAME, 200, () -> stage.world().firstChunk(stream, shape, start))
                    .peer(PagedSql.NAME, 10, () -> stage.paged().firstChunk(stream, shape, start))
                    .peer(Redis.NAME, NO_TARGET, () -> stage.redis().firstChunk(stream, shape, start));
            if (shape.equals(history.xl)) {
                Shape m = history.m;
                comparison.against("M", 1 / 1.5, () -> ours.firstChunk(history.stream(m), m, position.apply(m)));
            }
            comparison.run();
        }
    }

    public void cursors() throws Exception {
        History history = lab.history();
        history.loadCompacted(history.l, history.m);
        try (Ours ours = history.stage.node()) {
            for (Shape shape : List.of(history.l, history.m)) {
                String stream = history.stream(shape);
                lab.compare("Flux replay of " + shape.name(), Unit.speed(shape), () -> ours.replayFlux(stream, shape))
                        .against("forward cursor", 0.7, () -> ours.replay(stream, shape))
                        .run();
                lab.compare(
                                "Backwards replay of " + shape.name(),
                                Unit.speed(shape),
                                () -> ours.replayBackwards(stream, shape))
                        .against("forward cursor", 0.7, () -> ours.replay(stream, shape))
                        .run();
            }
        }
    }
}

package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.PagedSql;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;

/** Resuming and replaying long streams through the Java API. */
public record Reads(Lab lab) {

    private static final int BEHIND = 1_900;

    public void replay() throws Exception {
        History history = lab.history();
        try (Ours ours = history.stage.node()) {
            // Node 20 drains a long queue in quadratic time, which is no fault of world-postgres.
            replay(history, ours, history.m).run(6);
            replay(history, ours, history.l)
                    .peer(WorldPostgres.NAME, () -> history.stage.world().replay(history.stream(history.l), history.l))
                    .run(6);
        }
    }

    private Comparison replay(History history, Ours ours, Shape shape) {
        String stream = history.stream(shape);
        return lab.compare("Replay of " + shape.name(), Unit.speed(shape), () -> ours.replay(stream, shape))
                .peer(PagedSql.NAME, () -> history.stage.paged().replay(stream, shape))
                .peer(Redis.NAME, () -> history.stage.redis().replay(stream, shape))
                .headline();
    }

    public void resume() throws Exception {
        History history = lab.history();
        Stage stage = history.stage;
        Shape shape = history.l;
        String stream = history.stream(shape);
        int behind = Math.min(BEHIND, shape.count());
        int start = shape.count() - behind;
        try (Ours ours = stage.node()) {
            String work = "Resuming %,d from the end of %s".formatted(behind, shape.name());
            lab.compare(work, Unit.MILLIS, () -> ours.firstChunk(stream, shape, start))
                    .peer(PagedSql.NAME, () -> stage.paged().firstChunk(stream, shape, start))
                    .peer(Redis.NAME, () -> stage.redis().firstChunk(stream, shape, start))
                    .peer(WorldPostgres.NAME, () -> stage.world().firstChunk(stream, shape, start))
                    .headline()
                    .run(4);
        }
    }
}

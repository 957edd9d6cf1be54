package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;

/**
 * Durable appends of 100 B, of which slower sides write fewer in a sample. Compaction is off: a sample ends before it would
 * begin, so it would run in the peers' turns.
 */
public record Writes(Lab lab) {

    private static final Shape FEW = new Shape(640, 100);
    private static final Shape MANY = new Shape(6_400, 100);

    /** The many writers come first, since they warm every side up soonest. */
    public void appends() throws Exception {
        Stage stage = lab.stage();
        Ours ours = stage.node(Ours.NO_COMPACTION);
        awaited(stage, ours, "64 writers on 64 streams", Writing.MANY_STREAMS, MANY)
                .headline()
                .run(8);
        awaited(stage, ours, "1 writer", Writing.ONE_BY_ONE, FEW).run(6);
    }

    private Comparison awaited(Stage stage, Ours ours, String who, Writing writing, Shape shape) {
        return lab.compare("Awaited appends, " + who, Unit.CHUNKS, () -> ours.write(shape, writing))
                .peer(Redis.NAME, () -> stage.redis().write(shape, writing))
                .peer(WorldPostgres.NAME, () -> stage.world().write(FEW, writing));
    }
}

package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;
import java.util.List;
import java.util.function.ObjIntConsumer;
import reactor.core.Disposable;

/** From the call of an append until a follower has the chunk. */
public record Live(Lab lab) {

    private static final int PER_SECOND = 100;

    /** For a warm-up, which needs many chunks and no pauses. */
    private static final int FLAT_OUT = 1_000_000;

    public void latency() throws Exception {
        Stage stage = lab.stage();
        Ours writer = stage.node();
        latency("same node", stage, writer, writer, 2);
        latency("other node", stage, writer, stage.node(), 1);
    }

    private void latency(String where, Stage stage, Ours writer, Ours reader, double target) throws Exception {
        boolean across = !reader.equals(writer);
        int count = Math.max(30, lab.options.scaled(PER_SECOND));
        int warmUp = lab.options.scaled(5_000);
        median(writer, reader, warmUp, 2_000);
        if (lab.options.peers()) {
            stage.world().live(new Shape(warmUp / 2, 100), FLAT_OUT, across);
        }
        lab.compare(
                        MANUAL,
                        "From append to follower, p50, " + where,
                        Unit.MILLIS,
                        () -> median(writer, reader, count, PER_SECOND))
                .peer(WorldPostgres.NAME, target, () -> stage.world().live(new Shape(count, 100), PER_SECOND, across))
                .run();
    }

    private static double median(Ours writer, Ours reader, int count, double perSecond) throws Exception {
        String stream = Writing.newStream();
        writer.create(stream);
        Arrivals arrivals = new Arrivals(1, 100, 0, count);
        Disposable follower = reader.follow(List.of(stream), arrivals);
        ObjIntConsumer<byte[]> send = (chunk, number) -> writer.writer.append(stream, chunk);
        arrivals.prime(send).run(perSecond, send);
        follower.dispose();
        return arrivals.millis(50);
    }
}

package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.Chunk;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Unit;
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
        latency("same node", stage, writer, writer);
        latency("other node", stage, writer, stage.node());
    }

    private void latency(String where, Stage stage, Ours writer, Ours reader) throws Exception {
        boolean across = !reader.equals(writer);
        int count = PER_SECOND / 2;
        int warmUp = lab.options.scaled(3_000);
        median(writer, reader, warmUp, 2_000);
        if (lab.options.peers()) {
            stage.world().live(new Shape(warmUp / 2, 100), FLAT_OUT, across);
        }
        lab.compare("From append to follower, " + where, Unit.MILLIS, () -> median(writer, reader, count, PER_SECOND))
                .peer(WorldPostgres.NAME, () -> stage.world().live(new Shape(count, 100), PER_SECOND, across))
                .run(6);
    }

    private static double median(Ours writer, Ours reader, int count, double perSecond) throws Exception {
        String stream = Writing.newStream();
        writer.create(stream);
        Arrivals arrivals = new Arrivals(1, 100, 0, count);
        Disposable follower =
                reader.reader.followFlux(stream, 0).map(Chunk::bytes).subscribe(arrivals.follower(0), arrivals::fail);
        ObjIntConsumer<byte[]> send = (chunk, number) -> writer.writer.append(stream, chunk);
        arrivals.prime(send).run(perSecond, send);
        follower.dispose();
        return arrivals.millis(50);
    }
}

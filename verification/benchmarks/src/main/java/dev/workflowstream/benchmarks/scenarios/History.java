package dev.workflowstream.benchmarks.scenarios;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Two ended and compacted JSON streams in every contender. Scenarios share them, because they take long to write. */
final class History {

    final Stage stage;
    final Shape l;
    final Shape m;
    private final boolean peers;
    private final String run = Writing.newRun();

    History(Stage stage, Options options) {
        this.stage = stage;
        peers = options.peers();
        l = options.scaled(Shape.L);
        m = options.scaled(Shape.M);
    }

    String stream(Shape shape) {
        return run + "/" + shape.size();
    }

    void load() throws Exception {
        Timing.progress("Writing and compacting the streams to read");
        CompletableFuture<Void> others = Timing.start(() -> List.of(l, m).forEach(this::loadPeers));
        try (Ours loader = stage.node(Ours.NO_COMPACTION, Ours.NO_FLUSH)) {
            for (Shape shape : List.of(l, m)) {
                loader.writer.create(stream(shape), StreamOptions.json());
                for (int i = 0; i < shape.count(); i++) {
                    loader.writer.append(stream(shape), shape.chunk(i));
                }
                loader.writer.complete(stream(shape));
            }
        }
        stage.compact();
        Timing.await(others);
        stage.settle();
    }

    private void loadPeers(Shape shape) {
        if (peers) {
            stage.paged().load(stream(shape), shape);
            for (int i = 0; i < shape.count(); i += 1000) {
                stage.redis().append(stream(shape), shape.chunks(i, Math.min(shape.count(), i + 1000)));
            }
        }
    }
}

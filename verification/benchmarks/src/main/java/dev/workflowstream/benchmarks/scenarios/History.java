package dev.workflowstream.benchmarks.scenarios;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Options;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The ended JSON streams that the reading scenarios share, because they take long to write. */
final class History {

    final Stage stage;
    final Shape l;
    final Shape m;
    final Shape k;
    final Shape xl;

    private final Options options;
    private final Map<Shape, String> streams = new HashMap<>();
    private boolean loose;

    History(Stage stage, Options options) {
        this.stage = stage;
        this.options = options;
        l = options.scaled(Shape.L);
        m = options.scaled(Shape.M);
        k = options.scaled(Shape.K);
        xl = options.scaled(Shape.XL);
    }

    String stream(Shape shape) {
        return requireNonNull(streams.get(shape));
    }

    /** Writes the shapes that are missing, to every contender. */
    void load(Shape... shapes) throws Exception {
        for (Shape shape : shapes) {
            if (streams.containsKey(shape)) {
                continue;
            }
            Timing.progress("Writing " + shape.name());
            String stream = Writing.newStream();
            CompletableFuture<Void> peers = Timing.start(() -> loadPeers(stream, shape));
            // Not waiting for the disk changes nothing that is stored.
            try (Ours loader = stage.node(
                    Ours.NO_COMPACTION, "spring.datasource.hikari.connection-init-sql=set synchronous_commit = off")) {
                loader.writer.create(stream, StreamOptions.json());
                int batch = shape.equals(xl) ? 50 : 1;
                for (int i = 0; i < shape.count(); i += batch) {
                    loader.append(stream, shape.chunks(i, Math.min(shape.count(), i + batch)));
                }
                loader.writer.complete(stream);
            }
            Timing.await(peers);
            streams.put(shape, stream);
            loose = true;
        }
    }

    /** Also has them compacted. */
    void loadCompacted(Shape... shapes) throws Exception {
        load(shapes);
        if (loose) {
            Timing.progress("Compacting");
            stage.compact();
            stage.settle();
            loose = false;
        }
    }

    private void loadPeers(String stream, Shape shape) {
        if (options.peers()) {
            stage.paged().load(stream, shape);
            for (int i = 0; i < shape.count(); i += 1000) {
                stage.redis().append(stream, shape.chunks(i, Math.min(shape.count(), i + 1000)));
            }
        }
    }
}

package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.harness.Arrivals;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** One workflow-stream node in this process. */
public final class Ours implements Store, AutoCloseable {

    public static final String NO_COMPACTION = "workflow.stream.compaction.enabled=false";

    private final ConfigurableApplicationContext context;
    public final StreamReader reader;
    public final StreamWriter writer;

    public Ours(String url, String... properties) {
        context = App.start(url, List.of(properties));
        reader = context.getBean(StreamReader.class);
        writer = context.getBean(StreamWriter.class);
    }

    /** Binds the meters to a registry, as Boot does in an app that has one. */
    public MeterRegistry meter() {
        MeterRegistry registry = new SimpleMeterRegistry();
        context.getBeanProvider(MeterBinder.class).forEach(binder -> binder.bindTo(registry));
        return registry;
    }

    @Override
    public void create(String stream) {
        writer.create(stream, StreamOptions.binary());
    }

    @Override
    public void append(String stream, List<byte[]> chunks) {
        if (chunks.size() == 1) {
            writer.append(stream, chunks.get(0));
        } else {
            writer.appendAll(stream, chunks);
        }
    }

    /** Appends without waiting, then waits for the last chunk, which fails if any did. Returns chunks per second. */
    public double pipeline(String stream, int count, IntFunction<byte[]> chunks) {
        return Timing.rate(count, Timing.millis(() -> {
            CompletableFuture<Long> last = writer.appendAsync(stream, chunks.apply(0));
            for (int i = 1; i < count; i++) {
                last = writer.appendAsync(stream, chunks.apply(i));
            }
            Timing.await(last);
        }));
    }

    @Override
    public void read(String stream, Shape shape, int start, Predicate<byte[]> sink) {
        try (ChunkCursor cursor = reader.read(stream, start)) {
            for (Chunk chunk : cursor) {
                if (!sink.test(chunk.bytes())) {
                    return;
                }
            }
        }
    }

    /** Gives each stream one follower, until the result is disposed. */
    public Disposable follow(List<String> streams, Arrivals arrivals) {
        Disposable.Composite followers = Disposables.composite();
        for (int i = 0; i < streams.size(); i++) {
            followers.add(reader.followFlux(streams.get(i), 0)
                    .map(Chunk::bytes)
                    .subscribe(arrivals.follower(i), arrivals::fail));
        }
        return followers;
    }

    /** Appends to numbered streams without waiting. */
    public ObjIntConsumer<byte[]> sender(List<String> streams, Arrivals arrivals) {
        return (chunk, stream) -> arrivals.watch(writer.appendAsync(streams.get(stream), chunk));
    }

    @Override
    public void close() {
        context.close();
    }
}

package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.springframework.context.ConfigurableApplicationContext;

/** One workflow-stream node in this process. */
public final class Ours implements Store, AutoCloseable {

    public static final String NO_COMPACTION = "workflow.stream.compaction.enabled=false";

    /** For writes that are not timed. It changes nothing that is stored. */
    public static final String NO_FLUSH = "spring.datasource.hikari.connection-init-sql=set synchronous_commit = off";

    private final ConfigurableApplicationContext context;
    public final StreamReader reader;
    public final StreamWriter writer;

    public Ours(String url, String... properties) {
        context = App.start(url, List.of(properties));
        reader = context.getBean(StreamReader.class);
        writer = context.getBean(StreamWriter.class);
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

    /** Appends without waiting, then waits for the last chunk, which fails if any did. */
    public void pipeline(String stream, Shape shape) throws Exception {
        CompletableFuture<Long> last = writer.appendAsync(stream, shape.chunk(0));
        for (int i = 1; i < shape.count(); i++) {
            last = writer.appendAsync(stream, shape.chunk(i));
        }
        Timing.await(last);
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

    @Override
    public void close() {
        context.close();
    }
}

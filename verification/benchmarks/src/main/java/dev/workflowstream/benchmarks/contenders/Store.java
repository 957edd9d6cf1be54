package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.List;

/** A contender that is also written from this process. */
public interface Store extends Source {

    /** Whatever must happen before a stream's first append. It is not timed. */
    void create(String stream);

    /** Returns once the chunks are durable. */
    void append(String stream, List<byte[]> chunks);

    /** Writes to new streams and returns chunks per second. */
    default double write(Shape shape, Writing writing) {
        return write(Writing.newRun(), shape, writing);
    }

    default double write(String run, Shape shape, Writing writing) {
        List<String> streams = Writing.names(run, writing.writers());
        streams.forEach(this::create);
        List<byte[]> chunks = shape.chunks(0, shape.count());
        int share = shape.count() / writing.writers();
        double millis = Timing.together(writing.writers(), writer -> {
            String stream = streams.get(writer);
            int end = (writer + 1) * share;
            for (int i = writer * share; i < end; i += writing.batch()) {
                append(stream, chunks.subList(i, Math.min(end, i + writing.batch())));
            }
        });
        Writing.verify(this, streams, shape);
        return Timing.rate(shape.count(), millis);
    }
}

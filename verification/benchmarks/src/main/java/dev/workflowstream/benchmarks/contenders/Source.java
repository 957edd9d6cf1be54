package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import dev.workflowstream.benchmarks.harness.Timing;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A contender that is read from this process. */
public interface Source {

    /** Hands over chunks from {@code start} until the sink returns false. */
    void read(String stream, Shape shape, int start, Predicate<byte[]> sink);

    default void readAll(String stream, Shape shape, Consumer<byte[]> sink) {
        read(stream, shape, 0, chunk -> {
            sink.accept(chunk);
            return true;
        });
    }

    /** Chunks per second. */
    default double replay(String stream, Shape shape) {
        return Check.all(shape).rate(check -> readAll(stream, shape, check));
    }

    /** Milliseconds to open a stream, take one chunk and close it. */
    default double firstChunk(String stream, Shape shape, int start) {
        Check check = Check.part(shape, start, 1);
        double millis = Timing.millis(() -> read(stream, shape, start, chunk -> {
            check.accept(chunk);
            return false;
        }));
        check.verify();
        return millis;
    }
}

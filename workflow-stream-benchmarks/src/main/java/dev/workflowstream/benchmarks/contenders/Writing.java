package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * How a shape is written: each writer takes an equal share, in order, and awaits every call.
 *
 * @param streams 1, or as many as there are writers
 * @param batch chunks in each call
 */
public record Writing(int writers, int streams, int batch) {

    public static final Writing ONE_BY_ONE = new Writing(1, 1, 1);
    public static final Writing MANY_STREAMS = new Writing(64, 64, 1);
    public static final Writing ONE_STREAM = new Writing(64, 1, 1);

    private static final AtomicInteger RUNS = new AtomicInteger();

    /** As long as the run ids of world-postgres, since it stores them in every row. */
    public static String newRun() {
        return "wrun_%026d".formatted(RUNS.incrementAndGet());
    }

    public static List<String> names(String run, int streams) {
        return IntStream.range(0, streams).mapToObj(i -> run + "/" + i).toList();
    }

    public static String newStream() {
        return newRun() + "/0";
    }

    public static String runOf(String stream) {
        return stream.substring(0, stream.indexOf('/'));
    }

    /** Reads back what was written this way. Writers that share a stream interleave as they like. */
    void verify(Source source, List<String> names, Shape shape) {
        List<byte[]> stored = new ArrayList<>();
        names.forEach(name -> source.readAll(name, shape, stored::add));
        if (writers > streams) {
            stored.sort(Comparator.comparingInt(Shape::indexOf));
        }
        Check check = Check.all(shape);
        stored.forEach(check);
        check.verify();
    }
}

package dev.workflowstream.benchmarks.contenders;

import dev.workflowstream.benchmarks.harness.Check;
import dev.workflowstream.benchmarks.harness.Shape;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * How a shape is written: each writer puts an equal share into a stream of its own, in order, and awaits every call.
 *
 * @param batch chunks in each call
 */
public record Writing(int writers, int batch) {

    public static final Writing ONE_BY_ONE = new Writing(1, 1);
    public static final Writing MANY_STREAMS = new Writing(64, 1);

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

    /** Reads back what was written. */
    static void verify(Source source, List<String> names, Shape shape) {
        Check check = Check.all(shape);
        names.forEach(name -> source.readAll(name, shape, check));
        check.verify();
    }
}

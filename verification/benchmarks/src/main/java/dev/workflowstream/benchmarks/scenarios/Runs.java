package dev.workflowstream.benchmarks.scenarios;

import static dev.workflowstream.benchmarks.harness.Shown.IF_MISSED;
import static dev.workflowstream.benchmarks.harness.Shown.MANUAL;

import dev.workflowstream.Batch;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.RunCursor;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Server;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.harness.Shown;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** Following a whole run beside following its streams one by one. */
public record Runs(Lab lab) {

    private static final double AT_MOST_HALF_AS_LONG_AGAIN = 1 / 1.5;

    /** One by one, every stream costs the same, so no more than these are read. */
    private static final int SAMPLED_STREAMS = 500;

    private record Run(String name, int streams, int chunks) {

        String stream(int number) {
            return name + "/" + number;
        }

        long events() {
            return streams * (chunks + 1L);
        }
    }

    /** One interface. Each method reads so many events, where an end counts as one. */
    private interface Way {
        void run(String run, long events) throws Exception;

        void stream(String stream, long events) throws Exception;
    }

    public void run() throws Exception {
        Stage stage = lab.stage();
        Ours node = stage.node();
        Run few = load(node.writer, new Run("few", 3, 20_000));
        Run many = load(node.writer, new Run("many", 10_000, 10));
        stage.settle();
        try (Server server = new Server(stage, "512m", Server.MVC)) {
            measure(IF_MISSED, "cursor", cursor(node.reader), few, many);
            measure(IF_MISSED, "Flux", flux(node.reader), few, many);
            measure(MANUAL, "SSE", sse(server.port), few, many);
        }
    }

    private static Run load(StreamWriter writer, Run run) {
        Random random = new Random(1);
        Batch batch = Batch.text(IntStream.range(0, run.chunks)
                        .mapToObj(i -> ("word " + random.nextInt(1_000_000) + " ")
                                .repeat(10)
                                .substring(0, 70))
                        .toList())
                .thenComplete();
        IntStream.range(0, run.streams)
                .mapToObj(i -> writer.writeAsync(run.stream(i), batch))
                .toList()
                .forEach(CompletableFuture::join);
        return run;
    }

    private void measure(Shown shown, String name, Way way, Run few, Run many) throws Exception {
        for (Run run : List.of(many, few)) {
            int sampled = Math.min(run.streams, SAMPLED_STREAMS);
            compare(
                    shown,
                    "A run of %,d streams of %,d chunks, %s".formatted(run.streams, run.chunks, name),
                    () -> Timing.millis(() -> way.run(run.name, run.events())),
                    "one by one",
                    () -> Timing.millis(() -> {
                                for (int i = 0; i < sampled; i++) {
                                    way.stream(run.stream(i), run.chunks + 1L);
                                }
                            })
                            * run.streams
                            / sampled,
                    Duration.ofMillis(run.equals(many) ? 3000 : 2000));
        }
        compare(
                IF_MISSED,
                "First event of a run of 10,000 streams, " + name,
                () -> Timing.millis(() -> way.run(many.name, 1)),
                "of 3 streams",
                () -> Timing.millis(() -> way.run(few.name, 1)),
                Duration.ofMillis(700));
    }

    private void compare(
            Shown shown, String work, Callable<Double> ours, String name, Callable<Double> other, Duration time)
            throws Exception {
        List<Double> medians = Timing.inTurns(time, List.of(ours, other));
        lab.compare(shown, work, Unit.MILLIS, () -> medians.get(0))
                .against(name, AT_MOST_HALF_AS_LONG_AGAIN, () -> medians.get(1))
                .runOnce();
    }

    private static Way cursor(StreamReader reader) {
        return new Way() {
            @Override
            public void run(String run, long events) {
                try (RunCursor cursor = reader.followRun(run)) {
                    take(cursor.iterator(), events);
                }
            }

            @Override
            public void stream(String stream, long events) {
                try (ChunkCursor cursor = reader.follow(stream, 0)) {
                    take(cursor.iterator(), events - 1);
                    Assert.state(!cursor.iterator().hasNext(), "Too many chunks");
                }
            }
        };
    }

    private static void take(Iterator<?> items, long count) {
        for (long i = 0; i < count; i++) {
            items.next();
        }
    }

    private static Way flux(StreamReader reader) {
        return new Way() {
            @Override
            public void run(String run, long events) {
                reader.followRunFlux(run).take(events).blockLast(Timing.PATIENCE);
            }

            @Override
            public void stream(String stream, long events) {
                reader.followFlux(stream, 0).take(events).blockLast(Timing.PATIENCE);
            }
        };
    }

    private static Way sse(int port) {
        return new Way() {
            @Override
            public void run(String run, long events) throws IOException {
                frames(port, "/runs/" + run, events + 1);
            }

            @Override
            public void stream(String stream, long events) throws IOException {
                frames(port, "/streams/" + stream, events + 1);
            }
        };
    }

    /** Only counts blank lines, so that the client is not what is measured. */
    private static void frames(int port, String path, long count) throws IOException {
        byte[] buffer = new byte[64 * 1024];
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            byte before = 0;
            for (long seen = 0; seen < count; ) {
                int length = in.read(buffer);
                Assert.state(length > 0, "The response ended early");
                for (int i = 0; i < length; before = buffer[i++]) {
                    if (buffer[i] == '\n' && before == '\n') {
                        seen++;
                    }
                }
            }
        }
    }
}

package dev.workflowstream.benchmarks.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.benchmarks.contenders.App;
import dev.workflowstream.benchmarks.contenders.Ours;
import dev.workflowstream.benchmarks.contenders.Stage;
import dev.workflowstream.benchmarks.contenders.Writing;
import dev.workflowstream.benchmarks.harness.Comparison;
import dev.workflowstream.benchmarks.harness.Timing;
import dev.workflowstream.benchmarks.harness.Unit;
import dev.workflowstream.events.StreamEndedListener;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;

/** Plain I/O, a producer's async appends and event groups, each beside the nearest other way to do it. */
public record Glue(Lab lab) {

    private static final int READ = 64 * 1024;

    public void run() throws Exception {
        Ours node = lab.stage().node(Ours.NO_COMPACTION);
        plainIo(node, lab.options.scaled(100_000), 3);
        plainIo(node, 3, 100);
        asyncAppends(node, lab.options.scaled(100_000), 3);
        asyncAppends(node, 3, 100);
        node.close();
        events(One.class);
        events(One.class, Two.class, Three.class);
    }

    private void plainIo(Ours node, int count, int rounds) throws Exception {
        Random random = new Random(count);
        List<String> lines = IntStream.range(0, count)
                .mapToObj(i -> "[INFO] step %09d of the build has written target/classes/%019d.class\n"
                        .formatted(i, random.nextLong(Long.MAX_VALUE)))
                .toList();
        byte[] data = String.join("", lines).getBytes(UTF_8);
        List<byte[]> reads = IntStream.iterate(0, at -> at < data.length, at -> at + READ)
                .mapToObj(at -> Arrays.copyOfRange(data, at, Math.min(data.length, at + READ)))
                .toList();
        CRC32 expected = new CRC32();
        expected.update(data);
        String size = " of %,d lines (%,d bytes)".formatted(count, data.length);

        Function<String, CompletionStage<StreamInfo>> asBytes =
                stream -> node.writer.pipe(stream, new ByteArrayInputStream(data));
        Function<String, CompletionStage<StreamInfo>> asLines =
                stream -> node.writer.pipeLines(stream, new ByteArrayInputStream(data));
        compare(
                "`pipe`" + size,
                () -> pipe(asBytes, data),
                "`pipeBytes`",
                () -> pipe(stream -> node.writer.pipeBytes(stream, Flux.fromIterable(reads)), data),
                rounds);
        compare(
                "`pipeLines`" + size,
                () -> pipe(asLines, data),
                "`pipeText`",
                () -> pipe(stream -> node.writer.pipeText(stream, Flux.fromIterable(lines)), data),
                rounds);
        compareReads("`inputStream`" + size + ", stored as bytes", node, pipe(asBytes, data), expected, rounds);
        compareReads("`inputStream`" + size + ", stored as lines", node, pipe(asLines, data), expected, rounds);
    }

    private static String pipe(Function<String, CompletionStage<StreamInfo>> pipe, byte[] data) throws Exception {
        StreamInfo end = Timing.await(pipe.apply(Writing.newStream()).toCompletableFuture());
        Assert.state(end.state() == StreamState.COMPLETED && end.size() == data.length, "The pipe ended as " + end);
        return end.name();
    }

    private void compareReads(String work, Ours node, String stream, CRC32 expected, int rounds) throws Exception {
        byte[] buffer = new byte[8192];
        Timing.Work input = () -> {
            CRC32 crc = new CRC32();
            try (InputStream in = node.reader.inputStream(stream)) {
                for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                    crc.update(buffer, 0, length);
                }
            }
            Assert.state(crc.getValue() == expected.getValue(), "Read wrong bytes");
        };
        Timing.Work cursor = () -> {
            CRC32 crc = new CRC32();
            for (Chunk chunk : node.reader.follow(stream, 0)) {
                crc.update(chunk.bytes());
            }
            Assert.state(crc.getValue() == expected.getValue(), "Read wrong bytes");
        };
        compare(work, input, "a cursor", cursor, 3 * rounds);
    }

    private void asyncAppends(Ours node, int count, int rounds) throws Exception {
        byte[] token = "a token of 20 bytes.".getBytes(UTF_8);
        Timing.Work byProducer = () -> {
            try (StreamProducer producer = node.writer.produce(Writing.newStream(), StreamOptions.binary())) {
                for (int i = 0; i < count; i++) {
                    var unused = producer.appendAsync(token);
                }
                Assert.state(producer.complete().nextIndex() == count, "Chunks are missing");
            }
        };
        Timing.Work byWriter = () -> {
            String stream = Writing.newStream();
            node.pipeline(stream, count, i -> token);
            Assert.state(node.writer.complete(stream).nextIndex() == count, "Chunks are missing");
        };
        compare(
                "A stream of %,d async appends by a producer".formatted(count),
                byProducer,
                "the writer's",
                byWriter,
                rounds);
    }

    /** In turns, and the median of the later half: the harness's own warm-up would take minutes for so many rows. */
    private void compare(String work, Timing.Work ours, String name, Timing.Work other, int rounds) throws Exception {
        List<Double> first = new ArrayList<>();
        List<Double> second = new ArrayList<>();
        for (int round = 0; round < 2 * rounds; round++) {
            first.add(Timing.millis(ours));
            second.add(Timing.millis(other));
        }
        lab.compare(work, Unit.MILLIS, () -> Timing.median(first.subList(rounds, 2 * rounds)))
                .against(name, Comparison.NO_TARGET, () -> Timing.median(second.subList(rounds, 2 * rounds)))
                .runOnce();
    }

    private void events(Class<?>... listeners) throws Exception {
        Stage stage = lab.stage();
        ConfigurableApplicationContext app = stage.own(App.start(stage.url, List.of(), listeners));
        String groups = listeners.length == 1 ? "1 group" : listeners.length + " groups";
        int many = lab.options.scaled(10_000);
        deliver(app, many / 4);
        List<Double> few = new ArrayList<>();
        for (int round = 0; round < 30; round++) {
            few.add(deliver(app, 3));
        }
        Unit unit = Unit.higher("events/s");
        lab.report.figure("Ending 3 streams, until " + groups + " had the events", Unit.MILLIS, Timing.median(few));
        lab.report.figure(
                "Ending %,d streams, with their events for %s".formatted(many, groups),
                unit,
                Timing.rate((long) many * listeners.length, deliver(app, many)));
    }

    /** Returns the milliseconds from the first end until each group has had every event. */
    private static double deliver(ConfigurableApplicationContext app, int count) throws Exception {
        StreamWriter writer = app.getBean(StreamWriter.class);
        String run = Writing.newStream().replace('/', '-');
        Timing.await(writeAll(writer, run, count, Batch.text("a")));
        return Timing.millis(() -> {
            Timing.await(writeAll(writer, run, count, Batch.text().thenComplete()));
            for (Counter counter : app.getBeansOfType(Counter.class).values()) {
                Assert.state(
                        counter.arrived.tryAcquire(count, Timing.PATIENCE.toSeconds(), TimeUnit.SECONDS),
                        "Events are missing");
            }
        });
    }

    private static CompletableFuture<Void> writeAll(StreamWriter writer, String run, int count, Batch batch) {
        return CompletableFuture.allOf(IntStream.range(0, count)
                .mapToObj(i -> writer.writeAsync(run + "/" + i, batch))
                .toArray(CompletableFuture[]::new));
    }

    static class Counter {

        private final Set<Long> seen = ConcurrentHashMap.newKeySet();
        private final Semaphore arrived = new Semaphore(0);

        @StreamEndedListener
        void ended(StreamEndedEvent event) {
            if (seen.add(event.streamId())) {
                arrived.release();
            }
        }
    }

    static class One extends Counter {}

    static class Two extends Counter {}

    static class Three extends Counter {}
}

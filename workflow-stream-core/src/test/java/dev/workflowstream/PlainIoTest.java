package dev.workflowstream;

import static dev.workflowstream.Cluster.bytes;
import static dev.workflowstream.Cluster.numbers;
import static dev.workflowstream.Cluster.texts;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.Waiters;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.SequenceInputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.unit.DataSize;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PlainIoTest {

    static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
    static final SourceOptions OPEN_STDIN = SourceOptions.utf8().leavingStdinOpen();
    static final String AFTER_THE_EXIT = "while kill -0 $$ 2>/dev/null; do :; done";

    final Cluster cluster = new Cluster();
    final Node node = cluster.node(settings -> settings.setMaxChunkSize(DataSize.ofBytes(20_000)));
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();
    String name;

    @BeforeEach
    void nameTheStream(TestInfo test) {
        name = test.getTestMethod().orElseThrow().getName();
    }

    @AfterAll
    void close() {
        cluster.close();
    }

    @Test
    void bytesComeBackAsTheyWentInAndTheSourceIsClosed() throws IOException {
        byte[] data = new byte[3_000_001];
        new Random(1).nextBytes(data);
        AtomicBoolean closed = new AtomicBoolean();

        writer.pipe(name, new ByteArrayInputStream(data) {
            @Override
            public void close() {
                closed.set(true);
            }
        });

        try (InputStream in = reader.inputStream(name)) {
            assertThat(in.read()).isEqualTo(Byte.toUnsignedInt(data[0]));
            assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOfRange(data, 1, data.length));
            assertThat(in.read()).isEqualTo(-1);
        }
        assertThat(closed).isTrue();
    }

    @Test
    void linesKeepTheirEndings() {
        byte[] input = bytes("日本語 😀\r\n\n50%\r" + "語".repeat(7000) + "\nlast");

        assertThat(end(writer.pipeLines(name, new ByteArrayInputStream(input))).state())
                .isEqualTo(StreamState.COMPLETED);

        assertThat(texts(reader.read(name, 0)))
                .containsExactly("日本語 😀\r\n", "\n", "50%\r", "語".repeat(6666), "語".repeat(334) + "\n", "last");
    }

    @Test
    void aByteOrderMarkIsNoPartOfTheFirstLine() {
        end(writer.pipeLines(name, new ByteArrayInputStream(bytes("\uFEFFone\n"))));

        assertThat(texts(reader.read(name, 0))).containsExactly("one\n");
    }

    @Test
    void bytesThatAreNotUtf8FailTheStreamAtTheirLine() {
        StreamInfo end = end(writer.pipeLines(name, windows1252("Lund\nMalmö\n")));

        assertThat(end.state()).isEqualTo(StreamState.FAILED);
        assertThat(end.reason()).contains("Line 2 is not valid UTF-8", "SourceOptions");
        assertThat(texts(reader.read(name, 0))).containsExactly("Lund\n", "Malm");
    }

    @Test
    void aJsonValueThatIsNotUtf8IsNotStored() {
        StreamInfo end = end(writer.produce(name, StreamOptions.json()).pipe(windows1252("\"Lund\"\n\"Malmö\"\n")));

        assertThat(end.reason()).contains("Line 2 is not valid UTF-8");
        assertThat(texts(reader.read(name, 0))).containsExactly("\"Lund\"");
    }

    @Test
    void theCallerCanNameTheCharset() {
        SourceOptions options = SourceOptions.of(WINDOWS_1252);

        end(writer.pipeLines(name, windows1252("Malmö €\n"), options));
        end(writer.produce(name + "/json", StreamOptions.json()).pipe(windows1252("\"Malmö €\"\n"), options));

        assertThat(texts(reader.read(name, 0))).containsExactly("Malmö €\n");
        assertThat(texts(reader.read(name + "/json", 0))).containsExactly("\"Malmö €\"");
    }

    @Test
    void theCallerCanHaveMalformedBytesReplaced() {
        SourceOptions options = SourceOptions.utf8().replacingMalformedBytes();

        StreamInfo end = end(writer.pipeLines(name, windows1252("Malmö\nLund\n"), options));

        assertThat(end.state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.read(name, 0))).containsExactly("Malm\uFFFD\n", "Lund\n");
    }

    @Test
    void aProgressLineIsSeenBeforeTheNextOneComes() throws IOException {
        var out = new PipedOutputStream();
        CompletionStage<StreamInfo> piped = writer.pipeLines(name, new PipedInputStream(out));

        out.write(bytes("10%\r"));
        out.flush();
        await().until(() -> texts(reader.read(name, 0)).equals(List.of("10%\r")));
        out.write(bytes("\ndone\n"));
        out.close();

        end(piped);
        assertThat(texts(reader.read(name, 0))).containsExactly("10%\r", "\n", "done\n");
    }

    @Test
    void aLineIsSeenAtOnceEvenThroughADecompressorAndCancelEndsTheRead() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket near = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket far = server.accept()) {
            var out = new GZIPOutputStream(far.getOutputStream(), true);
            CompletionStage<StreamInfo> piped = writer.pipeLines(name, new GZIPInputStream(near.getInputStream()));
            Iterator<Chunk> live = reader.follow(name, 0).iterator();

            for (String line : List.of("one\n", "two\n")) {
                out.write(bytes(line));
                out.flush();
                assertThat(live.next().text()).isEqualTo(line);
            }
            writer.cancel(name);

            assertThat(end(piped).state()).isEqualTo(StreamState.CANCELLED);
            assertThat(far.getInputStream().read()).as("the source is closed").isEqualTo(-1);
        }
    }

    @Test
    void cancelInterruptsAReadThatClosingDoesNotEnd() throws InterruptedException {
        CountDownLatch reading = new CountDownLatch(1);
        CountDownLatch interrupted = new CountDownLatch(1);
        writer.pipe(name, input(() -> {
            reading.countDown();
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                interrupted.countDown();
            }
            return -1;
        }));
        reading.await();

        writer.cancel(name);

        interrupted.await();
        assertThat(reader.info(name).orElseThrow().state()).isEqualTo(StreamState.CANCELLED);
    }

    @Test
    void aTextStreamGetsWholeCharactersWithoutWaitingForALine() throws IOException {
        var out = new PipedOutputStream();
        writer.produce(name, StreamOptions.text()).pipe(new PipedInputStream(out));
        Iterator<Chunk> live = reader.follow(name, 0).iterator();
        byte[] text = bytes("wait…");

        out.write(text, 0, 5);
        out.flush();
        assertThat(live.next().text()).isEqualTo("wait");
        out.write(text, 5, 2);
        out.close();

        assertThat(live.next().text()).isEqualTo("…");
        assertThat(live.hasNext()).isFalse();
    }

    @Test
    void aJsonStreamHasAValueOnEachLine() throws IOException {
        writer.produce(name, StreamOptions.json()).pipe(new ByteArrayInputStream(bytes("1\n\n{\"a\":2}\r\n3")));

        assertThat(reader.inputStream(name)).hasBinaryContent(bytes("1\n{\"a\":2}\n3\n"));
        assertThat(texts(reader.read(name, 0))).containsExactly("1", "{\"a\":2}", "3");
        assertThat(reader.inputStream(StreamPosition.start(name, -1))).hasBinaryContent(bytes("3\n"));
    }

    @Test
    void jsonValuesAreSeparatedForAReaderThatCameBeforeTheStream() {
        InputStream early = reader.inputStream(name);

        writer.write(name, Batch.json(List.of(1, 2)).thenComplete());

        assertThat(early).hasBinaryContent(bytes("1\n2\n"));
    }

    @Test
    void aLineThatIsNotJsonIsKeptAsAString() {
        InputStream input = new ByteArrayInputStream(bytes("1\n{\"loss\": NaN}\r\nnpm notice\n2 3\n10%\r4\n"));

        StreamInfo end = end(writer.produce(name, StreamOptions.json()).pipe(input));

        assertThat(end.state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.read(name, 0)))
                .containsExactly("1", "\"{\\\"loss\\\": NaN}\"", "\"npm notice\"", "\"2 3\"", "\"10%\"", "4");
    }

    @Test
    void jsonLinesThatAreCutShortDoNotComplete() {
        InputStream input = new ByteArrayInputStream(bytes("1\r\n\n{\"a\":"));

        StreamInfo end = end(writer.produce(name, StreamOptions.json()).pipe(input));

        assertThat(end.reason()).contains("Line 3 ", "cut short");
        assertThat(texts(reader.read(name, 0))).containsExactly("1");
    }

    @Test
    void aJsonLineThatIsTooLongIsRefusedForItsSize() {
        String longest = '"' + "x".repeat(19_998) + '"';
        InputStream input = new ByteArrayInputStream(bytes(longest + "\r\n\"" + "😀".repeat(9000) + "\"\n"));

        StreamInfo end = end(writer.produce(name, StreamOptions.json()).pipe(input));

        assertThat(end.reason()).contains("Line 2 ", "max-chunk-size");
        assertThat(texts(reader.read(name, 0))).containsExactly(longest);
    }

    @Test
    void aSourceThatBreaksKeepsItsLastWordsAndNeverReadsAsACleanEnd() throws IOException {
        InputStream broken = input(() -> {
            throw new IOException("reset");
        });
        end(writer.pipeLines(name, new SequenceInputStream(new ByteArrayInputStream(bytes("a\nb")), broken)));

        InputStream in = reader.inputStream(name);
        assertThat(new String(in.readNBytes(3), UTF_8)).isEqualTo("a\nb");
        for (int again = 0; again < 2; again++) {
            assertThatIOException()
                    .isThrownBy(in::read)
                    .withMessageContaining("reset")
                    .withCauseInstanceOf(StreamEndedException.class);
        }
    }

    @Test
    void closingAnInputStreamFailsItsWaitingRead() throws IOException {
        writer.write(name, Batch.text("", "a", ""));
        InputStream in = reader.inputStream(name);
        assertThat(in.read(new byte[10])).isOne();
        var read = Waiters.start(() -> in.read());

        in.close();

        assertThatThrownBy(read::get).hasCauseInstanceOf(IOException.class);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aProcessIsNotBlockedByItsErrorsAndItsExitCodeFailsTheStream() throws IOException {
        Process process = shell("echo one; head -c 2000000 /dev/zero >&2; printf 'no\\nway' >&2; printf two; exit 3");

        StreamInfo end = end(writer.pipeLines(name, process));

        assertThat(end.state()).isEqualTo(StreamState.FAILED);
        assertThat(end.reason()).endsWith("exited with code 3: no way");
        assertThat(texts(reader.read(name, 0))).containsExactly("one\n", "two");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void whatAChildWritesAfterItsProcessHasExitedIsStored() throws IOException {
        // As with a process substitution, a child does the writing. It begins once its parent is gone.
        Process process =
                shell("(" + AFTER_THE_EXIT + "; seq 200 | while read n; do env echo $n; done) & echo 0; read go");
        CompletionStage<StreamInfo> piped = writer.pipeLines(name, process, OPEN_STDIN);
        await().until(() -> reader.info(name).orElseThrow().nextIndex() == 1);

        process.getOutputStream().write('\n');
        process.getOutputStream().close();

        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.read(name, 0))).map(String::strip).isEqualTo(numbers(0, 201));
    }

    @ParameterizedTest
    @CsvSource({"200, 0", "1, 1"})
    @DisabledOnOs(OS.WINDOWS)
    @Tag("extended")
    void aChildThatStopsWritingWithoutClosingTheOutputFailsTheStream(int lines, int secondsAfterTheExit)
            throws IOException {
        name += lines;
        Process process =
                shell("(%s; sleep %d; for n in $(seq %d); do env echo $n; done; exec sleep 300) & echo $!; read go"
                        .formatted(AFTER_THE_EXIT, secondsAfterTheExit, lines));
        CompletionStage<StreamInfo> piped = writer.pipeLines(name, process, OPEN_STDIN);
        ProcessHandle child = child();
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().close();

            assertThat(end(piped).state()).isEqualTo(StreamState.FAILED);
            assertThat(end(piped).reason()).contains("without closing the output");
            assertThat(end(piped).nextIndex()).isEqualTo(lines + 1);
        } finally {
            child.destroy();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aProcessThatReadsAllItsInputFirstCompletes() throws IOException {
        Process process = shell("sort");
        process.getOutputStream().write(bytes("b\na\n"));

        CompletionStage<StreamInfo> piped = writer.pipeLines(name, process);

        await().until(piped.toCompletableFuture()::isDone);
        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.read(name, 0))).containsExactly("a\n", "b\n");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aPipeThatIsRefusedLeavesItsProcessAlone() throws IOException {
        writer.write(name, Batch.text("taken").thenComplete());
        Process process = shell("echo one; cat");

        assertThatThrownBy(() -> writer.pipeLines(name, process)).isInstanceOf(StreamEndedException.class);

        process.getOutputStream().write(bytes("two\n"));
        process.getOutputStream().close();
        assertThat(process.getInputStream()).hasBinaryContent(bytes("one\ntwo\n"));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theStreamCompletesWithItsProcessThoughADaemonHoldsTheOutput() throws IOException {
        Process process = shell("sleep 300 & echo $!; head -c 1000000 /dev/zero; read done");
        CompletionStage<StreamInfo> piped = writer.pipe(name, process, OPEN_STDIN);
        ProcessHandle daemon = child();
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();

            assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
            assertThat(end(piped).size()).isEqualTo(1_000_000 + (daemon.pid() + "\n").length());
            assertThat(daemon.isAlive()).isTrue();
        } finally {
            daemon.destroy();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void cancelEndsAProcessThatWillNotStopAndItsChildren() throws IOException {
        Process process = shell("sleep 300 & trap '' TERM; echo $!; wait; read never");
        writer.pipeLines(name, process, OPEN_STDIN);
        ProcessHandle child = child();

        writer.cancel(name);

        assertThat(process.onExit().join().exitValue()).isEqualTo(137);
        assertThat(child.isAlive()).isFalse();
    }

    @Test
    void asyncAppendsKeepTheirOrderAndABlockedCallbackHoldsUpNoCommit() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        List<CompletableFuture<Long>> indexes = new ArrayList<>();
        try (StreamProducer producer = writer.produce(name, StreamOptions.text())) {
            Cluster.OpenTransaction blocked = cluster.blockReads();
            CompletableFuture<Void> callback = producer.appendAsync("0").thenRun(release::join);
            blocked.end(true);
            numbers(1, 5000).forEach(number -> indexes.add(producer.appendAsync(number)));
            assertThat(producer.append("5000")).isEqualTo(5000);

            assertThat(producer.complete().state()).isEqualTo(StreamState.COMPLETED);
            assertThat(callback).isNotDone();
            release.complete(null);
        }
        assertThat(indexes).map(index -> index.join().toString()).isEqualTo(numbers(1, 5000));
        assertThat(texts(reader.read(name, 0))).isEqualTo(numbers(0, 5001));
    }

    @Test
    void aProducerThatIsFarAheadOfTheDatabaseWaits() throws Exception {
        try (StreamProducer producer = writer.produce(name, StreamOptions.binary())) {
            AtomicInteger accepted = new AtomicInteger();
            Cluster.OpenTransaction blocked = cluster.blockReads();
            Thread appending = new Thread(() -> {
                for (; accepted.get() < 200; accepted.incrementAndGet()) {
                    var unused = producer.appendAsync(new byte[10_000]);
                }
            });
            appending.start();
            await().until(() -> appending.getState() == Thread.State.TIMED_WAITING && accepted.get() > 10);
            assertThat(accepted).hasValueLessThan(60);

            blocked.end(true);
            appending.join();
            assertThat(producer.complete().size()).isEqualTo(2_000_000);
        }
    }

    @Test
    void anAsyncWriteThatFailsUnnoticedStopsComplete() throws Exception {
        try (StreamProducer producer = writer.produce(name, StreamOptions.text())) {
            Cluster.OpenTransaction blocked = cluster.blockReads();
            var unused = producer.appendAsync("a");
            var misplaced = producer.writeAsync(Batch.text("b").at(7));
            var behind = producer.appendAsync("c");
            var completing = cluster.threads.submit(producer::complete);
            await().until(() -> !producer.isActive());
            blocked.end(true);

            assertThatThrownBy(completing::get).hasMessageContaining("an earlier write failed");
            assertThat(misplaced.handle((result, error) -> error).join()).isInstanceOf(StreamConflictException.class);
            assertThatThrownBy(behind::join).hasCauseInstanceOf(StreamConflictException.class);
        }
        assertThat(reader.info(name).orElseThrow().state()).isEqualTo(StreamState.FAILED);
        assertThat(texts(reader.read(name, 0))).containsExactly("a");
    }

    @Test
    void badInputIsThrownAtOnceAndCostsNoEarlierAsyncAppend() {
        try (StreamProducer producer = writer.produce(name, StreamOptions.text())) {
            Cluster.OpenTransaction blocked = cluster.blockReads();
            var unused = producer.appendAsync("a");
            unused = producer.appendAsync("b");
            assertThatThrownBy(() -> producer.appendAsync("x".repeat(20_001)).join())
                    .isInstanceOf(InvalidStreamInputException.class);
            blocked.end(true);

            assertThatThrownBy(producer::complete).hasMessageContaining("max-chunk-size");
        }
        assertThat(reader.info(name).orElseThrow().state()).isEqualTo(StreamState.FAILED);
        assertThat(texts(reader.read(name, 0))).containsExactly("a", "b");
    }

    @Test
    void anAsyncAppendThrowsOnceTheStreamIsCancelled() {
        try (StreamProducer producer = writer.produce(name, StreamOptions.text())) {
            writer.cancel(name);
            await().until(() -> !producer.isActive());

            assertThatThrownBy(() -> producer.appendAsync("a").join()).isInstanceOf(StreamEndedException.class);
        }
    }

    @Test
    void aStoredPositionResumesAndKeepsEveryPart() {
        writer.write(name, Batch.text("a", "b").thenComplete());
        String stored;
        try (ChunkCursor cursor = reader.follow(name, 0)) {
            cursor.iterator().next();
            stored = cursor.position().toString();
        }

        assertThat(texts(reader.follow(StreamPosition.parse(" " + stored + "\r\n"))))
                .containsExactly("b");
        assertThat(StreamPosition.parse("z.17.10.r.run-42/steps"))
                .isEqualTo(new StreamPosition("run-42/steps", 35, 17, true, 36));
        assertThat(List.of(
                        StreamPosition.start("1.2.3.r.чат/😀 ", -5),
                        new StreamPosition("x".repeat(512), Long.MAX_VALUE, Long.MAX_VALUE, true, Long.MAX_VALUE)))
                .allSatisfy(position ->
                        assertThat(StreamPosition.parse(position.toString())).isEqualTo(position));
        for (String bad :
                List.of("", "17", "z.17.1.r.", "z.9999999999999999999.1.r.s", "z.1.1.r.a\nb", stored.repeat(99))) {
            assertThatThrownBy(() -> StreamPosition.parse(bad))
                    .isInstanceOf(InvalidStreamInputException.class)
                    .hasMessageContaining("not a position");
        }
    }

    /** The process whose id is the stream's first line. */
    private ProcessHandle child() throws IOException {
        try (var lines = new BufferedReader(new InputStreamReader(reader.inputStream(name), UTF_8))) {
            return ProcessHandle.of(Long.parseLong(lines.readLine())).orElseThrow();
        }
    }

    private static InputStream windows1252(String text) {
        return new ByteArrayInputStream(text.getBytes(WINDOWS_1252));
    }

    private static Process shell(String script) throws IOException {
        return new ProcessBuilder("sh", "-c", script).start();
    }

    private interface Read {
        int read() throws IOException;
    }

    @SuppressWarnings("InputStreamSlowMultibyteRead")
    private static InputStream input(Read read) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return read.read();
            }
        };
    }

    private static StreamInfo end(CompletionStage<StreamInfo> piped) {
        return piped.toCompletableFuture().join();
    }
}

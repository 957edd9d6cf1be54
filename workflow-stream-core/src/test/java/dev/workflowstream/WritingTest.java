package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.spi.Measurements;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.json.JsonMapper;

class WritingTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aLiveReaderOfConcurrentWritersGetsWhatAReplayGets(int nodes) throws Exception {
        List<StreamWriter> writers =
                List.of(writer, nodes == 1 ? writer : cluster.node().writer());
        Future<List<String>> live = cluster.threads.submit(() -> texts(reader.follow("s", 0)));
        String[] acknowledged = new String[1000];
        List<Callable<Object>> tasks = IntStream.range(0, 8)
                .mapToObj(thread -> Executors.callable(() -> {
                    for (int i = 0; i < 125; i++) {
                        acknowledged[(int) writers.get(thread % 2).append("s", thread + ":" + i)] = thread + ":" + i;
                    }
                }))
                .toList();

        for (Future<Object> task : cluster.threads.invokeAll(tasks)) {
            task.get();
        }
        writer.complete("s");

        assertThat(live.get()).containsExactly(acknowledged).isEqualTo(texts(reader.read("s", 0)));
    }

    @Test
    void theFirstEndWinsAndNothingFollowsIt() {
        writer.append("s", "a");
        StreamInfo completed = writer.complete("s");

        assertThatThrownBy(() -> writer.append("s", "b")).isInstanceOf(StreamEndedException.class);
        assertThat(List.of(
                        writer.complete("s"),
                        writer.cancel("s"),
                        writer.fail("s", "late"),
                        reader.info("s").orElseThrow()))
                .containsOnly(completed);
        assertThat(completed)
                .extracting(StreamInfo::state, StreamInfo::lastIndex, StreamInfo::size, StreamInfo::mediaType)
                .containsExactly(StreamState.COMPLETED, 0L, 1L, "text/plain");
        assertThatThrownBy(() -> writer.complete("unknown")).isInstanceOf(StreamNotFoundException.class);
    }

    @Test
    void completeWaitsBehindAsyncAppends() {
        byte[] reused = new byte[1];
        List<CompletableFuture<Long>> indexes = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            reused[0] = (byte) i;
            indexes.add(writer.appendAsync("s", reused));
        }

        assertThat(writer.complete("s").lastIndex()).isEqualTo(99);

        assertThat(indexes)
                .map(future -> future.getNow(-1L))
                .isEqualTo(LongStream.range(0, 100).boxed().toList());
        assertThat(reader.read("s", 0).stream()).allMatch(chunk -> chunk.bytes()[0] == chunk.index());
    }

    @Test
    void aFailedAsyncAppendFailsWhatIsQueuedBehindIt() {
        OpenTransaction lock = cluster.openTransaction(() -> writer.appendJson("s", 0));
        CompletableFuture<Long> before = writer.appendAsync("s", bytes("1"));
        CompletableFuture<Long> bad = writer.appendAsync("s", bytes("{"));
        CompletableFuture<Long> behind = writer.appendAsync("s", bytes("3"));
        CompletableFuture<WriteResult> end =
                writer.writeAsync("s", Batch.bytes().thenComplete());

        lock.end(true);

        assertThat(before.join()).isOne();
        assertThatThrownBy(bad::join).hasCauseInstanceOf(InvalidStreamInputException.class);
        assertThatThrownBy(behind::join).hasMessageContaining("earlier async append failed");
        assertThatThrownBy(end::join).hasMessageContaining("earlier async append failed");
        assertThat(writer.appendAsync("s", bytes("2")).join()).isEqualTo(2);
    }

    @Test
    void anAsyncFailureThatNobodyLookedAtStillStopsComplete() {
        writer.appendJson("s", 0);
        CompletableFuture<Void> ignored = writer.appendAsync("s", bytes("{")).thenAccept(index -> {});
        await().until(ignored::isDone);
        writer.create("s", StreamOptions.json());

        assertThat(writer.appendAsync("s", bytes("2"))).isCompletedExceptionally();
        assertThatThrownBy(() -> writer.complete("s")).hasMessageContaining("earlier async append failed");
        assertThat(writer.fail("s", "a hole").lastIndex()).isZero();
    }

    @Test
    void anAsyncFailureStopsAWriterThatHasMovedToAnotherThread() {
        writer.appendJson("s", 0);
        CompletableFuture<Void> ignored = writer.appendAsync("s", bytes("{")).thenAccept(index -> {});
        await().until(ignored::isDone);

        assertThatThrownBy(cluster.threads.submit(() -> writer.complete("s"))::get)
                .hasMessageContaining("earlier async append failed");
        assertThat(writer.appendJson("s", 1)).as("it has been thrown").isOne();
    }

    @Test
    void aFailureThatIsThrownAgainDoesNotExcuseALaterOne() {
        writer.appendJson("s", 0);
        CompletableFuture<Long> first = writer.appendAsync("s", bytes("{"));
        assertThatThrownBy(first::join).hasCauseInstanceOf(InvalidStreamInputException.class);
        CompletableFuture<Long> second = writer.appendAsync("s", bytes("{"));
        await().until(second::isDone);

        assertThatThrownBy(first::join).hasCauseInstanceOf(InvalidStreamInputException.class);

        assertThatThrownBy(() -> writer.complete("s")).hasMessageContaining("earlier async append failed");
    }

    @Test
    void aWriteToASchemaThatIsNotInstalledSaysSo() {
        StreamWriter lost = cluster.node(settings -> {
                    settings.getSchema().setName("not_installed");
                    settings.getSchema().setMode(StreamSettings.SchemaMode.NONE);
                })
                .writer();

        assertThatThrownBy(() -> lost.append("s", "a")).hasMessageContainingAll("nothing was stored", "not_installed");
    }

    @Test
    void anErrorAfterACommitCostsNoStreamItsAnswer() throws Exception {
        Measurements outOfThreads = new Measurements() {
            @Override
            public void append(long nanos) {
                throw new OutOfMemoryError("unable to create native thread");
            }
        };
        try (Node failing =
                Node.start(Cluster.settings(cluster.schema), cluster.pool, null, JsonMapper.shared(), outOfThreads)) {
            for (long index = 0; index < 2; index++) {
                assertThat(failing.writer().appendAsync("s", bytes("x")).get()).isEqualTo(index);
            }
        }
    }

    @Test
    void idsRiseAndFitJavaScriptEvenAfterTheClockSteppedBack() {
        long first = writer.create("r/a", StreamOptions.text()).id();
        cluster.jdbc.update(cluster.sql("update {schema}.stream set id = id + 30000000"));
        OpenTransaction uncommitted = cluster.openTransaction(() -> writer.create("r/b", StreamOptions.text()));

        long last = writer.create("r/c", StreamOptions.text()).id();
        uncommitted.end(true);

        assertThat(reader.info("r/b").orElseThrow().id())
                .isGreaterThan(first + 30_000_000)
                .isLessThan(last);
        assertThat(last).isLessThan(1L << 53);
    }

    @Test
    void aCallbackOfAnAsyncAppendMayBlockOnAnotherWrite() {
        OpenTransaction lock = cluster.openTransaction(() -> writer.append("s", "a"));
        CompletableFuture<Long> chained =
                writer.appendAsync("s", bytes("b")).thenApply(index -> writer.append("s", "c"));

        lock.end(true);

        assertThat(chained.join()).isEqualTo(2);
    }

    @Test
    void anAppendAtAnIndexIsSafeToRepeat() {
        assertThat(writer.write("s", Batch.text("a", "b").at(0)).repeated()).isFalse();
        writer.append("s", "c");

        assertThat(writer.write("s", Batch.text("a", "b").at(0)))
                .extracting(WriteResult::repeated, WriteResult::lastIndex)
                .containsExactly(true, 1L);
        assertConflict(
                Conflict.INDEX, () -> writer.write("s", Batch.text("a", "x").at(0)));
        assertConflict(
                Conflict.INDEX, () -> writer.write("s", Batch.text("c", "d").at(2)));
        assertConflict(Conflict.INDEX, () -> writer.write("s", Batch.text("e").at(4)));
        assertConflict(Conflict.INDEX, () -> writer.write("new", Batch.text("e").at(4)));
        writer.write("s", Batch.text("d").at(3).thenComplete());
        assertThat(writer.write("s", Batch.text("d").at(3).thenComplete()).repeated())
                .isTrue();
        assertThat(texts(reader.read("s", 0))).containsExactly("a", "b", "c", "d");
        assertThat(reader.info("new")).isEmpty();
    }

    @Test
    void aSenderIsDeduplicatedAndFenced() {
        writer.write("s", Batch.text("a").sentBy("worker", 0, 0));

        assertThat(writer.write("s", Batch.text("a").sentBy("worker", 0, 0)).repeated())
                .isTrue();
        assertConflict(
                Conflict.SENDER_NUMBER, () -> writer.write("s", Batch.text("c").sentBy("worker", 0, 2)));
        writer.write("s", Batch.text("b").sentBy("worker", 1, 0).orderedBy("2"));
        assertConflict(
                Conflict.SENDER_EPOCH, () -> writer.write("s", Batch.text("z").sentBy("worker", 0, 1)));
        assertConflict(Conflict.ORDER, () -> writer.write("s", Batch.text("z").orderedBy("10")));
        assertThat(texts(reader.read("s", 0))).containsExactly("a", "b");
    }

    @Test
    void createIsSafeToRepeatButNotToContradict() {
        StreamInfo created = writer.create("s", StreamOptions.of(" Text/Markdown; charset=UTF-8"));

        assertThat(created).extracting(StreamInfo::kind, StreamInfo::lastIndex).containsExactly(ContentKind.TEXT, -1L);
        assertThat(writer.create("s", StreamOptions.of("text/markdown"))).isEqualTo(created);
        assertConflict(Conflict.OPTIONS, () -> writer.create("s", StreamOptions.json()));
    }

    @Test
    void aStreamTakesOnlyWhatIsValidForItsKind() {
        writer.append("text", "a");
        writer.appendJson("json", 1);
        writer.append("binary", new byte[] {-1});

        writer.append("text", bytes("é"));
        writer.append("json", bytes(" {\"a\":\n1}\n"));
        writer.append("json", "[]");
        assertConflict(Conflict.MEDIA_TYPE, () -> writer.appendJson("text", 1));
        assertConflict(Conflict.MEDIA_TYPE, () -> writer.append("binary", "a"));
        assertInvalid("UTF-8", () -> writer.appendAll("text", List.of(bytes("ok"), new byte[] {(byte) 0xC3})));
        assertInvalid("surrogate", () -> writer.append("text", "\uD83D"));
        for (String json :
                List.of("", "{", "1 2", "{a:1}", "[1,]", "\"\n\"", "NaN", "[".repeat(501) + "]".repeat(501))) {
            assertInvalid("JSON", () -> writer.append("json", bytes(json)));
        }

        assertThat(texts(reader.read("text", 0))).containsExactly("a", "é");
        assertThat(reader.info("json").orElseThrow().nextIndex()).isEqualTo(3);
        writer.delete("json");
        assertThat(writer.append("json", bytes("{"))).isZero();
    }

    @Test
    void oversizedWritesNameTheirLimit() {
        StreamWriter limited = cluster.node(settings -> {
                    settings.setMaxChunkSize(DataSize.ofBytes(10));
                    settings.setMaxBatchSize(DataSize.ofBytes(20));
                })
                .writer();

        assertInvalid("max-chunk-size", () -> limited.append("s", "é".repeat(6)));
        assertInvalid("max-batch-size", () -> limited.appendAll("s", List.of(new byte[10], new byte[10], new byte[1])));
        assertThat(reader.info("s")).isEmpty();
        assertThat(limited.appendAll("s", List.of(new byte[10], new byte[10]))).isOne();
    }

    @Test
    void namesAreCheckedAndOtherwiseOnlyText() {
        for (String name : Arrays.asList(
                null, "", "/a", "a/", "a//b", ".", "a/../b", "a\nb", "a\u0000", "\uD83D", "é".repeat(257))) {
            assertInvalid("name", () -> writer.append(name, "x"));
            assertInvalid("name", () -> reader.info(name));
        }
        List<String> names = List.of(
                "a", "A", "NULL", "日本語/😀", "'; drop table x; --", "{\"a\",b}\\", " a b ", "a/...", "é".repeat(256));
        for (String name : names) {
            writer.append(name, name);
            writer.append(name, "again");
            assertThat(texts(reader.read(name, 0))).containsExactly(name, "again");
        }
    }

    @Test
    void anyReasonCanFailAStream() {
        writer.append("s", "a");

        assertThat(writer.fail("s", "\u0000\uD83D😀" + "x".repeat(10_000)).reason())
                .startsWith("\uFFFD\uFFFD😀x")
                .hasSize(4096);
    }

    @Test
    void theLargestChunkAndAnEmptyOneComeBackExactly() {
        byte[] large = new byte[16 << 20];
        new Random(1).nextBytes(large);

        writer.appendAll("s", List.of(new byte[0], large, new byte[0]));

        assertThat(reader.read("s", 0).stream().map(Chunk::buffer))
                .containsExactly(ByteBuffer.allocate(0), ByteBuffer.wrap(large), ByteBuffer.allocate(0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHugeChunkReachesALiveFollowerAsItWasWhenItWasWritten(boolean compressible) {
        byte[] huge = new byte[5 << 20];
        new Random(1).nextBytes(compressible ? new byte[0] : huge);
        byte[] expected = huge.clone();
        Node roomy = cluster.node(settings -> settings.getMemory().setTails(DataSize.ofMegabytes(64)));
        roomy.writer().create("s", StreamOptions.binary());
        ChunkCursor live = roomy.reader().follow("s", 0);

        roomy.writer().append("s", huge);
        huge[7]++;

        assertThat(live.iterator().next().buffer()).isEqualTo(ByteBuffer.wrap(expected));
        assertThat(reader.read("s", 0).iterator().next().buffer()).isEqualTo(ByteBuffer.wrap(expected));
    }

    @Test
    void oneWritesDatabaseErrorIsNotItsGroups() {
        cluster.jdbc.execute(cluster.sql("alter table {schema}.stream add check (name <> 'poison')"));
        OpenTransaction lock = cluster.blockReads();
        CompletableFuture<Long> first = writer.appendAsync("first", bytes("x"));
        cluster.awaitBlockedQuery("append");
        List<CompletableFuture<Long>> group = Stream.of("a", "poison", "b")
                .map(name -> writer.appendAsync(name, bytes("x")))
                .toList();

        lock.end(true);

        assertThat(List.of(first.join(), group.get(0).join(), group.get(2).join()))
                .containsOnly(0L);
        assertThatThrownBy(group.get(1)::join).hasMessageContaining("nothing was stored");
    }

    @Test
    void writesThatQueueTogetherKeepTheirOwnConditions() {
        writer.create("s", StreamOptions.of("Text/Markdown; charset=utf-8"));
        OpenTransaction lock = cluster.blockReads();
        var unused = writer.appendAsync("first", bytes("x"));
        cluster.awaitBlockedQuery("append");
        List<Future<WriteResult>> writes = new ArrayList<>();
        BiConsumer<String, Batch> queue = (stream, batch) -> {
            long before = node.queuedBytes();
            writes.add(cluster.threads.submit(() -> writer.write(stream, batch)));
            await().until(() -> node.queuedBytes() > before);
        };
        queue.accept("s", Batch.text("a").as("text/markdown"));
        queue.accept("s", Batch.text("wrong").as("text/plain"));
        queue.accept("s", Batch.text("b"));
        queue.accept("new", Batch.text("early").ifExists());
        queue.accept("new", Batch.text("c"));

        lock.end(true);

        assertThatThrownBy(writes.get(1)::get).hasCauseInstanceOf(StreamConflictException.class);
        assertThatThrownBy(writes.get(3)::get).hasCauseInstanceOf(StreamNotFoundException.class);
        await().until(() -> writes.stream().allMatch(Future::isDone));
        assertThat(texts(reader.read("s", 0))).containsExactly("a", "b");
        assertThat(texts(reader.read("new", 0))).containsExactly("c");
    }

    static void assertConflict(Conflict conflict, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        StreamConflictException.class,
                        e -> assertThat(e.conflict()).isEqualTo(conflict));
    }

    static void assertInvalid(String cause, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(InvalidStreamInputException.class).hasMessageContaining(cause);
    }
}

package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.testing.Waiters;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.unit.DataSize;
import reactor.core.publisher.Flux;

@Isolated("It looks at every thread of the JVM")
class FanOutTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    /** Those of the {@link #countingNode}'s readers. */
    final AtomicInteger queries = new AtomicInteger();

    @Test
    void theFollowersOfAStreamShareOneQueryForEachChunk() {
        StreamWriter writer = cluster.node().writer();
        writer.append("s", "0");
        Node node = countingNode();
        List<ChunkCursor> followers = IntStream.range(0, 1000)
                .mapToObj(i -> node.reader().follow("s", 1))
                .toList();
        assertThat(node.reader().tails()).isOne();

        queries.set(0);

        for (String text : numbers(1, 11)) {
            writer.append("s", text);
            node.hint(Hints.bucket("s"));
            followers.forEach(
                    follower -> assertThat(follower.iterator().next().text()).isEqualTo(text));
        }

        assertThat(queries.get()).isBetween(1, 11);
        followers.forEach(ChunkCursor::close);
        assertThat(List.of(node.reader().tails(), node.reader().followers())).containsOnly(0);
        assertThat(node.reader().tailBytes()).isZero();
    }

    @Test
    void idleFollowersHoldNoThreadAndShareTheQueryOfAPoll() {
        StreamWriter writer = cluster.node().writer();
        numbers(0, 200).stream()
                .map(stream -> writer.appendAsync(stream, bytes("a")))
                .toList()
                .forEach(CompletableFuture::join);
        Node node = countingNode();
        AtomicInteger received = new AtomicInteger();
        numbers(0, 200)
                .forEach(stream -> node.reader()
                        .followFlux(stream, 0)
                        .subscribe(chunk -> received.incrementAndGet(), closed -> {}));
        await().until(() -> received.get() == 200 && node.reader().tails() == 200);

        await().until(() -> Thread.getAllStackTraces().values().stream().noneMatch(FanOutTest::isReading));
        writer.append("199", bytes("b"));
        queries.set(0);
        node.reader().poll();

        await().until(() -> received.get() == 201);
        assertThat(queries).as("the poll's, and one that was due already").hasValueLessThanOrEqualTo(2);
    }

    @Test
    void aStormTakesNoMoreConnectionsThanItsShare() {
        Node node = cluster.node(settings -> settings.setMaxConcurrentReads(2));
        node.writer().write("s", Batch.text("a").thenComplete());
        OpenTransaction lock = cluster.blockReads();

        CompletableFuture<Long> storm = Flux.range(0, 500)
                .flatMap(i -> node.reader().followFlux("s", 0), 500)
                .count()
                .toFuture();

        await().until(() -> node.reader().followers() == 500 && cluster.blockedQueries("read_page") >= 2);
        assertThat(cluster.blockedQueries("read_page")).isEqualTo(2);
        lock.end(true);
        assertThat(storm.join()).isEqualTo(500);
    }

    @Test
    void readersThatStopGiveTheirPagesBackAndLoseNothing() {
        Node node = cluster.node(settings -> settings.getMemory().setPages(DataSize.ofKilobytes(512)));
        node.writer()
                .write(
                        "s",
                        Batch.text(numbers(0, 200).stream()
                                .map(text -> text + " ".repeat(10_000))
                                .toList()));

        List<Iterator<Chunk>> stopped = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            stopped.add(node.reader().read("s", 0).iterator());
            for (int taken = 0; taken < 20; taken++) {
                stopped.get(i).next();
            }
            assertThat(node.reader().pageBytes()).isLessThanOrEqualTo((512 + 3 * 64) * 1024);
        }

        for (Iterator<Chunk> reader : stopped) {
            assertThat(texts(() -> reader)).map(String::strip).isEqualTo(numbers(20, 200));
        }
        assertThat(node.reader().pageBytes()).isZero();
    }

    @Test
    void aFollowerThatFallsOutOfTheTailCacheCatchesUpByPages() {
        Node node = cluster.node(settings -> settings.getMemory().setTails(DataSize.ofKilobytes(64)));
        node.writer().create("s", StreamOptions.text());
        ChunkCursor slow = node.reader().follow("s", 0);

        for (String text : numbers(0, 100)) {
            node.writer().append("s", text + " ".repeat(5000));
            assertThat(node.reader().tailBytes()).isLessThanOrEqualTo(64 * 1024);
        }
        node.writer().complete("s");

        assertThat(texts(slow)).map(String::strip).isEqualTo(numbers(0, 100));
    }

    @Test
    void aLockedStreamFillsOnlyItsShareOfTheAppendQueue() throws Exception {
        Node node = cluster.node(settings -> settings.getMemory().setAppends(DataSize.ofKilobytes(100)));
        OpenTransaction lock = cluster.openTransaction(() -> node.writer().append("locked", new byte[1]));

        Future<List<CompletableFuture<Long>>> flood =
                Waiters.start(() -> Stream.generate(() -> node.writer().appendAsync("locked", new byte[10_000]))
                        .limit(100)
                        .toList());

        await().until(() -> node.queuedBytes() >= 50 * 1024);
        assertThat(node.writer().appendAsync("other", new byte[1]).join()).isZero();
        assertThat(flood).isNotDone();
        assertThat(node.queuedBytes()).isLessThan(65 * 1024);
        lock.end(true);
        assertThat(flood.get().get(99).join()).isEqualTo(100);
        assertThat(node.queuedBytes()).isZero();
    }

    @Test
    void aDamagedSegmentFailsOnlyItsOwnStream() {
        Node node = cluster.node(settings -> settings.setPollInterval(Duration.ofDays(1)));
        StreamWriter writer = cluster.node().writer();
        List.of("damaged", "sound").forEach(name -> writer.create(name, StreamOptions.text()));
        ChunkCursor damaged = node.reader().follow("damaged", 0);
        ChunkCursor sound = node.reader().follow("sound", 0);

        cluster.transaction.executeWithoutResult(status -> {
            writer.append("damaged", "a");
            cluster.jdbc.update(cluster.sql(
                    "update {schema}.stream_segment set data = overlay(data placing 'b' from length(data))"));
            writer.append("sound", "a");
        });
        node.reader().poll();

        assertThat(sound.iterator().next().text()).isEqualTo("a");
        assertThatThrownBy(() -> texts(damaged)).hasMessageContainingAll("'damaged'", "index 0", "checksum");
    }

    /** It does not poll by itself, and no hint reaches it. */
    private Node countingNode() {
        DataSource counting = new DelegatingDataSource(cluster.pool) {
            @Override
            public Connection getConnection() throws SQLException {
                if (isReading(Thread.currentThread().getStackTrace())) {
                    queries.incrementAndGet();
                }
                return super.getConnection();
            }
        };
        return cluster.node(counting, settings -> settings.setPollInterval(Duration.ofDays(1)));
    }

    private static boolean isReading(StackTraceElement[] stack) {
        return Stream.of(stack).anyMatch(frame -> frame.getClassName().contains(".internal.reading."));
    }
}

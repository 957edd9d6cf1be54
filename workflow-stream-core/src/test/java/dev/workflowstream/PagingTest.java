package dev.workflowstream;

import static dev.workflowstream.Cluster.numbers;
import static dev.workflowstream.Cluster.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.springframework.test.util.ReflectionTestUtils.getField;
import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import dev.workflowstream.Cluster.OpenTransaction;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.testing.Waiters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

/** A waiting reader guesses where its page will end and asks for the one after, which must never show. */
class PagingTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> {
        settings.setPageSize(32);
        settings.setPageBytes(DataSize.ofKilobytes(32));
    });

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void chunksOfVeryUnlikeSizesComeOnceEachAndInOrder(long seed) {
        Random random = new Random(seed);
        List<String> written = new ArrayList<>();
        while (written.size() < 2000) {
            int size = List.of(0, 20, 300, 3000, 20_000).get(random.nextInt(5));
            int together = 1 + random.nextInt(1 + random.nextInt(12));
            for (int writes = 1 + random.nextInt(20); writes > 0; writes--) {
                List<String> batch = numbers(written.size(), written.size() + together).stream()
                        .map(number -> number + " ".repeat(size))
                        .toList();
                node.writer().write("s", Batch.text(batch));
                written.addAll(batch);
            }
        }

        for (int start : List.of(0, random.nextInt(written.size()), written.size() - 1)) {
            assertThat(texts(node.reader().read("s", start))).isEqualTo(written.subList(start, written.size()));
            List<String> downwards = texts(node.reader().readBackwards("s", start));
            Collections.reverse(downwards);
            assertThat(downwards).isEqualTo(written.subList(0, start + 1));
        }
        await().until(() -> node.reader().pageBytes() == 0);
    }

    @ParameterizedTest
    @CsvSource({"16MB, 1, 2", "1MB, 1, 1", "16MB, 40, 1"})
    void aWaitingReaderGuessesOnlyWithRoomToSpareAndManySegmentsToAPage(String room, int chunksInSegment, int queries)
            throws Exception {
        StreamReader reader = cluster.node(settings -> {
                    settings.setPageSize(32);
                    settings.getMemory().setPages(DataSize.parse(room));
                })
                .reader();
        for (int i = 0; i < 480; i += chunksInSegment) {
            node.writer().write("s", Batch.text(numbers(i, i + chunksInSegment)));
        }
        Iterator<Chunk> chunks = reader.read("s", 0).iterator();
        numbers(0, 100).forEach(text -> assertThat(chunks.next().text()).isEqualTo(text));
        await().until(() -> cluster.pool.getHikariPoolMXBean().getActiveConnections() == 0);

        OpenTransaction lock = cluster.blockReads();
        Future<List<String>> rest = Waiters.start(() -> texts(() -> chunks));

        await().until(() -> cluster.blockedQueries("read_page") == queries);
        Boolean isAlone = invokeMethod(getField(reader, "queries"), "isIdle");
        assertThat(isAlone).as("no second query is on its way to the database").isEqualTo(queries == 1);
        lock.end(true);

        assertThat(rest.get()).isEqualTo(numbers(100, 480));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMissingSegmentIsAnErrorAtItsIndexAndNeverAGap(boolean backwards) {
        numbers(0, 201).forEach(text -> node.writer().append("s", text));
        cluster.jdbc.update(cluster.sql("delete from {schema}.stream_segment where first_index = 100"));
        ChunkCursor cursor =
                backwards ? node.reader().readBackwards("s", -1) : node.reader().read("s", 0);
        List<Long> seen = new ArrayList<>();

        assertThatThrownBy(() -> cursor.forEach(chunk -> seen.add(Long.valueOf(chunk.text()))))
                .hasMessageContainingAll("'s'", "index 100", "missing");

        assertThat(seen)
                .isEqualTo(LongStream.range(0, 100)
                        .map(i -> backwards ? 200 - i : i)
                        .boxed()
                        .toList());
    }
}

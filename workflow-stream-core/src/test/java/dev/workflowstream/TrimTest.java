package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TrimTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> settings.getCompaction().setDelay(Duration.ZERO));
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @Test
    void everyReaderStartsAtTheFirstKeptChunkOrIsRefused() {
        for (int i = 0; i < 30; i += 3) {
            writer.write("s", Batch.text("" + i, "" + (i + 1), "" + (i + 2)));
        }
        StreamInfo ended = writer.complete("s");

        StreamInfo trimmed = writer.trim("s", 10);

        assertThat(trimmed).returns(10L, StreamInfo::firstIndex).returns(ended.size(), StreamInfo::size);
        assertThat(writer.trim("s", 4)).isEqualTo(trimmed);
        for (long start : new long[] {10, -21, StreamPosition.FIRST_KEPT}) {
            assertThat(texts(reader.page("s", start, 100).chunks())).isEqualTo(numbers(10, 30));
            assertThat(texts(reader.read("s", start))).isEqualTo(numbers(10, 30));
            assertThat(texts(reader.followFlux("s", start).toIterable())).isEqualTo(numbers(10, 30));
        }
        List<String> backwards = texts(reader.readBackwards("s", -1));
        Collections.reverse(backwards);
        assertThat(backwards).isEqualTo(numbers(10, 30));
        assertTrimmed(() -> reader.page("s", 9, 1));
        assertTrimmed(() -> reader.read("s", 0));
        assertTrimmed(() -> reader.readBackwards("s", 9));
        assertTrimmed(() -> reader.follow(StreamPosition.after("s", ended.id(), 8)));
        assertTrimmed(() -> reader.followFlux("s", 0).blockFirst());
    }

    @Test
    void aReaderThatIsOvertakenGetsWhatItHoldsAndThenAnError() {
        Node quiet = cluster.node(settings -> settings.setPollInterval(Duration.ofDays(1)));
        writer.write("s", Batch.text("0", "1"));
        writer.write("s", Batch.text("2", "3"));
        ChunkCursor midPage = reader.read("s", 0);
        ChunkCursor backwards = reader.readBackwards("s", -1);
        ChunkCursor waiting = quiet.reader().follow("s", 4);
        ChunkCursor ahead = quiet.reader().follow("s", 5);
        numbers(4, 7).forEach(text -> writer.append("s", text));

        writer.trim("s", 5);
        writer.complete("s");
        quiet.reader().poll();

        List<String> seen = new ArrayList<>();
        assertTrimmed(() -> midPage.forEach(chunk -> seen.add(chunk.text())));
        assertTrimmed(() -> backwards.forEach(chunk -> seen.add(chunk.text())));
        assertThat(seen).containsExactly("0", "1", "3", "2");
        // Its tail may have been fetched before the trim, and then it misses nothing.
        try {
            assertThat(texts(waiting)).isEqualTo(numbers(4, 7));
        } catch (StreamGoneException e) {
            assertThat(e).hasMessageContaining("at index 4: that chunk was trimmed");
        }
        assertThat(texts(ahead)).isEqualTo(numbers(5, 7));
    }

    @Test
    void aStreamThatIsTrimmedToNothingKeepsNoDataAndGoesOn() {
        numbers(0, 20).forEach(text -> writer.append("s", text));
        writer.trim("s", 20);
        await().until(() -> cluster.count("{schema}.stream_segment where data <> ''") == 0);

        assertThat(texts(reader.read("s", -1))).isEmpty();
        assertThat(texts(reader.readBackwards("s", -1))).isEmpty();
        numbers(20, 40).forEach(text -> writer.append("s", text));
        assertThat(texts(reader.readBackwards("s", -1))).hasSize(20).endsWith("20");
        assertThat(writer.complete("s").size()).isEqualTo(70);
        await().until(() -> segments() == 2);
        assertThat(texts(reader.follow("s", -100))).isEqualTo(numbers(20, 40));
        writer.delete("s");
        await().until(() -> segments() == 0);
    }

    @Test
    void theSpaceIsFreedInBoundedStepsWhateverRetentionIsAppliedMeanwhile() {
        numbers(0, 7).forEach(text -> writer.append("s", text));
        writer.complete("s");

        cluster.transaction.executeWithoutResult(status -> {
            writer.trim("s", 6);
            int shard = cluster.jdbc.queryForObject(cluster.sql("select shard from {schema}.stream"), int.class);
            cluster.jdbc.queryForList(cluster.sql("select * from {schema}.apply_retention(?, '1 day', 0, 10)"), shard);
            cluster.jdbc.queryForList(cluster.sql("select {schema}.purge(?, 10, 2000)"), shard);
            assertThat(segments()).isEqualTo(5);
        });

        await().until(() -> segments() == 1 && cluster.count("{schema}.stream where purge_at > now()") == 1);
        assertThat(texts(reader.read("s", -7))).containsExactly("6");
    }

    @Test
    void aProducersEndDoesNotBringTrimmedChunksBack() {
        StreamProducer producer = writer.produce("s", StreamOptions.text());
        numbers(0, 20).forEach(producer::append);
        writer.trim("s", 15);
        await().until(() -> segments() == 5);

        producer.complete();

        assertThat(cluster.count("{schema}.stream_segment where first_index < 15"))
                .isZero();
        assertThat(texts(reader.follow("s", -100))).isEqualTo(numbers(15, 20));
    }

    @Test
    void aRepeatOfTrimmedChunksStoresNothingAndOnlyAProducerKnowsItForItsOwn() throws Exception {
        writer.write("s", Batch.text("a", "b").at(0));
        writer.write("s", Batch.text("c").at(2));
        writer.trim("s", 1);

        assertThatThrownBy(() -> writer.write("s", Batch.text("a", "b").at(0)))
                .isInstanceOf(StreamConflictException.class)
                .hasMessageContaining("has been trimmed");
        assertThat(writer.write("s", Batch.text("c").at(2)).lastIndex()).isEqualTo(2);

        writer.produce("s", StreamOptions.text()).append("d");
        writer.trim("s", 4);
        long token = cluster.jdbc.queryForObject(cluster.sql("select producer from {schema}.stream"), Long.class);
        WriteStore store = new WriteStore(node.sql(), null);
        WriteStore.Entry again = new WriteStore.Entry(
                new Command.Append("s", null, null, token, 3, Command.Extras.NONE),
                -1,
                Segment.pack(List.of(bytes("d"))));
        try (Connection connection = cluster.pool.getConnection()) {
            assertThat(store.run(connection, List.of(again), 1000)[0].verdict()).isEqualTo(Outcome.Verdict.REPEATED);
        }
    }

    @Test
    void aTrimThatIsRefusedOrRolledBackDropsNothing() {
        writer.write("s", Batch.text("0", "1"));

        assertThatThrownBy(() -> writer.trim("s", 3))
                .isInstanceOf(InvalidStreamInputException.class)
                .hasMessageContaining("past the tail; its next index is 2");
        assertThatThrownBy(() -> writer.trim("s", -1)).isInstanceOf(InvalidStreamInputException.class);
        assertThatThrownBy(() -> writer.trim("other", 0)).isInstanceOf(StreamNotFoundException.class);
        cluster.openTransaction(() -> writer.trim("s", 2)).end(false);

        assertThat(texts(reader.read("s", 0))).isEqualTo(numbers(0, 2));
    }

    private long segments() {
        return cluster.count("{schema}.stream_segment");
    }

    private static void assertTrimmed(ThrowingCallable reading) {
        assertThatThrownBy(reading).isInstanceOf(StreamGoneException.class).hasMessageContaining("was trimmed");
    }
}

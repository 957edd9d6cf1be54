package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.UpkeepStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

class UpkeepTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = compactingNode();
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @Test
    void anEndedStreamIsCompactedUnderAReaderThatIsHalfWay() {
        numbers(0, 100).forEach(text -> writer.append("s", text));
        writer.append("s", "x".repeat(20_000));
        numbers(101, 200).forEach(text -> writer.append("s", text));
        List<String> written = texts(reader.read("s", 0));
        Iterator<Chunk> halfWay = reader.read("s", 0).iterator();
        List<String> seen = new ArrayList<>(List.of(halfWay.next().text()));

        StreamInfo ended = writer.complete("s");
        await().until(() -> segments() == 3);

        halfWay.forEachRemaining(chunk -> seen.add(chunk.text()));
        assertThat(seen).isEqualTo(written);
        assertThat(reader.info("s")).contains(ended);
        assertThat(reader.page("s", 150, 1).chunks().get(0).text()).isEqualTo("150");
        await().until(() -> cluster.count("{schema}.stream where compact_at is not null") == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aProducerPacksAShortAnswerAsItEndsItIfItWroteAllOfIt(boolean adopted) {
        StreamWriter patient = cluster.node(settings -> settings.getCompaction().setDelay(Duration.ofDays(1)))
                .writer();
        node.close();
        StreamReader other = cluster.node(settings -> settings.getCompaction().setEnabled(false))
                .reader();
        if (adopted) {
            patient.append("s", "0");
        }
        StreamProducer producer = patient.produce("s", StreamOptions.text());
        numbers(producer.info().nextIndex(), 20).forEach(producer::append);
        ChunkCursor halfWay = other.follow("s", 0);
        List<String> seen =
                new ArrayList<>(halfWay.stream().limit(15).map(Chunk::text).toList());
        numbers(20, 40).forEach(producer::append);

        StreamInfo ended = producer.complete();

        assertThat(cluster.count("{schema}.stream_segment")).isEqualTo(adopted ? 40 : 0);
        assertThat(segments()).isEqualTo(adopted ? 40 : 1);
        assertThat(cluster.count("{schema}.stream where compact_at is not null"))
                .isEqualTo(adopted ? 1 : 0);
        assertThat(ended).returns(39L, StreamInfo::lastIndex).returns(70L, StreamInfo::size);
        seen.addAll(texts(halfWay));
        assertThat(seen).isEqualTo(numbers(0, 40));
    }

    @Test
    void aPackedAnswerOfSeveralSegmentsIsReadTrimmedAndPurgedLikeAnyOther() {
        StreamWriter packing = compactingNode().writer();
        List<String> written =
                numbers(0, 60).stream().map(number -> number + "x".repeat(3000)).toList();
        StreamProducer producer = packing.produce("s", StreamOptions.text());
        written.forEach(producer::append);
        StreamInfo ended = producer.complete();

        assertThat(cluster.count("{schema}.stream_packed"))
                .isEqualTo(segments())
                .isEqualTo(3);
        assertThat(reader.info("s")).contains(ended);
        assertThat(texts(reader.read("s", 0))).isEqualTo(written);
        assertThat(reader.page("s", 5, 50).chunks()).extracting(Chunk::text).isEqualTo(written.subList(5, 55));
        assertThat(texts(reader.read("s", -25))).isEqualTo(written.subList(35, 60));
        assertThat(texts(reader.readBackwards("s", -1)))
                .hasSize(60)
                .startsWith(written.get(59))
                .endsWith(written.get(0));

        writer.trim("s", 50);
        await().until(() -> segments() == 1);
        assertThat(texts(reader.read("s", 50))).isEqualTo(written.subList(50, 60));

        writer.delete("s");
        await().until(() -> segments() == 0);
    }

    @Test
    void aStreamsOwnRetentionOutranksTheNodesUntilItIsReplaced() {
        StreamWriter brief = cluster.node(settings -> settings.setRetention(Duration.ofMillis(1)))
                .writer();
        brief.write(
                "kept",
                Batch.text("a")
                        .creating(StreamOptions.text().retainedFor(Duration.ofDays(1)))
                        .thenComplete());
        brief.append("kept later", "a");
        brief.applyRetention("kept later", Duration.ofDays(1));
        brief.complete("kept later");
        brief.append("adopted", "a");
        StreamOptions longer = StreamOptions.text().retainedFor(Duration.ofDays(2));
        assertThatThrownBy(() -> brief.create("adopted", longer)).isInstanceOf(StreamConflictException.class);
        brief.produce("adopted", longer).complete();
        brief.write("dropped", Batch.text("a").thenComplete());
        await().until(() -> segments() == 3);

        assertThat(brief.expireAllEndedStreams(Duration.ofMillis(1))).isZero();
        assertThat(names()).containsExactlyInAnyOrder("adopted", "kept later", "kept");

        brief.applyRetention("kept", Duration.ofMillis(1));
        brief.applyRetention("missing", Duration.ofMillis(1));
        await().until(() -> segments() == 2);
        assertThat(names()).containsExactlyInAnyOrder("adopted", "kept later");
    }

    @Test
    void aStreamThatLosesItsOwnRetentionIsLikeAnyOther() {
        StreamOptions own = StreamOptions.text().retainedFor(Duration.ofDays(1));
        writer.write("first", Batch.text("a").creating(own).thenComplete());
        writer.write("second", Batch.text("a").creating(own).thenComplete());
        StreamWriter brief = cluster.node(settings -> settings.setRetention(Duration.ofMillis(1)))
                .writer();
        StreamWriter patient = cluster.node(settings -> settings.setRetention(Duration.ofDays(2)))
                .writer();

        brief.applyRetention("first", null);
        patient.applyRetention("second", null);

        await().until(() -> names().equals(List.of("second")));
        assertThat(writer.expireAllEndedStreams(Duration.ofMillis(1))).isOne();
        assertThat(names()).isEmpty();
    }

    @Test
    @Tag("extended")
    void severalNodesCompactAnOpenStreamWhileItIsWrittenFollowedAndOthersAreDeleted() throws Exception {
        StreamReader other = compactingNode().reader();
        compactingNode();
        Future<List<String>> live = cluster.threads.submit(() -> texts(other.follow("s", 0)));
        int count = 0;

        for (int round = 0; round < 3; round++) {
            long compacted = count;
            for (int i = 0; i < 1100; i++) {
                writer.append("doomed", "x");
                writer.append("s", "" + count++);
            }
            while (cluster.count("{schema}.stream where name = 's' and compacted_to > " + compacted) == 0) {
                writer.append("s", "" + count++);
            }
            writer.delete("doomed");
            assertThat(texts(other.read("s", 0))).isEqualTo(numbers(0, count));
        }
        writer.complete("s");

        assertThat(live.get()).isEqualTo(numbers(0, count));
        await().until(() -> segments() < 30 && cluster.count("{schema}.stream where purge_at <= now()") == 0);
    }

    @Test
    void aTailWhoseNextIndexWasMergedAwayCatchesUp() {
        Node lagging = cluster.node(settings -> {
            settings.setPollInterval(Duration.ofDays(1));
            settings.setPageBytes(DataSize.ofKilobytes(1));
        });
        writer.append("s", "0");
        ChunkCursor cursor = lagging.reader().follow("s", 1);
        writer.append("s", "1");
        lagging.reader().poll();
        cursor.iterator().next();
        numbers(2, 10).forEach(text -> writer.append("s", text));
        writer.write("s", Batch.text("x".repeat(20_000)).thenComplete());
        await().until(() -> segments() == 2);

        lagging.reader().poll();

        assertThat(texts(cursor)).hasSize(9);
    }

    @Test
    void aGroupThatCouldNotSubscribeStillGetsTheNodesNextEnd() {
        String rename = "alter function {schema}.%s rename to %s";
        cluster.jdbc.execute(cluster.sql(rename.formatted("subscribe", "away")));
        assertThatThrownBy(() -> node.events().subscribe(List.of("late"))).isInstanceOf(SQLException.class);
        cluster.jdbc.execute(cluster.sql(rename.formatted("away", "subscribe")));

        Cluster.OpenTransaction open = cluster.openTransaction(
                () -> writer.write("joined", Batch.text("a").thenComplete()));
        writer.write("plain", Batch.text("a").thenComplete());
        open.end(true);

        assertThat(cluster.count("{schema}.stream_event where group_name = 'late'"))
                .isEqualTo(2);
    }

    @Test
    void aStepFromAStaleClaimChangesNothing() throws Exception {
        writer.write("s", Batch.text("a"));
        long id = writer.write("s", Batch.text("b")).streamId();
        UpkeepStore store = new UpkeepStore(node.context());
        UpkeepStore.Booking claim =
                new UpkeepStore.Booking(id, "s", 0, java.time.OffsetDateTime.now(Clock.systemUTC()));
        List<UpkeepStore.Merged> merged =
                List.of(new UpkeepStore.Merged(0, Segment.packTightly(List.of(bytes("a"), bytes("b")))));

        try (Connection connection = cluster.pool.getConnection()) {
            assertThat(store.compact(connection, claim, 2, merged, true)).isTrue();
            assertThat(store.compact(connection, claim, 2, merged, true)).isFalse();
            writer.delete("s");
            assertThat(store.compact(connection, claim, 2, merged, true)).isFalse();
        }
    }

    @Test
    void aLargeDeletedStreamIsPurgedWithoutTouchingTheOneThatTakesItsName() {
        writer.write(
                "s", Batch.text(Collections.nCopies(300, "x".repeat(50_000))).sentBy("worker", 0, 0));

        writer.delete("s");
        writer.delete("s");

        assertThat(writer.append("s", "new")).isZero();
        await().until(() -> segments() == 1 && cluster.count("{schema}.stream where purge_at <= now()") == 0);
        assertThat(cluster.count("{schema}.stream_sender")).isZero();
    }

    @Test
    void deletingARunDeletesAllItsStreamsAndNoOthers() {
        IntStream.range(0, 300)
                .mapToObj(i -> writer.appendAsync("run/" + i, bytes("x")))
                .toList()
                .forEach(CompletableFuture::join);
        writer.append("run2/a", "x");
        cluster.transaction.executeWithoutResult(status -> {
            assertThat(writer.deleteRun("run")).isEqualTo(300);
            status.setRollbackOnly();
        });

        assertThat(writer.deleteRun("run")).isEqualTo(300);

        assertThat(node.reader().listAll(Long.MAX_VALUE, 10))
                .extracting(StreamInfo::name)
                .containsExactly("run2/a");
    }

    @Test
    void anExpiredStreamIsGoneBeforeAnyPurge() {
        writer.write(
                "s",
                Batch.text("a")
                        .creating(StreamOptions.text().expiringAt(Instant.now().plusSeconds(3600))));
        ChunkCursor follower = reader.follow("s", 1);

        // The purge goes by another column, which still says that there is an hour left.
        cluster.jdbc.update(cluster.sql("update {schema}.stream set expires_at = now()"));

        assertThat(reader.info("s")).isEmpty();
        assertThat(reader.latest("s")).isEmpty();
        assertThatThrownBy(() -> reader.read("s", 0)).isInstanceOf(StreamNotFoundException.class);
        assertThatThrownBy(() -> texts(follower)).isInstanceOf(StreamGoneException.class);
        assertThatThrownBy(() -> reader.follow(follower.position())).isInstanceOf(StreamGoneException.class);
        assertThat(writer.append("s", "new")).isZero();
    }

    @Test
    @Tag("extended")
    void readsAndWritesRenewAnIdleTtlAndInfoDoesNot() {
        writer.write("s", Batch.text("a").creating(StreamOptions.text().expiringWhenIdle(Duration.ofHours(1))));
        Map<Runnable, Boolean> renews = Map.of(
                () -> reader.info("s"), false,
                () -> reader.latest("s"), false,
                () -> reader.page("s", 0, 1), true,
                () -> reader.follow("s", 0).close(), true,
                () -> writer.append("s", "b"), true);

        renews.forEach((call, expected) -> {
            cluster.jdbc.update(cluster.sql(
                    "update {schema}.stream set expires_at = now() + interval '1 minute', purge_at = now()"));
            await().until(() -> cluster.count("{schema}.stream where purge_at > now()") == 1);
            call.run();
            assertThat(cluster.count("{schema}.stream where expires_at > now() + interval '59 minutes'") == 1)
                    .isEqualTo(expected);
        });
    }

    @Test
    void aNodesRetentionReachesOnlyTheStreamsThatItEndsUnlessItIsApplied() {
        writer.append("open", "a");
        writer.write("old", Batch.text("a").thenComplete());
        writer.write("recent", Batch.text("a").thenComplete());
        writer.write("brief", Batch.text("a").creating(StreamOptions.text().expiringWhenIdle(Duration.ofMillis(1))));
        StreamWriter mistyped = cluster.node(settings -> settings.setRetention(Duration.ofMillis(1)))
                .writer();
        mistyped.write("its own", Batch.text("a").thenComplete());

        await().until(() -> segments() == 3);
        assertThat(names()).containsExactly("recent", "old", "open");

        cluster.jdbc.update(
                cluster.sql("update {schema}.stream set ended_at = now() - interval '2 days' where name = 'old'"));
        assertThatThrownBy(() -> writer.expireAllEndedStreams(Duration.ZERO))
                .isInstanceOf(InvalidStreamInputException.class);
        assertThat(writer.expireAllEndedStreams(Duration.ofDays(1))).isEqualTo(2);
        assertThat(names()).containsExactly("recent", "open");
        await().until(() -> segments() == 2);
    }

    @Test
    void aDeletedStreamLeavesOnlyItsIdAndThatOnlyForAnHour() {
        writer.write("s", Batch.text("a").orderedBy("secret"));
        writer.create("old", StreamOptions.text());
        cluster.jdbc.update(cluster.sql("update {schema}.stream set id = id - 3600000000 where name = 'old'"));

        writer.delete("old");
        writer.delete("s");

        await().until(() -> segments() == 0 && cluster.count("{schema}.stream") == 1);
        assertThat(cluster.count("{schema}.stream where num_nonnulls(name, run, order_key) = 0 and purge_at > now()"))
                .isOne();
    }

    private List<String> names() {
        return node.reader().listAll(Long.MAX_VALUE, 10).stream()
                .map(StreamInfo::name)
                .toList();
    }

    private Node compactingNode() {
        return cluster.node(settings -> settings.getCompaction().setDelay(Duration.ZERO));
    }

    private long segments() {
        return cluster.count("{schema}.stream_segment") + cluster.count("{schema}.stream_packed");
    }
}

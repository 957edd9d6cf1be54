package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.util.unit.DataSize;

class RunTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @Test
    void everyStreamArrivesInOrderWithItsEndAndNoneOfThemStopsTheRun() {
        Node impatient = cluster.node(settings -> settings.getDeadlines().setIdle(Duration.ofMillis(50)));
        StreamWriter writer = impatient.writer();
        RunCursor cursor = impatient.reader().followRun("r");
        writer.append("r/quiet", "a");
        writer.append("rr/other", "x");
        assertThat(take(cursor, 1)).containsExactly("r/quiet a");
        assertThat(cursor.poll(Duration.ofMillis(150)))
                .as("past deadlines.idle")
                .isEmpty();

        writer.write("r", Batch.text("b", "c"));
        writer.fail("r", "why");
        assertThat(take(cursor, 3)).containsExactly("r b", "r c", "r FAILED");
        writer.produce("r/empty", StreamOptions.json()).complete();
        assertThat(take(cursor, 1)).containsExactly("r/empty COMPLETED");
        writer.delete("r/quiet");
        writer.append("r/quiet", "again");
        assertThat(take(cursor, 2)).containsExactly("r/quiet DELETED", "r/quiet again");

        cursor.close();
        assertThatThrownBy(cursor.iterator()::hasNext).hasMessageContaining("was closed");
        assertThat(impatient.reader().followers()).isZero();
        assertThat(reader.followRunFlux("r").take(5).map(RunTest::describe).toIterable())
                .containsExactlyInAnyOrder("r b", "r c", "r FAILED", "r/empty COMPLETED", "r/quiet again");
    }

    @Test
    void aStreamThatCommitsLateIsNotSkippedAndHoldsUpNoOther() {
        OpenTransaction late = cluster.openTransaction(
                () -> writer.write("r/late", Batch.text("1").thenComplete()));
        writer.write("r/prompt", Batch.text("2").thenComplete());
        cluster.openTransaction(() -> writer.append("r/joined", "3")).end(true);
        RunCursor cursor = reader.followRun("r");
        assertThat(take(cursor, 3)).containsExactlyInAnyOrder("r/prompt 2", "r/prompt COMPLETED", "r/joined 3");
        String position = cursor.position();

        late.end(true);

        List<RunCursor> followers = List.of(cursor, cluster.node().reader().followRun("r", position));
        for (RunCursor follower : followers) {
            assertThat(take(follower, 2)).containsExactly("r/late 1", "r/late COMPLETED");
        }
        assertNothingElseIsDue(followers);
    }

    @Test
    void aStreamIsNotSkippedAfterTheClockHasSteppedBack() {
        writer.create("other", StreamOptions.text());
        cluster.jdbc.execute(cluster.sql("update {schema}.stream set id = id + 60000000"));
        cluster.openTransaction(() -> writer.append("r/a", "1")).end(true);
        RunCursor cursor = reader.followRun("r");
        assertThat(take(cursor, 1)).containsExactly("r/a 1");

        writer.append("r/b", "2");

        assertThat(take(cursor, 1)).containsExactly("r/b 2");
    }

    @Test
    void resumingAnywhereOnAnyNodeGivesNoGapAndNoDuplicateWhileStreamsComeAndGo() throws Exception {
        List<Node> nodes = List.of(node, cluster.node(settings -> {
            settings.setPollInterval(Duration.ofMillis(100));
            settings.setPageSize(2);
        }));
        List<Future<?>> writers = new ArrayList<>();
        Map<String, List<String>> expected = new HashMap<>();
        for (int w = 0; w < 4; w++) {
            StreamWriter own = nodes.get(w % 2).writer();
            boolean joins = w == 3;
            List<String> names =
                    IntStream.range(w * 25, w * 25 + 25).mapToObj(i -> "r/" + i).toList();
            names.forEach(name -> expected.put(name, List.of("0", "1", "2", "3", "COMPLETED")));
            writers.add(cluster.threads.submit(() -> {
                for (String name : names) {
                    Runnable create = () -> own.append(name, "0");
                    if (joins) {
                        cluster.transaction.executeWithoutResult(status -> create.run());
                    } else {
                        create.run();
                    }
                }
                numbers(1, 4).forEach(text -> names.forEach(name -> own.append(name, text)));
                names.forEach(own::complete);
            }));
        }

        Random random = new Random(1);
        Map<String, List<String>> seen = new HashMap<>();
        String position = null;
        for (int left = 500; left > 0; ) {
            try (RunCursor cursor = nodes.get(random.nextInt(2)).reader().followRun("r", position)) {
                for (int n = Math.min(left, 1 + random.nextInt(20)); n > 0; n--, left--) {
                    RunEvent event = cursor.poll(PATIENCE).orElseThrow();
                    seen.computeIfAbsent(event.stream(), name -> new ArrayList<>())
                            .add(content(event));
                    position = random.nextBoolean() ? event.position() : cursor.position();
                }
            }
        }

        for (Future<?> each : writers) {
            each.get();
        }
        assertThat(seen).isEqualTo(expected);
        assertNothingElseIsDue(List.of(reader.followRun("r", position)));
    }

    @Test
    void thePositionStaysShortInALargeRunWithOneStreamOpenThroughout() {
        writer.append("r/main", "first");
        create(1000, Batch.text("x").thenComplete());
        RunCursor cursor = reader.followRun("r");

        assertThat(cursor.stream().limit(2001).map(RunEvent::position).toList())
                .allMatch(position -> position.matches("[\\w-]{1,200}"));
        writer.append("r/main", "last");
        assertThat(take(reader.followRun("r", cursor.position()), 1)).containsExactly("r/main last");
    }

    @Test
    void longHistoriesStarveNoStreamAndShareOneReadersMemory() {
        Node small = cluster.node(settings -> settings.setPageBytes(DataSize.ofKilobytes(512)));
        for (int i = 0; i < 8; i++) {
            writer.write(
                    "r/" + i,
                    Batch.text(Collections.nCopies(2000, "x".repeat(1000))).thenComplete());
        }
        writer.append("r/short", "here");
        RunCursor cursor = small.reader().followRun("r");

        List<String> streams = new ArrayList<>();
        for (int i = 0; i < 8 * 2001 + 1; i++) {
            streams.add(cursor.poll(PATIENCE).orElseThrow().stream());
            if (i % 2000 == 1000) {
                await().pollDelay(Duration.ofMillis(10))
                        .until(() -> small.reader().pageBytes() < 560 * 1024);
            }
        }

        assertThat(streams.indexOf("r/short")).isBetween(0, 4000);
        assertThat(Collections.frequency(streams, "r/7")).isEqualTo(2001);
    }

    @Test
    void anEventThatWasOfferedStaysTheNextOneWhenItsPageIsTakenBack() {
        Node tight = cluster.node(settings -> settings.getMemory().setPages(DataSize.ofMegabytes(2)));
        for (String name : List.of("r/a", "r/b", "other")) {
            writer.append(name, name.repeat(400_000));
        }
        RunFeed feed = tight.reader().runFeed("r", null);
        String offered = awaitEvent(feed).stream();

        assertThat(texts(tight.reader().read("other", 0))).hasSize(1);

        assertThat(awaitEvent(feed).stream()).isEqualTo(offered);
        feed.advance();
        assertThat(awaitEvent(feed).stream()).isNotEqualTo(offered);
    }

    @Test
    void aRunWithTooManyOpenStreamsIsRefusedUntilOneEnds() {
        create(256, Batch.text("x"));
        RunCursor cursor = reader.followRun("r");
        take(cursor, 256);
        assertThat(cursor.position()).hasSizeLessThan(2500);

        writer.append("r/extra", "y");

        assertThatThrownBy(() -> take(cursor, 1)).isInstanceOf(InvalidStreamInputException.class);
        assertThatThrownBy(() -> reader.followRun("r")).hasMessageContaining("at most 256 of its streams are open");
        writer.cancel("r/0");
        assertThat(take(reader.followRun("r", cursor.position()), 2))
                .containsExactlyInAnyOrder("r/0 CANCELLED", "r/extra y");
    }

    @Test
    void aFullNodeRefusesANewFollowerWithoutAQueryUntilAnotherLeaves() {
        Node small = smallNode();
        List<RunFeed> feeds = new ArrayList<>();
        OpenTransaction lock = cluster.openTransaction(() -> cluster.jdbc.execute(cluster.sql("lock {schema}.stream")));

        assertThatThrownBy(() -> {
                    while (feeds.size() < 100) {
                        RunFeed feed = small.reader().runFeed("r", null);
                        assertThat(feed.peek()).isNull();
                        feeds.add(feed);
                    }
                })
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContainingAll("'r'", "workflow.stream.memory.followers", "resume");
        lock.end(true);
        feeds.get(0).close();
        writer.append("r/a", "1");

        assertThat(take(small.reader().followRun("r"), 1)).containsExactly("r/a 1");
    }

    @Test
    void aFollowerThatOutgrowsTheNodeResumesOnAnotherWithNoGap() {
        create(100, Batch.text("x"));
        Node small = smallNode();
        RunCursor cursor = small.reader().followRun("r");
        List<String> seen = new ArrayList<>();

        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(i -> seen.addAll(take(cursor, 1))))
                .isInstanceOf(StreamUnavailableException.class);

        assertThat(small.reader().followerBytes()).isZero();
        seen.addAll(take(reader.followRun("r", cursor.position()), 100 - seen.size()));
        assertThat(seen).doesNotHaveDuplicates();
    }

    @Test
    void newcomersLeaveRoomForTheNewStreamsOfAFollowerThatHasCaughtUp() {
        Node small = smallNode();
        RunCursor early = small.reader().followRun("r");
        assertThatThrownBy(() ->
                        IntStream.range(0, 100).forEach(i -> small.reader().followRun("other")))
                .isInstanceOf(StreamUnavailableException.class);

        for (String number : numbers(0, 6)) {
            small.writer().append("r/" + number, "x");
            assertThat(take(early, 1)).containsExactly("r/" + number + " x");
        }
    }

    @Test
    void aFullNodeStillServesTheFollowerOfOneStream() {
        Node small = smallNode();
        writer.append("s", "x");

        List<ChunkCursor> cursors = IntStream.range(0, 70)
                .mapToObj(i -> small.reader().follow("s", 0))
                .toList();

        assertThatThrownBy(() -> small.reader().followRun("r")).isInstanceOf(StreamUnavailableException.class);
        assertThat(cursors).allMatch(cursor -> cursor.iterator().next().text().equals("x"));
        cursors.forEach(ChunkCursor::close);
        assertThat(small.reader().followerBytes()).isZero();
    }

    @Test
    void aPositionThatWasNotGivenForThisRunIsRefused() {
        writer.append("r/a", "1");
        String position = reader.followRun("r").iterator().next().position();

        for (String forged : List.of(
                "7:0",
                "é",
                "AA",
                position.substring(0, position.length() - 2),
                position + "AAAA",
                "A".repeat(1 << 20))) {
            assertThatThrownBy(() -> reader.followRun("r", forged)).isInstanceOf(InvalidStreamInputException.class);
        }
        assertThatThrownBy(() -> reader.followRunFlux("other", position)).hasMessageContaining("of this run");
        assertThatThrownBy(() -> reader.followRun("r/a")).isInstanceOf(InvalidStreamInputException.class);
        assertThat(take(reader.followRun("r", " "), 1)).containsExactly("r/a 1");
    }

    @Test
    void onlyAFollowerThatHasNoPositionYetSkipsWhatIsTrimmedOrDeleted() {
        String beforeAll = reader.followRun("r").position();
        writer.write("r/a", Batch.text("0", "1", "2"));
        String afterFirst = reader.followRun("r").iterator().next().position();

        writer.trim("r/a", 2);

        assertThat(take(reader.followRun("r"), 1)).containsExactly("r/a 2");
        assertThatThrownBy(() -> reader.followRun("r", afterFirst)).hasMessageContaining("was trimmed");
        assertThatThrownBy(() -> take(reader.followRun("r", beforeAll), 1)).hasMessageContaining("was trimmed");
        writer.delete("r/a");
        assertThatThrownBy(() -> reader.followRun("r", afterFirst)).isInstanceOf(StreamGoneException.class);
    }

    @Test
    void aLostStreamThatItsProducerCreatesAgainIsNeitherRepeatedNorSkipped() {
        StreamProducer unseen = writer.produce("unseen/a", StreamOptions.text());
        StreamProducer seen = writer.produce("seen/a", StreamOptions.text());
        List.of(seen, unseen).forEach(producer -> producer.append("0"));
        String afterSeen = reader.followRun("seen").iterator().next().position();
        cluster.jdbc.execute(cluster.sql("delete from {schema}.stream; delete from {schema}.stream_segment"));
        writer.append("unseen/newer", "x");
        RunCursor pastUnseen = reader.followRun("unseen");

        List.of(seen, unseen).forEach(producer -> producer.append("1"));

        assertThat(take(pastUnseen, 3)).containsExactlyInAnyOrder("unseen/newer x", "unseen/a 0", "unseen/a 1");
        assertThatThrownBy(() -> reader.followRun("seen", afterSeen)).isInstanceOf(StreamGoneException.class);
    }

    @Test
    void lostChunksAreAwaitedFromTheirProducerAndGoneIfAnotherWriterTakesTheirIndexes() {
        StreamProducer producer = writer.produce("produced/a", StreamOptions.text());
        Map<String, String> positions = new HashMap<>();
        numbers(0, 2).forEach(producer::append);
        numbers(0, 2).forEach(text -> writer.append("plain/a", text));
        for (String run : List.of("produced", "plain")) {
            try (RunCursor cursor = reader.followRun(run)) {
                take(cursor, 2);
                positions.put(run, cursor.position());
            }
        }
        cluster.jdbc.execute(cluster.sql("""
                create or replace function {schema}.era() returns bigint language sql stable as 'select 7::bigint';
                delete from {schema}.stream_segment where first_index = 1"""));
        RunCursor waiting = reader.followRun("produced", positions.get("produced"));

        producer.append("2");
        writer.write("plain/a", Batch.text("x", "y"));

        assertThat(take(waiting, 1)).containsExactly("produced/a 2");
        assertThatThrownBy(() -> reader.followRun("plain", positions.get("plain")))
                .isInstanceOf(StreamGoneException.class);
    }

    @Test
    void aFollowerOfAnEmptyRunIsSentAwayAtShutdown() {
        RunCursor cursor = reader.followRun("r");

        node.close();

        assertThatThrownBy(() -> take(cursor, 1)).isInstanceOf(StreamUnavailableException.class);
    }

    private void assertNothingElseIsDue(List<RunCursor> followers) {
        writer.append("r/last", "x");
        followers.forEach(follower -> assertThat(take(follower, 1)).containsExactly("r/last x"));
    }

    private Node smallNode() {
        return cluster.node(settings -> settings.getMemory().setFollowers(DataSize.ofKilobytes(64)));
    }

    private void create(int streams, Batch batch) {
        IntStream.range(0, streams)
                .mapToObj(i -> writer.writeAsync("r/" + i, batch))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static RunEvent awaitEvent(RunFeed feed) {
        return await().pollInSameThread().until(feed::peek, event -> event != null);
    }

    private static List<String> take(RunCursor cursor, int events) {
        return IntStream.range(0, events)
                .mapToObj(i -> describe(cursor.poll(PATIENCE).orElseThrow()))
                .toList();
    }

    private static String describe(RunEvent event) {
        return event.stream() + " " + content(event);
    }

    private static String content(RunEvent event) {
        return switch (event.type()) {
            case CHUNK -> event.chunk().text();
            case END -> event.info().state().name();
            case DELETED -> "DELETED";
        };
    }
}

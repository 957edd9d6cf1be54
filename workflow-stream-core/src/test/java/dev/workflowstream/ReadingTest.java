package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.spi.Hints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import tools.jackson.core.type.TypeReference;

class ReadingTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> settings.setPageSize(64));
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyStartIndexFollowsTheRules(boolean inOneSegment) {
        if (inOneSegment) {
            writer.write("s", Batch.text(numbers(0, 213)));
        } else {
            numbers(0, 213).forEach(text -> writer.append("s", text));
        }
        long[] starts = {
            0, 63, 64, 65, 100, 212, 213, 214, 1_000_000_000_000L, Long.MAX_VALUE, -1, -64, -213, -500, Long.MIN_VALUE
        };
        Map<Long, ChunkCursor> live = new HashMap<>();
        for (long start : starts) {
            long from = start < 0 ? Math.max(0, 213 + start) : start;
            List<String> rest = numbers(from, 213);
            assertThat(texts(reader.read("s", start))).isEqualTo(rest);
            ChunkPage page = reader.page("s", start, 1000);
            assertThat(texts(page.chunks())).isEqualTo(rest.subList(0, Math.min(64, rest.size())));
            assertThat(page.hasMore()).isEqualTo(rest.size() > 64);
            assertThat(page.nextIndex()).isEqualTo(from + page.chunks().size());
            List<String> downwards = new ArrayList<>(numbers(0, Math.min(from, 212) + 1));
            Collections.reverse(downwards);
            assertThat(texts(reader.readBackwards("s", start))).isEqualTo(downwards);
            live.put(from, reader.follow("s", start));
        }

        writer.write("s", Batch.text(numbers(213, 216)).thenComplete());

        live.forEach((from, cursor) -> assertThat(texts(cursor)).isEqualTo(numbers(from, 216)));
        for (long start : starts) {
            List<String> rest = numbers(start < 0 ? Math.max(0, 216 + start) : start, 216);
            assertThat(texts(reader.follow("s", start))).isEqualTo(rest);
            assertThat(texts(reader.followFlux("s", start).toIterable())).isEqualTo(rest);
        }
    }

    @Test
    void appendsInTheMiddleOfHistoryReachAFollowerOnceAndAReadNever() {
        numbers(0, 70).forEach(text -> writer.append("s", text));
        Iterator<Chunk> follower = reader.follow("s", 0).iterator();
        ChunkCursor read = reader.read("s", 0);
        List<String> seen = new ArrayList<>();
        for (int i = 0; i < 35; i++) {
            seen.add(follower.next().text());
        }

        numbers(70, 100).forEach(text -> writer.append("s", text));
        writer.complete("s");
        follower.forEachRemaining(chunk -> seen.add(chunk.text()));

        assertThat(seen).isEqualTo(numbers(0, 100));
        assertThat(texts(read)).isEqualTo(numbers(0, 70));
    }

    @Test
    void repeatedHintsMoveNoCursor() {
        StreamWriter other = cluster.node().writer();
        other.create("s", StreamOptions.text());
        ChunkCursor cursor = reader.follow("s", 2);

        other.append("s", "a");
        node.hint(Hints.bucket("s"));
        node.hint(Hints.bucket("s"));
        other.append("s", "b");
        other.append("s", "c");

        assertThat(cursor.iterator().next().text()).isEqualTo("c");
    }

    @Test
    void aChunkThatWasReadAndIsThenAnnouncedComesOnce() {
        writer.append("s", "a");
        ChunkCursor cursor = reader.follow("s", 0);
        assertThat(cursor.iterator().next().text()).isEqualTo("a");
        assertThat(cursor.poll(Duration.ZERO).chunk()).isEmpty();

        StreamPosition at = cursor.position();
        node.reader()
                .committed(
                        Commands.append("s", Batch.text("a")),
                        Outcome.appended(at.streamId(), at.era(), 1),
                        Segment.pack(List.of(bytes("a"))));
        node.hint(Hints.bucket("s"));
        writer.write("s", Batch.text("b").thenComplete());

        assertThat(texts(cursor)).containsExactly("b");
    }

    @Test
    void closingDuringAPageQueryDeliversNothingMoreAndFreesTheConnection() {
        numbers(0, 3).forEach(text -> writer.append("s", text));
        ChunkCursor cursor = reader.read("s", 0);
        cursor.iterator().next();
        OpenTransaction lock = cluster.blockReads();
        Future<Chunk> next = cluster.threads.submit(() -> cursor.iterator().next());
        cluster.awaitBlockedQuery("read_page");

        cursor.close();

        assertThatThrownBy(next::get).hasCauseInstanceOf(StreamException.class).hasMessageContaining("closed");
        lock.end(true);
        await().until(() -> cluster.pool.getHikariPoolMXBean().getActiveConnections() == 0);
        assertThatThrownBy(() -> cursor.iterator().hasNext()).hasMessageContaining("closed");
        assertThat(node.reader().pageBytes()).isZero();
    }

    @Test
    void pollTellsNothingYetFromEnded() {
        writer.append("s", "a");
        ChunkCursor cursor = reader.follow("s", 0);

        assertThat(cursor.poll(Duration.ZERO).chunk().map(Chunk::text)).contains("a");
        assertThat(cursor.poll(Duration.ofMillis(1))).isEqualTo(new ChunkCursor.Poll(Optional.empty(), false));
        writer.complete("s");
        assertThat(cursor.poll(PATIENCE)).isEqualTo(new ChunkCursor.Poll(Optional.empty(), true));
        assertThat(cursor.state()).isEqualTo(StreamState.COMPLETED);
    }

    @Test
    void aFailedOrCancelledStreamGivesItsChunksAndThenThrows() {
        writer.append("failed", "a");
        writer.fail("failed", "out of\ntokens");
        writer.create("cancelled", StreamOptions.text());
        writer.cancel("cancelled");

        Iterator<Chunk> chunks = reader.follow("failed", 0).iterator();
        assertThat(chunks.next().text()).isEqualTo("a");
        assertThatThrownBy(chunks::hasNext).isInstanceOfSatisfying(StreamEndedException.class, e -> {
            assertThat(e.state()).isEqualTo(StreamState.FAILED);
            assertThat(e.reason()).isEqualTo("out of\ntokens");
            assertThat(e.getMessage()).doesNotContain("\n");
        });
        ChunkCursor cancelled = reader.follow("cancelled", 0);
        assertThatThrownBy(() -> texts(cancelled))
                .isInstanceOf(StreamEndedException.class)
                .hasMessageContaining("CANCELLED");
        assertThat(texts(reader.read("failed", 0))).containsExactly("a");
    }

    @Test
    void anUnknownStreamIsAnErrorForReadsAndAwaitedByFollowers() {
        assertThat(reader.info("s")).isEmpty();
        assertThatThrownBy(() -> reader.read("s", 0)).isInstanceOf(StreamNotFoundException.class);
        assertThatThrownBy(() -> reader.page("s", 0, 1)).isInstanceOf(StreamNotFoundException.class);
        ChunkCursor cursor = reader.follow("s", -1);

        cluster.node().writer().write("s", Batch.text("a", "b").thenComplete());

        assertThat(texts(cursor)).containsExactly("a", "b");
    }

    @Test
    void aRecreatedNameIsNeverSplicedOntoAnOldReader() {
        writer.write("s", Batch.text("a", "b"));
        ChunkCursor waiting = reader.follow("s", 1);
        waiting.iterator().next();
        assertThat(waiting.poll(Duration.ZERO).chunk()).isEmpty();
        StreamPosition position = waiting.position();

        writer.delete("s");
        writer.write("s", Batch.text("x", "y", "z"));

        assertThatThrownBy(() -> texts(waiting)).isInstanceOf(StreamGoneException.class);
        assertThatThrownBy(() -> reader.follow(position)).isInstanceOf(StreamGoneException.class);
        assertThat(texts(reader.read("s", 0))).containsExactly("x", "y", "z");
    }

    @Test
    void aFollowerAheadOfTheDatabaseGetsAnError() {
        numbers(0, 3).forEach(text -> writer.append("s", text));
        ChunkCursor cursor = reader.follow("s", 2);
        cursor.iterator().next();

        cluster.jdbc.update(cluster.sql("delete from {schema}.stream_segment where first_index = 2"));

        assertThatThrownBy(() -> texts(cursor))
                .isInstanceOf(StreamGoneException.class)
                .hasMessageContaining("only 2 chunks");
        assertThatThrownBy(() -> reader.follow(cursor.position())).isInstanceOf(StreamGoneException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aFailoverIsNoticedOnlyIfItLostChunksEvenOnceTheirIndexesAreRefilled(int lost) {
        Node quiet = cluster.node(settings -> settings.setPollInterval(Duration.ofDays(1)));
        numbers(0, 3).forEach(text -> writer.append("s", text));
        ChunkCursor cursor = quiet.reader().follow("s", 3);
        StreamPosition position = cursor.position();

        cluster.jdbc.execute(cluster.sql("""
        create or replace function {schema}.era() returns bigint language sql stable as 'select 7::bigint';
        delete from {schema}.stream_segment where first_index >= 3 -""") + lost);
        writer.write("s", Batch.text("x", "y").thenComplete());
        quiet.reader().poll();

        for (Supplier<ChunkCursor> follower :
                List.<Supplier<ChunkCursor>>of(() -> cursor, () -> reader.follow(position))) {
            if (lost == 0) {
                assertThat(texts(follower.get())).containsExactly("x", "y");
            } else {
                assertThatThrownBy(() -> texts(follower.get())).isInstanceOf(StreamGoneException.class);
            }
        }
    }

    @Test
    void aPageStopsAtPageBytesButAlwaysHasOneChunk() {
        StreamReader small = cluster.node(settings -> settings.setPageBytes(DataSize.ofBytes(250)))
                .reader();
        writer.write("s", Batch.text("a".repeat(100), "b".repeat(100), "c".repeat(100)));
        writer.append("s", "d".repeat(1000));
        writer.append("s", "");

        assertThat(small.page("s", 0, 10).chunks()).hasSize(2);
        assertThat(small.page("s", 3, 10).chunks()).extracting(Chunk::size).containsExactly(1000);
        assertThat(small.read("s", 0).stream().map(Chunk::size)).containsExactly(100, 100, 100, 1000, 0);
    }

    @Test
    void aFluxEmitsOnlyWhatIsDemandedAndLetsGoWhenCancelled() {
        writer.write("s", Batch.text("a", "b", "c"));

        StepVerifier.create(reader.followFlux("s", 0).map(Chunk::text), 1)
                .expectNext("a")
                .thenRequest(3)
                .expectNext("b", "c")
                .then(() -> writer.write("s", Batch.text("d", "e")))
                .expectNext("d")
                .thenCancel()
                .verify();

        assertThat(node.reader().followers()).isZero();
        assertThat(node.reader().tails()).isZero();
    }

    @Test
    void aFluxEndsWithoutFurtherDemand() {
        writer.write("done", Batch.text("a").thenComplete());
        writer.append("failed", "a");

        StepVerifier.create(reader.followFlux("done", 0), 1).expectNextCount(1).verifyComplete();
        StepVerifier.create(reader.followFlux("failed", 0), 1)
                .expectNextCount(1)
                .then(() -> writer.fail("failed", "why"))
                .verifyError(StreamEndedException.class);
    }

    @Test
    void aFluxGoesOnAfterItsTurnOnAThreadHasRunOut() {
        writer.write("s", Batch.text(numbers(0, 30_000)).thenComplete());

        assertThat(texts(reader.followFlux("s", 0).collectList().block())).isEqualTo(numbers(0, 30_000));
    }

    @Test
    void subscribersThatBlockDoNotStallOthers() throws Exception {
        writer.write("s", Batch.text("a").thenComplete());
        int blocking = Runtime.getRuntime().availableProcessors() + 8;
        CyclicBarrier all = new CyclicBarrier(blocking + 1);

        for (int i = 0; i < blocking; i++) {
            reader.followFlux("s", 0)
                    .flatMap(chunk -> Mono.fromCallable(all::await))
                    .subscribe();
        }

        all.await();
        assertThat(reader.followFlux("s", 0).count().block()).isOne();
    }

    @Test
    void aRunIsListedNewestFirstInPages() {
        List.of("run", "run/a", "run-2/x", "other/x", "run/b/c", "run/gone").forEach(name -> writer.append(name, "x"));
        writer.delete("run/gone");

        List<StreamInfo> first = reader.list("run", 2);

        assertThat(first).extracting(StreamInfo::name).containsExactly("run/b/c", "run/a");
        assertThat(reader.list("run", first.get(1).id(), 2))
                .extracting(StreamInfo::name)
                .containsExactly("run");
        assertThat(reader.latest("run")).contains(first.get(0));
        assertThat(reader.latest("none")).isEmpty();
    }

    @Test
    void aJsonChunkDecodesAsARecordATreeOrAGenericType() {
        record Step(String tool, int tries) {}
        writer.appendJson("s", new Step("søk", 2));
        writer.appendJson("s", List.of(1, 2));

        List<Chunk> chunks = reader.page("s", 0, 2).chunks();

        assertThat(chunks.get(0).json(Step.class)).isEqualTo(new Step("søk", 2));
        assertThat(chunks.get(0).json().get("tries").intValue()).isEqualTo(2);
        assertThat(chunks.get(1).json(new TypeReference<List<Long>>() {})).containsExactly(1L, 2L);
    }
}

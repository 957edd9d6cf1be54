package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static dev.workflowstream.WritingTest.assertConflict;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.internal.node.Node;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class ProducerTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node();
    final StreamReader reader = node.reader();
    final StreamWriter writer = node.writer();
    final Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();

    @Test
    void aPipeCreatesItsStreamAtOnceAndCompletesIt() {
        CompletionStage<StreamInfo> piped = writer.pipeText("s", source.asFlux());
        assertThat(reader.info("s").orElseThrow().state()).isEqualTo(StreamState.OPEN);

        List.of("a", "", "x\uD83D", "\uDE00", "\uD83D", "\uDE00y")
                .forEach(token -> source.tryEmitNext(token).orThrow());
        source.tryEmitComplete().orThrow();

        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.follow("s", 0))).containsExactly("a", "", "x", "😀", "😀y");
        assertThat(node.producers()).isZero();
    }

    @Test
    void bytesAndJsonArePipedToo() {
        end(writer.pipeBytes("bytes", Flux.just(bytes("a"), bytes("b"))));
        end(writer.pipeJson("json", Flux.just(Map.of("a", 1), "b")));

        assertThat(texts(reader.follow("bytes", 0))).containsExactly("a", "b");
        assertThat(texts(reader.follow("json", 0))).containsExactly("{\"a\":1}", "\"b\"");
    }

    @Test
    void aSourceThatFailsLeavesItsChunksAndAFailedStream() {
        StreamInfo thrown =
                end(writer.pipeText("s", Flux.just("a", "b").concatWith(Flux.error(new IOException("no model")))));
        StreamInfo halfAnEmoji = end(writer.pipeText("t", Flux.just("a", "\uD83D")));

        assertThat(thrown)
                .extracting(StreamInfo::state, StreamInfo::reason, StreamInfo::lastIndex)
                .containsExactly(StreamState.FAILED, "IOException: no model", 1L);
        assertThat(halfAnEmoji.reason()).contains("lone surrogate");
    }

    @Test
    void aRefusedChunkFailsThePipeWithoutAHole() {
        writer.create("s", StreamOptions.json());

        StreamInfo ended = end(writer.pipeBytes("s", Flux.range(0, 5000).map(i -> bytes(i == 10 ? "{" : "" + i))));

        assertThat(ended.state()).isEqualTo(StreamState.FAILED);
        assertThat(ended.reason()).contains("not valid JSON");
        assertThat(texts(reader.read("s", 0))).isEqualTo(numbers(0, 10));
    }

    @Test
    void aPipeStopsAskingWhileItsChunksAreUncommitted() {
        StreamProducer producer = writer.produce("s", StreamOptions.binary());
        OpenTransaction lock = cluster.openTransaction(() -> writer.append("s", bytes("first")));
        AtomicInteger emitted = new AtomicInteger();

        CompletionStage<StreamInfo> piped = producer.pipeBytes(
                Flux.range(0, 200).map(i -> new byte[100_000]).doOnNext(item -> emitted.incrementAndGet()));

        await().during(Duration.ofMillis(200)).until(emitted::get, count -> count > 0 && count < 10);
        lock.end(true);
        assertThat(end(piped).lastIndex()).isEqualTo(200);
    }

    @Test
    void aSourceThatBlocksDoesNotHoldTheCallerAndAHotOneLosesNothing() {
        CountDownLatch release = new CountDownLatch(1);
        Sinks.Many<String> hot = Sinks.many().multicast().directBestEffort();

        CompletionStage<StreamInfo> blocking =
                writer.pipeText("blocking", Mono.fromCallable(() -> "" + release.await(60, SECONDS)));
        CompletionStage<StreamInfo> fed = writer.pipeText("hot", hot.asFlux());
        hot.tryEmitNext("a").orThrow();
        hot.tryEmitComplete().orThrow();
        release.countDown();

        assertThat(List.of(end(blocking).lastIndex(), end(fed).lastIndex())).containsOnly(0L);
        assertThat(texts(reader.read("blocking", 0))).containsExactly("true");
    }

    @Test
    void cancelOnAnotherNodeDisposesASilentSourceAndKeepsItsOutput() {
        CompletionStage<StreamInfo> piped = writer.pipeText("s", source.asFlux());
        source.tryEmitNext("a").orThrow();
        reader.follow("s", 0).iterator().next();

        cluster.node().writer().cancel("s");

        assertThat(end(piped))
                .extracting(StreamInfo::state, StreamInfo::lastIndex)
                .containsExactly(StreamState.CANCELLED, 0L);
        assertThat(source.currentSubscriberCount()).isZero();
    }

    @Test
    void aDeletedStreamStopsItsPipeAndDoesNotComeBack() {
        CompletionStage<StreamInfo> piped = writer.pipeText("s", source.asFlux());

        writer.delete("s");
        var unused = source.tryEmitNext("late");

        assertThatThrownBy(() -> end(piped)).hasCauseInstanceOf(StreamNotFoundException.class);
        assertThat(reader.info("s")).isEmpty();
    }

    @Test
    void aBlockingProducerCannotSucceedAfterAnException() {
        assertThatThrownBy(() -> {
                    try (StreamProducer producer = writer.produce("thrown", StreamOptions.text())) {
                        producer.append("a");
                        Thread.currentThread().interrupt();
                        throw new IOException();
                    }
                })
                .isInstanceOf(IOException.class)
                .hasNoSuppressedExceptions();
        assertThat(Thread.interrupted()).isTrue();
        try (StreamProducer producer = writer.produce("swallowed", StreamOptions.text())) {
            assertThatThrownBy(() -> producer.append("\uD83D")).isInstanceOf(InvalidStreamInputException.class);
            assertThatThrownBy(producer::complete).hasMessageContaining("earlier write failed");
        }
        try (StreamProducer producer = writer.produce("fine", StreamOptions.json())) {
            producer.appendJson(1);
            producer.complete();
        }

        assertThat(Stream.of("thrown", "swallowed", "fine")
                        .map(name -> reader.info(name).orElseThrow().state()))
                .containsExactly(StreamState.FAILED, StreamState.FAILED, StreamState.COMPLETED);
    }

    @Test
    void aRetriedStepTakesOverAndTheEarlierProducerIsFenced() {
        StreamWriter other = cluster.node().writer();
        StreamProducer first = writer.produce("s", StreamOptions.text());
        first.append("a");
        assertConflict(Conflict.PRODUCER, () -> other.produce("s", StreamOptions.text()));
        assertConflict(
                Conflict.MEDIA_TYPE,
                () -> other.produce("s", StreamOptions.json().takeOver()));

        StreamProducer second = other.produce("s", StreamOptions.text().takeOver());

        assertThat(second.info().nextIndex()).isOne();
        assertConflict(Conflict.PRODUCER, () -> first.append("stale"));
        first.close();
        assertThat(end(second.pipeText(Flux.just("b"))).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.follow("s", 0))).containsExactly("a", "b");
    }

    @Test
    void aSilentProducerKeepsItsLeaseAndItsFollowers() {
        Node brief = cluster.node(settings -> {
            settings.setLeaseTime(Duration.ofSeconds(3));
            settings.getDeadlines().setIdle(Duration.ofMillis(200));
        });
        StreamProducer producer = brief.writer().produce("s", StreamOptions.text());
        brief.writer().create("unowned", StreamOptions.text());
        ChunkCursor cursor = brief.reader().follow("s", 0);

        assertThat(cursor.poll(Duration.ofMillis(3500))).isEqualTo(new ChunkCursor.Poll(Optional.empty(), false));

        assertThat(producer.append("a")).isZero();
        assertThatThrownBy(() -> texts(brief.reader().follow("unowned", 0)))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContaining("deadlines.idle");
    }

    @Test
    void aProducerThatWakesAfterItsLeaseCannotAppendAndItsStreamFails() {
        StreamProducer paused = writer.produce("s", StreamOptions.text());
        paused.append("a");
        ChunkCursor cursor = cluster.node().reader().follow("s", 1);

        cluster.jdbc.update(cluster.sql("update {schema}.stream set lease_until = now()"));

        assertThatThrownBy(() -> paused.append("b"))
                .isInstanceOfAny(StreamConflictException.class, StreamEndedException.class);
        assertThatThrownBy(() -> texts(cursor))
                .isInstanceOf(StreamEndedException.class)
                .hasMessageContainingAll("FAILED", "lease", "index 1");
        await().until(() -> !paused.isActive());
    }

    @Test
    void onlyOneOfManyRacersOpensAStreamInAnIdleRun() throws Exception {
        List<StreamWriter> writers = List.of(writer, cluster.node().writer());
        StreamOptions alone = StreamOptions.text().onlyIfRunIsIdle();
        OpenTransaction uncommitted = cluster.openTransaction(() -> writer.create("chat/rolled-back", alone));
        List<CompletableFuture<WriteResult>> racers = IntStream.range(0, 12)
                .mapToObj(i ->
                        writers.get(i % 2).writeAsync("chat/" + i, Batch.text().creating(alone)))
                .toList();

        uncommitted.end(false);

        assertThat(racers.stream()
                        .map(racer -> racer.handle((result, error) -> error).join()))
                .filteredOn(Objects::nonNull)
                .hasSize(11)
                .allMatch(StreamConflictException.class::isInstance);
        writer.complete(reader.latest("chat").orElseThrow().name());
        assertThat(writer.create("chat/next", alone))
                .isEqualTo(reader.latest("chat").orElseThrow());
    }

    private static StreamInfo end(CompletionStage<StreamInfo> piped) {
        return piped.toCompletableFuture().orTimeout(60, SECONDS).join();
    }
}

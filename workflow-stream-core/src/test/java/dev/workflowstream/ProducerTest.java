package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static dev.workflowstream.WritingTest.assertConflict;
import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.internal.node.Node;
import io.micrometer.context.ContextRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.transaction.TransactionDefinition;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class ProducerTest {

    private static final ThreadLocal<String> USER = new ThreadLocal<>();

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
        assertThat(node.producers().count()).isZero();
    }

    @Test
    void aFollowerOfAStreamThatWasJustClaimedNeverGetsAnEarlierOneOfItsName() {
        writer.produce("s", StreamOptions.text()).append("old");
        writer.delete("s");
        writer.write("s", Batch.text("new").thenComplete());

        assertThat(texts(reader.follow("s", 0))).containsExactly("new");
    }

    @Test
    void nothingIsKeptOfAnAnswerThatWasDeleted() {
        end(writer.pipeText("s", Flux.just("secret")));
        await().until(() -> node.producers().count() == 0);
        assertThat(node.producers().bytesHeld()).isPositive();

        writer.delete("s");

        assertThat(node.producers().bytesHeld()).isZero();
    }

    @Test
    void aClaimThatNobodyFollowsLeavesNoTail() {
        end(writer.pipeText("s", Flux.just("a")));

        await().until(() -> node.reader().tails() == 0 && node.reader().tailBytes() == 0);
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
        OpenTransaction lock = cluster.blockReads();
        AtomicInteger emitted = new AtomicInteger();

        AtomicLong requested = new AtomicLong();
        CompletionStage<StreamInfo> piped = producer.pipeBytes(Flux.range(0, 200)
                .map(i -> new byte[100_000])
                .doOnRequest(requested::addAndGet)
                .doOnNext(item -> emitted.incrementAndGet()));

        cluster.awaitBlockedQuery("");
        await().until(() -> emitted.get() > 5 && emitted.get() == requested.get());
        assertThat(emitted).hasValueLessThan(10);
        lock.end(true);
        assertThat(end(piped).lastIndex()).isEqualTo(199);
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

    /** Restoring the caller's context on the subscribing thread takes until the caller has waited, or has gone on. */
    @Test
    void aHotSourceLosesNothingHoweverLateItsSubscriberIs() {
        Sinks.Many<String> hot = Sinks.many().multicast().directBestEffort();
        Thread caller = Thread.currentThread();
        CountDownLatch fed = new CountDownLatch(1);
        ContextRegistry.getInstance()
                .registerThreadLocalAccessor(
                        "late",
                        () -> Thread.currentThread().equals(caller) ? "late" : null,
                        value -> assertThatCode(() -> fed.await(300, MILLISECONDS))
                                .doesNotThrowAnyException(),
                        () -> {});
        CompletionStage<StreamInfo> piped;
        try {
            piped = writer.pipeText("s", hot.asFlux());
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("late");
        }

        var unused = hot.tryEmitNext("a");
        hot.tryEmitComplete().orThrow();
        fed.countDown();

        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.read("s", 0))).containsExactly("a");
    }

    @Test
    void aSourceThatReadsASilentSocketDoesNotHoldTheCaller() throws IOException {
        java.nio.channels.Pipe silent = java.nio.channels.Pipe.open();
        try (var in = silent.source();
                var out = silent.sink()) {
            CompletionStage<StreamInfo> piped =
                    writer.pipeText("s", Mono.fromCallable(() -> "" + in.read(ByteBuffer.allocate(1))));

            out.write(ByteBuffer.allocate(1));

            assertThat(end(piped).lastIndex()).isZero();
        }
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
    void whileAPipeRunsNobodyElseCanAppendOrCompleteAndItsAnswerIsWhole() {
        CompletionStage<StreamInfo> piped = writer.pipeText("s", source.asFlux());
        source.tryEmitNext("a").orThrow();
        StreamWriter other = cluster.node().writer();

        for (StreamWriter intruder : List.of(writer, other)) {
            assertConflict(Conflict.PRODUCER, () -> intruder.append("s", "x"));
            assertConflict(Conflict.PRODUCER, () -> intruder.complete("s"));
            assertConflict(
                    Conflict.PRODUCER, () -> intruder.write("s", Batch.text().thenComplete()));
        }
        assertConflict(Conflict.PRODUCER, () -> cluster.transaction.execute(status -> writer.append("s", "x")));
        source.tryEmitNext("b").orThrow();
        source.tryEmitComplete().orThrow();

        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.follow("s", 0))).containsExactly("a", "b");
    }

    @Test
    void aProducersBatchesKeepTheirConditionsAndTheirOrder() {
        try (StreamProducer producer = writer.produce("s", StreamOptions.text())) {
            assertThat(producer.write(Batch.text("a", "b").at(0)).lastIndex()).isOne();
            assertThat(producer.write(Batch.text("a", "b").at(0)).repeated()).isTrue();
            assertThat(producer.append("c")).isEqualTo(2);
            assertThat(producer.write(Batch.text("d").sentBy("w", 0, 0)).senderNumber())
                    .isZero();
            assertThat(producer.write(Batch.text("d").sentBy("w", 0, 0)).repeated())
                    .isTrue();
            assertThat(producer.write(Batch.text("e").thenComplete()).state()).isEqualTo(StreamState.COMPLETED);
            assertThat(producer.isActive()).isFalse();
            assertThat(producer.complete().lastIndex()).isEqualTo(4);
        }
        assertThat(texts(reader.follow("s", 0))).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void threadsThatShareAProducerEachGetTheirOwnIndex() throws Exception {
        StreamProducer producer = writer.produce("s", StreamOptions.text());
        String[] acknowledged = new String[400];
        List<Callable<Object>> appends = numbers(0, 400).stream()
                .map(text -> Executors.callable(() -> {
                    acknowledged[(int) producer.append(text)] = text;
                }))
                .toList();

        cluster.threads.invokeAll(appends);
        producer.complete();

        assertThat(texts(reader.follow("s", 0))).containsExactly(acknowledged);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aProducerThatIsDroppedFailsItsStreamAndSaysWhereItWasMade(CapturedOutput output) {
        writer.produce("dropped", StreamOptions.text()).append("a");
        CompletionStage<StreamInfo> piped = writer.pipeText("piped", source.asFlux());

        await().until(() -> {
            System.gc();
            return reader.info("dropped").orElseThrow().state() == StreamState.FAILED;
        });

        assertThat(output).contains("'dropped' was dropped", "aProducerThatIsDroppedFailsItsStream");
        source.tryEmitComplete().orThrow();
        assertThat(end(piped).state()).isEqualTo(StreamState.COMPLETED);
    }

    @Test
    void anEventLoopStartsPipesWithoutWaitingForTheDatabaseOrTheSource() {
        writer.produce("taken", StreamOptions.text()).pipeText(Flux.never());
        Sinks.Many<String> hot = Sinks.many().multicast().directBestEffort();
        CountDownLatch release = new CountDownLatch(1);
        OpenTransaction lock = cluster.blockReads();

        List<CompletionStage<StreamInfo>> piped = Mono.fromSupplier(() -> {
                    var started = List.of(
                            writer.pipeText("hot", Flux.merge(hot.asFlux(), Flux.empty())),
                            writer.pipeText("blocking", Mono.fromCallable(() -> "" + release.await(60, SECONDS))),
                            writer.pipeText("taken", Flux.just("x")));
                    List.of("a", "b").forEach(token -> hot.tryEmitNext(token).orThrow());
                    hot.tryEmitComplete().orThrow();
                    return started;
                })
                .subscribeOn(Schedulers.parallel())
                .block(PATIENCE);
        lock.end(true);
        release.countDown();

        assertThat(end(piped.get(0)).state()).isEqualTo(StreamState.COMPLETED);
        assertThat(texts(reader.follow("hot", 0))).containsExactly("a", "b");
        assertThat(end(piped.get(1)).lastIndex()).isZero();
        assertThatThrownBy(() -> end(piped.get(2))).hasCauseInstanceOf(StreamConflictException.class);
    }

    @Test
    void aSourceRunsWithItsCallersContext() {
        ContextRegistry.getInstance().registerThreadLocalAccessor("user", USER);
        USER.set("owner");
        try (var closing = MDC.putCloseable("request", "42")) {
            end(writer.pipeText(
                    "s",
                    Flux.deferContextual(context -> Flux.just(MDC.get("request"), USER.get(), context.get("user")))));
        } finally {
            USER.remove();
            ContextRegistry.getInstance().removeThreadLocalAccessor("user");
        }

        assertThat(texts(reader.follow("s", 0))).containsExactly("42", "owner", "owner");
    }

    @Test
    void aStaleSnapshotCannotOpenASecondStreamInAnIdleRun() {
        StreamOptions alone = StreamOptions.text().onlyIfRunIsIdle();
        cluster.transaction.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);

        assertThatThrownBy(() -> cluster.transaction.executeWithoutResult(status -> {
                    reader.latest("chat");
                    cluster.openTransaction(() -> writer.create("chat/1", alone))
                            .end(true);
                    writer.create("chat/2", alone);
                }))
                .hasMessageContaining("serialize");

        assertThat(reader.list("chat", 10)).extracting(StreamInfo::name).containsExactly("chat/1");
    }

    @Test
    void anExpiredStreamDoesNotKeepItsRunBusy() {
        StreamOptions alone = StreamOptions.text().onlyIfRunIsIdle();
        writer.create("chat/1", alone);
        cluster.jdbc.update(cluster.sql("update {schema}.stream set expires_at = now()"));

        assertThat(writer.create("chat/2", alone).state()).isEqualTo(StreamState.OPEN);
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

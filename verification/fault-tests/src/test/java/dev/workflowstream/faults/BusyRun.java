package dev.workflowstream.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.RunEvent;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * A run that is written and read in every way until the test ends it. Answers are piped into it, the nodes take turns
 * to append to its log and to add short streams, and each node follows the answers, the log and the run.
 */
final class BusyRun {

    private static final int ANSWERS = 2;

    final String log;
    private final String run;
    private final List<FaultNode> nodes;
    private final Answers answers;
    private final AtomicInteger steps = new AtomicInteger();
    private final CompletableFuture<Void> writing;
    private final CompletableFuture<Integer> streamCount = new CompletableFuture<>();
    private final List<CompletableFuture<List<String>>> logFollowers = new ArrayList<>();
    private final List<CompletableFuture<List<RunEvent>>> runFollowers = new ArrayList<>();
    private final StreamPosition early;
    private volatile boolean ending;

    BusyRun(String run, FaultNode one, FaultNode other) {
        this.run = run;
        log = run + "/log";
        nodes = List.of(one, other);
        answers = new Answers(run, ANSWERS, one.writer(), one.reader(), other.reader());
        step();
        try (ChunkCursor cursor = other.reader().follow(log, 0)) {
            Waits.take(cursor, 1);
            early = cursor.position();
        }
        for (FaultNode node : nodes) {
            logFollowers.add(node.reader()
                    .followFlux(log, 0)
                    .map(Chunk::text)
                    .collectList()
                    .toFuture());
            runFollowers.add(untilAllHaveEnded(node.reader().followRunFlux(run))
                    .collectList()
                    .toFuture());
        }
        writing = Flux.interval(Duration.ofMillis(250))
                .onBackpressureDrop()
                .takeWhile(tick -> !ending)
                .publishOn(Schedulers.boundedElastic(), 1)
                .doOnNext(tick -> step())
                .then()
                .toFuture();
    }

    /** The log ends last, so by then the number of streams is known. */
    private Flux<RunEvent> untilAllHaveEnded(Flux<RunEvent> events) {
        AtomicInteger ends = new AtomicInteger();
        return events.takeUntil(
                event -> event.type() != RunEvent.Type.CHUNK && ends.incrementAndGet() == streamCount.getNow(-1));
    }

    private void step() {
        int step = steps.get();
        StreamWriter writer = nodes.get(step % nodes.size()).writer();
        write(writer, log, Batch.text(Chunks.text(step)).at(step));
        write(writer, stepStream(step), Batch.text(Chunks.text(step)).at(0).thenComplete());
        steps.incrementAndGet();
    }

    /** A batch that names its index is safe to repeat. No other failure is allowed. */
    private static void write(StreamWriter writer, String stream, Batch batch) {
        Waits.patiently()
                .ignoreException(UnknownOutcomeException.class)
                .until(() -> writer.write(stream, batch) != null);
    }

    private String stepStream(int step) {
        return run + "/step-" + step;
    }

    /** Waits until each node has written again, and each answer has more tokens. */
    void awaitProgress() {
        int before = steps.get();
        Waits.until(() -> steps.get() > before + nodes.size() || writing.isDone());
        writing.getNow(null);
        answers.awaitTokens(2);
    }

    /**
     * Ends everything. Every follower, and one that resumes from the first chunk's position, got just what was written.
     */
    void assertWhole() {
        StreamReader reader = nodes.get(1).reader();
        ending = true;
        assertThat(writing).succeedsWithin(Waits.PATIENCE);
        answers.assertWhole(reader);
        streamCount.complete(ANSWERS + 1 + steps.get());
        nodes.get(0).writer().complete(log);

        List<String> logged = Chunks.texts(0, steps.get());
        logFollowers.forEach(
                each -> assertThat(each).succeedsWithin(Waits.PATIENCE).isEqualTo(logged));
        assertThat(reader.follow(early).stream().map(Chunk::text)).isEqualTo(logged.subList(1, logged.size()));

        List<String> newestFirst =
                reader.list(run, 1000).stream().map(StreamInfo::name).toList();
        assertThat(newestFirst)
                .hasSize(streamCount.join())
                .filteredOn(name -> name.contains("/step-"))
                .isEqualTo(Stream.iterate(steps.get() - 1, step -> step >= 0, step -> step - 1)
                        .map(this::stepStream)
                        .toList());
        Map<String, List<String>> stored = new HashMap<>();
        newestFirst.forEach(name -> stored.put(
                name,
                Stream.concat(reader.read(name, 0).stream().map(Chunk::text), Stream.of("END"))
                        .toList()));
        for (CompletableFuture<List<RunEvent>> follower : runFollowers) {
            assertThat(follower).succeedsWithin(Waits.PATIENCE);
            assertThat(byStream(follower.join())).isEqualTo(stored);
        }
    }

    private static Map<String, List<String>> byStream(List<RunEvent> events) {
        return events.stream()
                .collect(groupingBy(
                        RunEvent::stream,
                        mapping(
                                event -> event.type() == RunEvent.Type.CHUNK
                                        ? event.chunk().text()
                                        : event.type().name(),
                                toList())));
    }
}

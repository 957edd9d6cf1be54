package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.StreamWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.util.retry.Retry;

/**
 * Model answers that are piped at 50 tokens a second until the test ends them, each followed through every given
 * reader.
 */
final class Answers {

    private record Answer(
            String stream,
            AtomicInteger emitted,
            CompletableFuture<StreamInfo> end,
            List<CompletableFuture<List<String>>> followed) {}

    private final List<Answer> answers = new ArrayList<>();
    private volatile boolean ending;

    Answers(String run, int count, StreamWriter writer, StreamReader... followers) {
        for (int i = 0; i < count; i++) {
            String stream = run + "/" + i;
            AtomicInteger emitted = new AtomicInteger();
            Flux<String> source = Flux.range(0, Integer.MAX_VALUE)
                    .delayElements(Duration.ofMillis(20))
                    .takeWhile(index -> !ending)
                    .map(index -> token(stream, emitted.getAndIncrement()));
            answers.add(new Answer(
                    stream,
                    emitted,
                    writer.pipeText(stream, source).toCompletableFuture(),
                    Stream.of(followers)
                            .map(follower ->
                                    resuming(follower, stream).collectList().toFuture())
                            .toList()));
        }
    }

    /** Past {@code deadlines.page} a follower is told where to resume, and this one does. */
    private static Flux<String> resuming(StreamReader reader, String stream) {
        AtomicReference<StreamPosition> position = new AtomicReference<>(StreamPosition.start(stream, 0));
        return Flux.defer(() -> reader.followFlux(position.get()))
                .retryWhen(Retry.indefinitely()
                        .filter(StreamUnavailableException.class::isInstance)
                        .doBeforeRetry(signal -> position.set(
                                ((StreamException) signal.failure()).position().orElseThrow())))
                .map(Chunk::text);
    }

    private static String token(String stream, int index) {
        return stream + ":" + index;
    }

    /** Waits until each source has emitted so many more tokens. */
    Answers awaitTokens(int more) {
        List<Integer> before =
                answers.stream().map(answer -> answer.emitted().get()).toList();
        Waits.patiently()
                .atMost(Waits.PATIENCE.plusMillis(40L * more))
                .until(() -> IntStream.range(0, answers.size())
                        .allMatch(i -> answers.get(i).emitted().get() >= before.get(i) + more));
        return this;
    }

    /** Ends the sources, and returns what their pipes report. */
    List<StreamInfo> end() {
        ending = true;
        return answers.stream()
                .map(answer -> answer.end().orTimeout(60, TimeUnit.SECONDS).join())
                .toList();
    }

    /** Each was reported complete, and is stored and was followed exactly as its source emitted it. */
    void assertWhole(StreamReader reader) {
        assertThat(end()).extracting(StreamInfo::state).containsOnly(StreamState.COMPLETED);
        for (Answer answer : answers) {
            List<String> emitted = IntStream.range(0, answer.emitted().get())
                    .mapToObj(index -> token(answer.stream(), index))
                    .toList();
            answer.followed()
                    .forEach(each ->
                            assertThat(each).succeedsWithin(Waits.PATIENCE).isEqualTo(emitted));
            Waits.until(() -> reader.info(answer.stream())
                    .filter(info -> info.state() != StreamState.OPEN)
                    .isPresent());
            assertThat(reader.follow(answer.stream(), 0).stream().map(Chunk::text))
                    .isEqualTo(emitted);
        }
    }
}

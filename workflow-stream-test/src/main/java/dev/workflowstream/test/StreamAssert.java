package dev.workflowstream.test;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.assertj.core.api.AbstractAssert;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ListAssert;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/**
 * AssertJ assertions on a stream. A pipe runs in the background, so each waits for the stream to get there, for ten
 * seconds unless {@link #within} says otherwise. It fails at once if the stream has ended another way.
 */
public final class StreamAssert extends AbstractAssert<StreamAssert, String> {

    private static final Duration POLL = Duration.ofMillis(5);

    private final StreamReader reader;
    private Duration patience = Duration.ofSeconds(10);

    private StreamAssert(StreamReader reader, String stream) {
        super(stream, StreamAssert.class);
        this.reader = reader;
    }

    /** Begins assertions on the stream of this name. */
    public static StreamAssert assertThatStream(StreamReader reader, String stream) {
        return new StreamAssert(reader, stream);
    }

    /** Sets how long each of the following assertions waits. */
    public StreamAssert within(Duration patience) {
        this.patience = patience;
        return this;
    }

    /** It ends as {@code COMPLETED}. */
    public StreamAssert isCompleted() {
        return reaches("be COMPLETED", info -> info.state() == StreamState.COMPLETED);
    }

    /** It ends as {@code CANCELLED}. */
    public StreamAssert isCancelled() {
        return reaches("be CANCELLED", info -> info.state() == StreamState.CANCELLED);
    }

    /** It ends as {@code FAILED}, with a reason that contains this text. */
    public StreamAssert hasFailedWith(String text) {
        return reaches(
                "be FAILED with \"" + text + "\"",
                info -> info.reason() != null && info.reason().contains(text));
    }

    /** It gets at least so many chunks, whether or not it ends. */
    public StreamAssert hasAtLeast(long chunks) {
        return reaches("have at least " + chunks + " chunks", info -> info.nextIndex() >= chunks);
    }

    /** Goes on with the chunks that it has now, as text. */
    public ListAssert<String> texts() {
        return chunks(Chunk::text);
    }

    /** Goes on with the chunks that it has now, as the app's JSON mapper reads them. */
    public <T> ListAssert<T> values(Class<T> type) {
        return chunks(chunk -> chunk.json(type));
    }

    private <T> ListAssert<T> chunks(Function<Chunk, T> decode) {
        reaches("exist", info -> true);
        try (ChunkCursor cursor = reader.read(actual, StreamPosition.FIRST_KEPT)) {
            List<T> values = cursor.stream().map(decode).toList();
            return Assertions.assertThat(values).as("the chunks of stream '%s'", actual);
        }
    }

    private StreamAssert reaches(String expectation, Predicate<StreamInfo> goal) {
        Predicate<StreamInfo> decided = goal.or(info -> info.state() != StreamState.OPEN);
        Optional<StreamInfo> seen = reader.info(actual);
        String waited = "";
        if (seen.filter(decided).isEmpty()) {
            try {
                // On this thread, which may have a transaction that has written the stream.
                seen = Awaitility.await()
                        .pollInSameThread()
                        .dontCatchUncaughtExceptions()
                        .pollDelay(Duration.ZERO)
                        .pollInterval(POLL)
                        .atMost(patience.plus(POLL))
                        .until(
                                () -> reader.info(actual),
                                info -> info.filter(decided).isPresent());
            } catch (ConditionTimeoutException e) {
                seen = reader.info(actual);
                waited = "after " + patience.toMillis() + " ms ";
            }
        }
        if (seen.filter(goal).isEmpty()) {
            throw failure(
                    "Expected stream '%s' to %s, but %s%s",
                    actual,
                    expectation,
                    waited,
                    seen.map(StreamAssert::describe).orElse("there is no such stream"));
        }
        return this;
    }

    private static String describe(StreamInfo info) {
        return "it is " + info.state() + " with " + info.nextIndex() + " chunks"
                + (info.reason() == null ? "" : ": " + info.reason());
    }
}

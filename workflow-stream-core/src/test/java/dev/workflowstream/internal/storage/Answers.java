package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The values that the reading classes are handed, for their unit tests. Each chunk is its own index, as text. */
public final class Answers {

    public static final String STREAM = "s";
    public static final long ID = 7;
    public static final long ERA = 100;

    private Answers() {}

    public static Head open(long chunks) {
        return head(ID, ERA, chunks, StreamState.OPEN);
    }

    public static Head head(long id, long era, long chunks, StreamState state) {
        Instant time = Instant.EPOCH;
        StreamInfo info = new StreamInfo(
                id,
                STREAM,
                "text/plain",
                ContentKind.TEXT,
                state,
                null,
                chunks - 1,
                0,
                time,
                time,
                null,
                null,
                null,
                era,
                0);
        return new Head(info, false, false, Map.of());
    }

    /** Of a plain append to the stream. */
    public static Outcome appended(long era, long nextIndex) {
        return Outcome.appended(ID, era, nextIndex);
    }

    /** One for each chunk from {@code from} up to {@code to}. */
    public static List<Segment> segments(long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(index -> Segment.pack(List.of(Long.toString(index).getBytes(UTF_8)))
                        .get(0))
                .toList();
    }

    public static Page page(Head head, long start, long from, long to) {
        return new Page(head, start, from, segments(from, to));
    }
}

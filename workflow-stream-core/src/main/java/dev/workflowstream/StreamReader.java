package dev.workflowstream;

import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Reads streams, from any node and any index. No method loads a whole stream. Safe for use by many threads.
 *
 * <p>A negative {@code startIndex} counts from the end: -1 is the last chunk, and one that reaches past the beginning
 * means the first chunk that is kept. A reader that needs a {@linkplain StreamWriter#trim trimmed} chunk gets a
 * {@link StreamGoneException}. Inside a Spring transaction, {@code info}, {@code list}, {@code page}, {@code read} and
 * {@code readBackwards} run on the caller's connection and see its writes. Following never does.
 */
public interface StreamReader {

    /** Describes a stream without reading any chunk or renewing its idle TTL. */
    Optional<StreamInfo> info(String stream);

    /**
     * Lists a run's streams, newest first, and reads no chunk.
     *
     * @param beforeId the {@link StreamInfo#id()} of the previous page's last stream, or {@link Long#MAX_VALUE}
     * @param limit the most streams to return, from 1 to 1,000
     */
    List<StreamInfo> list(String run, long beforeId, int limit);

    /** Lists the newest {@code limit} streams of a run, newest first. */
    default List<StreamInfo> list(String run, int limit) {
        return list(run, Long.MAX_VALUE, limit);
    }

    /** Finds the stream that was created last in a run. */
    default Optional<StreamInfo> latest(String run) {
        return list(run, 1).stream().findFirst();
    }

    /**
     * Reads one page. It holds at most {@code maxChunks} and {@code page-size} chunks, and at most {@code page-bytes}
     * bytes or one larger chunk.
     *
     * @throws StreamNotFoundException if there is no such stream
     */
    ChunkPage page(String stream, long startIndex, int maxChunks);

    /**
     * Reads up to the tail as of this call, and never waits for a writer. Holds at most {@code page-bytes}, or one
     * larger chunk.
     *
     * @throws StreamNotFoundException if there is no such stream
     */
    ChunkCursor read(String stream, long startIndex);

    /**
     * Reads from {@code startIndex}, or from the last chunk if that comes first, down to the first chunk that was kept
     * as of this call. Holds what {@link #read} holds.
     *
     * @throws StreamNotFoundException if there is no such stream
     */
    ChunkCursor readBackwards(String stream, long startIndex);

    /**
     * Reads history and then live chunks until the stream ends. Iteration finishes only if the stream completed; after
     * the last chunk of a failed or cancelled one it throws {@link StreamEndedException}. An unknown stream is awaited
     * for {@code deadlines.creation}. Holds what {@link #read} holds while it catches up, and nothing once it is live.
     *
     * <p>A start past the tail waits for exactly that index, or finishes at once if the stream has ended. A negative
     * start is resolved once, at the call.
     */
    default ChunkCursor follow(String stream, long startIndex) {
        return follow(StreamPosition.start(stream, startIndex));
    }

    /**
     * Follows from where an earlier cursor stopped.
     *
     * @throws StreamGoneException if the chunks before that position are no longer stored
     */
    ChunkCursor follow(StreamPosition position);

    /** Like {@link #follow(String, long)}, driven by demand. Each subscription follows on its own. */
    default Flux<Chunk> followFlux(String stream, long startIndex) {
        return followFlux(StreamPosition.start(stream, startIndex));
    }

    /** Like {@link #follow(StreamPosition)}, driven by demand. */
    Flux<Chunk> followFlux(StreamPosition position);

    /**
     * Follows a stream from its beginning as bytes: its chunks end to end, with a newline after each JSON value. A read
     * waits for the writer, and returns -1 only if the stream completed. Anything else is an {@code IOException} whose
     * cause is the {@link StreamException}. Close it unless you read to the end.
     *
     * <p>The call itself throws if it cannot begin, as on a trimmed stream. For that, pass a position that starts at
     * {@link StreamPosition#FIRST_KEPT}.
     */
    default InputStream inputStream(String stream) {
        return inputStream(StreamPosition.start(stream, 0));
    }

    /** Like {@link #inputStream(String)}, from a position. */
    InputStream inputStream(StreamPosition position);

    /** Like {@link #follow(StreamPosition)}, without ever blocking: the form to build a transport on. */
    ChunkFeed feed(StreamPosition position);

    /**
     * Follows every stream of a run from its first kept chunk, including those that are created later, until it is
     * closed. A stream that fails or stays quiet does not stop it. Holds what {@link #read} holds, or a larger chunk
     * for each of four streams.
     *
     * <p>Neither {@code deadlines.creation} nor {@code deadlines.idle} applies. A follower that was refused for too
     * many open streams can resume once some have ended. Writers are not affected.
     *
     * @throws InvalidStreamInputException if more than 256 of the run's streams are open at once
     * @throws StreamUnavailableException if {@code memory.followers} has no room for it, now or as it meets more streams
     */
    default RunCursor followRun(String run) {
        return followRun(run, null);
    }

    /**
     * Follows a run from a {@link RunEvent#position()}, or from its beginning if that is null or blank.
     *
     * @throws InvalidStreamInputException if it is not a position in this run
     * @throws StreamGoneException if what comes next was trimmed, deleted in the middle of a stream, or lost
     */
    RunCursor followRun(String run, @Nullable String position);

    /** Like {@link #followRun(String)}, driven by demand. Each subscription follows on its own. */
    default Flux<RunEvent> followRunFlux(String run) {
        return followRunFlux(run, null);
    }

    /** Like {@link #followRun(String, String)}, driven by demand. */
    Flux<RunEvent> followRunFlux(String run, @Nullable String position);

    /** Like {@link #followRun(String, String)}, without ever blocking: the form to build a transport on. */
    RunFeed runFeed(String run, @Nullable String position);
}

package dev.workflowstream;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * Writes streams. Safe for use by many threads; on one node, call order is stream order.
 *
 * <p>A write that returns is committed, unless it joined the caller's Spring transaction, as every blocking write in
 * one does. Async writes, pipes and producers never join. A write that throws stored nothing, unless it throws
 * {@link UnknownOutcomeException}.
 *
 * <p>A write that joins locks its stream until the transaction ends. One that could only wait for its own caller's lock
 * fails at once, as under {@code REQUIRES_NEW}, or a pipe into a stream that the transaction created. A read-only
 * transaction cannot write, and a write in an after-commit callback commits on its own.
 */
public interface StreamWriter {

    /**
     * Runs a publisher of text into a new stream, detached from the caller. The stream exists when this returns, and
     * always ends, even if this process dies. A surrogate pair that is split over two items is joined. On an event loop
     * it does not wait for the database, and a stream that cannot be created fails the result.
     *
     * <p>The pipe asks for no more items while 512 KB of it is not stored, or while all that the node has not stored
     * fills half of {@code memory.producers}. The source is subscribed with the caller's MDC and whatever Micrometer's
     * context propagation knows. Those are also in the Reactor context, for operators on other threads.
     *
     * @return the end that won: {@code COMPLETED}, {@code FAILED} if the source failed or outlasted a shutdown, or
     *     {@code CANCELLED}. It fails if the stream was deleted, taken or handed over, or the end could not be stored.
     *     To stop the pipe, call {@link #cancel}; cancelling this stage does nothing.
     */
    default CompletionStage<StreamInfo> pipeText(String stream, Publisher<String> source) {
        requireNonNull(source, "source");
        return produce(stream, StreamOptions.text()).pipeText(source);
    }

    /** Like {@link #pipeText}, for bytes. */
    default CompletionStage<StreamInfo> pipeBytes(String stream, Publisher<byte[]> source) {
        requireNonNull(source, "source");
        return produce(stream, StreamOptions.binary()).pipeBytes(source);
    }

    /** Like {@link #pipeText}, for values that are stored as JSON. */
    default CompletionStage<StreamInfo> pipeJson(String stream, Publisher<?> source) {
        requireNonNull(source, "source");
        return produce(stream, StreamOptions.json()).pipeJson(source);
    }

    /**
     * Like {@link #pipeBytes}, with a chunk for each read. A read that throws fails the stream. However the stream
     * ends, the source is closed and its read interrupted; if this call throws, the source is untouched.
     *
     * <p>The source is read on a thread of its own, up to 64 KB at a time.
     */
    default CompletionStage<StreamInfo> pipe(String stream, InputStream source) {
        requireNonNull(source, "source");
        return produce(stream, StreamOptions.binary()).pipe(source);
    }

    /**
     * Like {@link #pipe(String, InputStream)}, for a process's standard output. Its standard input is closed. The stream
     * ends when the process has exited and its output is closed, and fails unless the exit code is 0. If the stream ends
     * first, the process and its descendants are asked to stop, and killed after two seconds.
     *
     * <p>A child may keep the output open after the exit. The stream then ends at two seconds of silence: as {@code
     * FAILED} if the child was still writing, and otherwise as if it were not there. Call this right after starting the
     * process, because the JDK closes the output of one that exits earlier, and its children can then write no more.
     *
     * <p>The last 2 KB of standard error go into the reason, and the rest is dropped. To keep it, merge it with {@code
     * ProcessBuilder.redirectErrorStream}.
     */
    default CompletionStage<StreamInfo> pipe(String stream, Process process) {
        return pipe(stream, process, SourceOptions.utf8());
    }

    /** Like {@link #pipe(String, Process)}, with options. */
    CompletionStage<StreamInfo> pipe(String stream, Process process, SourceOptions options);

    /**
     * Like {@link #pipe(String, InputStream)}, with a text chunk for each line of UTF-8. A byte order mark at the start
     * is left out. Malformed bytes fail the stream after the text before them, and the reason gives their line.
     *
     * <p>A line keeps its ending, which is LF, CRLF or CR. A line that ends in CR is stored once the source has had
     * nothing {@linkplain InputStream#available() available} for 20 ms, and an LF that comes later is a chunk of its own.
     * A line over {@code max-chunk-size} takes several chunks.
     */
    default CompletionStage<StreamInfo> pipeLines(String stream, InputStream source) {
        return pipeLines(stream, source, SourceOptions.utf8());
    }

    /** Like {@link #pipeLines(String, InputStream)}, with options such as another charset. */
    default CompletionStage<StreamInfo> pipeLines(String stream, InputStream source, SourceOptions options) {
        requireNonNull(source, "source");
        requireNonNull(options, "options");
        return produce(stream, StreamOptions.text()).pipeLines(source, options);
    }

    /** Like {@link #pipe(String, Process)}, in lines as {@link #pipeLines(String, InputStream)} makes them. */
    default CompletionStage<StreamInfo> pipeLines(String stream, Process process) {
        return pipeLines(stream, process, SourceOptions.utf8());
    }

    /** Like {@link #pipeLines(String, Process)}, with options. */
    CompletionStage<StreamInfo> pipeLines(String stream, Process process, SourceOptions options);

    /**
     * Creates a stream, or adopts an open one that has had no producer, and holds a lease on it.
     *
     * @throws StreamConflictException if it has a producer and the options do not say {@link StreamOptions#takeOver()}
     */
    StreamProducer produce(String stream, StreamOptions options);

    /**
     * Creates an empty stream. Repeating the call returns the stream as it is now.
     *
     * @throws StreamConflictException if it exists with another media type, expiry or retention
     */
    StreamInfo create(String stream, StreamOptions options);

    /** Appends text, creating a {@code text/plain} stream if there is none, and returns the chunk's index. */
    default long append(String stream, String text) {
        return write(stream, Batch.text(text)).lastIndex();
    }

    /**
     * Appends bytes, creating an {@code application/octet-stream} stream if there is none, and returns the chunk's
     * index. A text stream takes them if they are UTF-8, and a JSON stream if they are one JSON value.
     */
    default long append(String stream, byte[] data) {
        return write(stream, Batch.bytes(data)).lastIndex();
    }

    /** Appends a value as JSON, creating an {@code application/json} stream if there is none, and returns its index. */
    default long appendJson(String stream, Object value) {
        return write(stream, Batch.json(Collections.singletonList(value))).lastIndex();
    }

    /** Appends all of the chunks or none, and returns the last one's index. */
    default long appendAll(String stream, List<byte[]> chunks) {
        return write(stream, Batch.bytes(chunks)).lastIndex();
    }

    /** Like {@link #append(String, byte[])}, without waiting for the commit. See {@link #writeAsync}. */
    CompletableFuture<Long> appendAsync(String stream, byte[] data);

    /** Appends all of a batch or none of it, if its conditions hold. */
    WriteResult write(String stream, Batch batch);

    /**
     * Like {@link #write}, without waiting for the commit. It throws at once for input that no stream could take, and
     * blocks only while {@code memory.appends} is full.
     *
     * <p>If it fails, so do the later appends and the {@code complete} of that stream on this node, whichever thread
     * makes them, until {@code join}, {@code get} or a blocking write has thrown the failure to someone. A write {@link
     * Batch#at} an index, {@code fail}, {@code cancel} and {@code delete} still go through, and clear the failure if
     * they succeed. It is never forgotten otherwise.
     */
    CompletableFuture<WriteResult> writeAsync(String stream, Batch batch);

    /**
     * Ends a stream as {@code COMPLETED} and returns the end that won.
     *
     * @throws StreamConflictException if it has a producer, which alone may complete it or append to it
     */
    StreamInfo complete(String stream);

    /**
     * Ends a stream as {@code FAILED} and returns the end that won. The first 4,096 characters of the reason are kept.
     */
    StreamInfo fail(String stream, String reason);

    /**
     * Ends a stream as {@code CANCELLED}, stops its producer on whichever node, and returns the end that won.
     *
     * <p>A pipe's subscription is cancelled even while its source is silent. Items that it had not stored yet, which no
     * reader has seen, are dropped. Blocking code is not interrupted: its next append throws.
     */
    StreamInfo cancel(String stream);

    /**
     * Drops the chunks before an index, whether the stream is open, has a producer or has ended. Indexes do not move,
     * and the space is freed in the background. Safe to repeat.
     *
     * <p>Up to 64 KB of trimmed chunks stay stored beside the first kept one, so use {@link #delete} for data that must
     * be erased. A reader that has fetched a chunk already may still deliver it. Repeating a write {@link Batch#at} a
     * trimmed index is a conflict, because there is nothing to compare it with.
     *
     * @param beforeIndex from 0 to {@link StreamInfo#nextIndex()}, which drops every chunk so far
     * @return the stream, whose {@link StreamInfo#firstIndex()} is {@code beforeIndex} unless more was trimmed earlier
     * @throws InvalidStreamInputException if the index is outside that range
     */
    StreamInfo trim(String stream, long beforeIndex);

    /** Deletes a stream, if there is one. The name is free at once; the chunks are purged in the background. */
    void delete(String stream);

    /**
     * Deletes every stream of a run, then every stream that was created in it meanwhile, and returns how many it deleted.
     * So a stream can stay only if it was created after all the streams that the run had at the call were gone.
     *
     * <p>A stream counts as created when its first write commits. Wait for async writes and open transactions first, if
     * their streams must go too. The run's name stays free for later writes.
     */
    long deleteRun(String run);

    /**
     * Makes every stream that has ended so far, in every run, expire this long after its end, unless it has a retention
     * of its own. Those that ended longer ago are erased at once. It commits as it goes, and never joins a transaction.
     *
     * <p>It waits for a transaction that has changed one of these streams, and fails if that takes longer than
     * {@code deadlines.append}. Then call it again.
     *
     * @return how many streams it applied to
     */
    long expireAllEndedStreams(Duration retention);

    /**
     * Gives one stream, open or ended, a retention of its own, which counts from its end. Does nothing if there is no
     * such stream.
     *
     * @param retention null takes its own away. The stream is then like any other, and an ended one gets this node's
     *     {@code retention}
     */
    void applyRetention(String stream, @Nullable Duration retention);

    /**
     * Whether to refuse a new answer, with 503 and {@code Retry-After}, so that the running ones stay smooth. It is true
     * while many streams wait too long for their commits, and near that limit for only some of the calls. It costs no
     * query. The chat asks it for you, and nothing else is ever refused because of it.
     */
    boolean isOverloaded();
}

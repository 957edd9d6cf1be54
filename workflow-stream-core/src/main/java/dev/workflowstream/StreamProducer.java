package dev.workflowstream;

import java.io.InputStream;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.reactivestreams.Publisher;

/**
 * The owner of an open stream, which holds a lease on it: if this process dies, another node fails the stream.
 *
 * <p>Either hand it a publisher, or append inside try-with-resources and call {@link #complete()} last. Closing it
 * without that fails the stream, so an exception can never look like success. Its writes never join a transaction,
 * and while it has the stream nobody else can append to it or complete it.
 *
 * <p>A producer that is never closed fails its stream when it is garbage collected, and logs where it was made.
 */
public interface StreamProducer extends AutoCloseable {

    /** The stream as this producer found it. After a takeover, {@link StreamInfo#nextIndex()} is where to continue. */
    StreamInfo info();

    /** False once the stream has ended, been deleted or been taken over: time to stop working. */
    boolean isActive();

    /** Appends text and returns its index. */
    default long append(String text) {
        return write(Batch.text(text)).lastIndex();
    }

    /** Appends bytes and returns their index. */
    default long append(byte[] data) {
        return write(Batch.bytes(data)).lastIndex();
    }

    /** Appends a value as JSON and returns its index. */
    default long appendJson(Object value) {
        return write(Batch.json(Collections.singletonList(value))).lastIndex();
    }

    /**
     * Appends a batch, and keeps trying for {@code deadlines.append} if the database is away. Once a write has thrown,
     * the stream may lack a chunk, so this producer can only fail it.
     *
     * @throws StreamEndedException if the stream was cancelled or failed
     * @throws StreamConflictException if it was taken over, or the lease ran out
     */
    WriteResult write(Batch batch);

    /** Like {@link #append(String)}, without waiting for the commit. See {@link #writeAsync}. */
    default CompletableFuture<Long> appendAsync(String text) {
        return writeAsync(Batch.text(text)).thenApply(WriteResult::lastIndex);
    }

    /** Like {@link #append(byte[])}, without waiting for the commit. See {@link #writeAsync}. */
    default CompletableFuture<Long> appendAsync(byte[] data) {
        return writeAsync(Batch.bytes(data)).thenApply(WriteResult::lastIndex);
    }

    /**
     * Like {@link #write}, without waiting for the commit. Call order is stream order. It blocks only while 512 KB is
     * uncommitted, counting 350 bytes more for each call, and keeps trying for {@code deadlines.outage}. The result may be ignored: after a failure, later
     * writes and {@link #complete()} throw.
     */
    CompletableFuture<WriteResult> writeAsync(Batch batch);

    /** Takes the rest of the stream from a publisher, as {@link StreamWriter#pipeText} does. Needs no {@code close}. */
    CompletionStage<StreamInfo> pipeText(Publisher<String> source);

    /** Like {@link #pipeText}, for bytes. */
    CompletionStage<StreamInfo> pipeBytes(Publisher<byte[]> source);

    /** Like {@link #pipeText}, for values that are stored as JSON. */
    CompletionStage<StreamInfo> pipeJson(Publisher<?> source);

    /**
     * Takes the rest of the stream from a source, as {@link StreamWriter#pipe(String, InputStream)} does. A text stream
     * gets whole characters as they arrive, without waiting for the end of a line. Text is decoded as for {@link
     * StreamWriter#pipeLines(String, InputStream)}.
     *
     * <p>A JSON stream gets a value from each line that is not blank, without its ending. A line that is not one JSON
     * value is kept as a JSON string. The stream fails, with the line's number in the reason, at a line over {@code
     * max-chunk-size}, and at a last line that is not JSON and has no ending, which may have been cut short.
     */
    default CompletionStage<StreamInfo> pipe(InputStream source) {
        return pipe(source, SourceOptions.utf8());
    }

    /** Like {@link #pipe(InputStream)}, with options. */
    CompletionStage<StreamInfo> pipe(InputStream source, SourceOptions options);

    /** Like {@link #pipe(InputStream)}, for a process. See {@link StreamWriter#pipe(String, Process)}. */
    default CompletionStage<StreamInfo> pipe(Process process) {
        return pipe(process, SourceOptions.utf8());
    }

    /** Like {@link #pipe(Process)}, with options. */
    CompletionStage<StreamInfo> pipe(Process process, SourceOptions options);

    /** Like {@link #pipe(InputStream)}, in lines. See {@link StreamWriter#pipeLines(String, InputStream)}. */
    default CompletionStage<StreamInfo> pipeLines(InputStream source) {
        return pipeLines(source, SourceOptions.utf8());
    }

    /** Like {@link #pipeLines(InputStream)}, with options. */
    CompletionStage<StreamInfo> pipeLines(InputStream source, SourceOptions options);

    /** Like {@link #pipe(Process)}, in lines. */
    default CompletionStage<StreamInfo> pipeLines(Process process) {
        return pipeLines(process, SourceOptions.utf8());
    }

    /** Like {@link #pipeLines(Process)}, with options. */
    CompletionStage<StreamInfo> pipeLines(Process process, SourceOptions options);

    /**
     * Ends the stream as {@code COMPLETED}, behind every write, and returns the end that won.
     *
     * @throws StreamException if a write has failed, which fails the stream
     */
    StreamInfo complete();

    /** Ends the stream as {@code FAILED} and returns the end that won. */
    StreamInfo fail(String reason);

    /** Fails the stream, unless it has ended, been taken over or been handed to a pipe. */
    @Override
    void close();
}

package dev.workflowstream.internal.input;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.StreamSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/** An {@code InputStream} as the source of a pipe. One thread at a time reads, and any thread may stop it. */
public final class Input {

    private static final Log log = LogFactory.getLog(Input.class);

    /** What a chunk is, unless the stream is JSON. */
    public enum Unit {
        /** Whatever has arrived. */
        READS,
        /** A line with its ending. */
        LINES
    }

    /** Makes chunks of what is read. */
    interface Cutter {
        /** Waits for at least one chunk. Returns null at the end. */
        @Nullable
        Batch next() throws IOException;
    }

    private final InputStream source;
    private final SourceOptions options;
    private final Unit unit;
    private @Nullable Thread reading;
    private boolean closed;

    public Input(InputStream source, SourceOptions options, Unit unit) {
        this.source = requireNonNull(source, "source");
        this.options = requireNonNull(options, "options");
        this.unit = unit;
    }

    /** Reads for a stream of this kind, on these threads, as fast as the pipe asks. */
    public Flux<Batch> batches(ContentKind kind, StreamSettings settings, Executor threads) {
        long limit = Math.min(
                settings.getMaxChunkSize().toBytes(), settings.getMaxBatchSize().toBytes());
        return Flux.generate(() -> cutter(kind, limit), this::emit).subscribeOn(Schedulers.fromExecutor(threads));
    }

    private Cutter cutter(ContentKind kind, long limit) {
        if (kind == ContentKind.JSON) {
            return new JsonLines(source, options, limit);
        }
        return kind == ContentKind.BINARY && unit == Unit.READS
                ? new ByteCutter(source, limit)
                : new TextCutter(source, options, unit, limit);
    }

    private Cutter emit(Cutter cutter, SynchronousSink<Batch> sink) {
        Batch batch = null;
        Exception failure = null;
        try {
            batch = enter() ? cutter.next() : null;
        } catch (IOException | RuntimeException e) {
            failure = e;
        } finally {
            leave();
        }
        if (batch != null) {
            sink.next(batch);
        } else if (close() && failure != null) {
            sink.error(failure);
        } else { // If it was closed already, then the stream has ended and nobody is listening.
            sink.complete();
        }
        return cutter;
    }

    private synchronized boolean enter() {
        reading = Thread.currentThread();
        return !closed;
    }

    private synchronized void leave() {
        reading = null;
        if (closed) {
            Thread.interrupted();
        }
    }

    /**
     * Some reads end only on an interrupt and others only on a close, so it does both. False if that was done before.
     */
    public boolean close() {
        synchronized (this) {
            if (closed) {
                return false;
            }
            closed = true;
            if (reading != null) {
                reading.interrupt();
            }
        }
        try {
            source.close();
        } catch (IOException | RuntimeException e) {
            log.debug("The source of a pipe could not be closed", e);
        }
        return true;
    }
}

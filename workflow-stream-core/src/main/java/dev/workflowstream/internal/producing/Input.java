package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamSettings;
import io.micrometer.context.ContextSnapshot;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Schedulers;

/** An {@code InputStream} as the source of a pipe. One thread at a time reads, and any thread may stop it. */
final class Input {

    private static final Log log = LogFactory.getLog(Input.class);

    /** Makes chunks of what is read. */
    interface Cutter {
        /** Waits for at least one chunk. Returns null at the end. */
        @Nullable
        Batch next() throws IOException;
    }

    private final InputStream source;
    private @Nullable Thread reading;
    private boolean closed;

    Input(InputStream source) {
        this.source = source;
    }

    /** What cuts a source for a stream of this kind. */
    static Cutter cutter(InputStream source, ContentKind kind, TextCutter.Unit unit, StreamSettings settings) {
        long limit = Math.min(
                settings.getMaxChunkSize().toBytes(), settings.getMaxBatchSize().toBytes());
        return kind == ContentKind.BINARY && unit == TextCutter.Unit.READS
                ? new ByteCutter(source, limit)
                : new TextCutter(source, kind == ContentKind.JSON ? TextCutter.Unit.VALUES : unit, limit);
    }

    /** Reads on these threads, in the caller's context, as fast as the pipe asks. */
    Flux<Batch> batches(Supplier<Cutter> cutter, Executor threads) {
        ContextSnapshot caller = CallerContext.capture();
        return Flux.generate(cutter::get, this::emit)
                .subscribeOn(Schedulers.fromExecutor(caller.wrapExecutor(threads)));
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
    boolean close() {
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

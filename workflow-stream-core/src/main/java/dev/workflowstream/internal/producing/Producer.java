package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.WriteResult;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Write;
import dev.workflowstream.internal.writing.Writes;
import dev.workflowstream.internal.writing.Written;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * The owner of a stream. Every write carries its token, so the database fences it off once the stream is another's. It
 * keeps its lease until it has tried to end the stream; if that failed, the lease running out ends it. Any thread may
 * call.
 */
final class Producer implements StreamProducer {

    private final Writes writes;
    private final Executor sources;
    private final StreamInfo info;
    private final long token;
    private final Runnable stopRenewing;
    private volatile boolean active = true;
    private volatile @Nullable StreamException failedWrite;
    private final AtomicReference<@Nullable Pipe<?>> pipe = new AtomicReference<>();

    Producer(Writes writes, Executor sources, StreamInfo info, long token, Runnable stopRenewing) {
        this.writes = writes;
        this.sources = sources;
        this.info = info;
        this.token = token;
        this.stopRenewing = stopRenewing;
    }

    @Override
    public StreamInfo info() {
        return info;
    }

    @Override
    public boolean isActive() {
        return active;
    }

    @Override
    public WriteResult write(Batch batch) {
        StreamException earlier = failedWrite;
        if (earlier != null) {
            throw earlier instanceof StreamEndedException ? earlier : afterFailure(earlier);
        }
        try {
            WriteResult result = writes.detached(own(Commands.append(info.name(), batch)), batch)
                    .result();
            if (result.state() != StreamState.OPEN) {
                release();
            }
            return result;
        } catch (StreamException e) {
            failedWrite = e;
            throw e;
        }
    }

    @Override
    public StreamInfo complete() {
        StreamException earlier = failedWrite;
        if (earlier == null || earlier instanceof StreamEndedException) {
            return end(StreamState.COMPLETED, null);
        }
        close();
        throw afterFailure(earlier);
    }

    @Override
    public StreamInfo fail(String reason) {
        return end(StreamState.FAILED, reason);
    }

    @Override
    public void close() {
        if (active && pipe.get() == null) {
            StreamException earlier = failedWrite;
            try {
                end(
                        StreamState.FAILED,
                        earlier == null ? "The producer was closed before it completed" : earlier.getMessage());
            } catch (StreamConflictException | StreamNotFoundException lost) {
                // The stream is no longer this producer's to end.
            }
        }
    }

    @Override
    public CompletionStage<StreamInfo> pipeText(Publisher<String> source) {
        return start(SurrogatePairs.joined(source), Batch::text);
    }

    @Override
    public CompletionStage<StreamInfo> pipeBytes(Publisher<byte[]> source) {
        return start(source, Batch::bytes);
    }

    @Override
    public CompletionStage<StreamInfo> pipeJson(Publisher<?> source) {
        return start(source, value -> Batch.json(List.of(value)));
    }

    private <T> CompletionStage<StreamInfo> start(Publisher<T> source, Function<T, Batch> toBatch) {
        Pipe<T> created = new Pipe<>(this, writes, sources, toBatch);
        if (!pipe.compareAndSet(null, created)) {
            throw new StreamException(info.name(), "this producer has a pipe already", null);
        }
        if (active && failedWrite == null) {
            created.start(source);
        } else {
            created.abort("The producer had failed before its pipe started");
        }
        return created.result();
    }

    long token() {
        return token;
    }

    /** Queues an append without waiting. */
    Write submit(Batch batch) {
        return writes.submit(own(Commands.append(info.name(), batch)), batch);
    }

    /** Queues the end without waiting. */
    CompletableFuture<Written> submitEnd(StreamState state, @Nullable String reason) {
        return writes.submit(own(Commands.end(info.name(), state, reason)), Batch.bytes())
                .outcome();
    }

    /** Stops the producer from outside. If the stream is still its own, it fails for this reason. */
    void abandon(String reason) {
        release();
        Pipe<?> running = pipe.get();
        if (running != null) {
            running.abort(reason);
        } else {
            var unused = submitEnd(StreamState.FAILED, reason);
        }
    }

    void release() {
        active = false;
        stopRenewing.run();
    }

    private StreamInfo end(StreamState state, @Nullable String reason) {
        // An interrupt is the usual way to stop a worker, and must not keep it from ending its stream.
        boolean interrupted = Thread.interrupted();
        try {
            return writes.detached(own(Commands.end(info.name(), state, reason)), Batch.bytes())
                    .requireInfo();
        } finally {
            release();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Command own(Command command) {
        command.producer = token;
        command.options = null; // A stream that was deleted under its producer must not come back.
        return command;
    }

    private StreamException afterFailure(StreamException earlier) {
        return new StreamException(
                info.name(),
                "this producer can only fail it, because an earlier write failed: " + earlier.getMessage(),
                earlier);
    }
}

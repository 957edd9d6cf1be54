package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.Part;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.concurrent.FutureTask;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.FluxSink;

/** Does one piece of work at a time for a sink, and ends it when the sink is cancelled. Any thread may call. */
public final class Worker {

    private static final Log log = LogFactory.getLog(Worker.class);
    private static final ContextSnapshotFactory SNAPSHOTS =
            ContextSnapshotFactory.builder().build();

    private final FluxSink<Part> sink;
    private final Disposable.Swap running = Disposables.swap();

    public Worker(FluxSink<Part> sink) {
        this.sink = sink;
        sink.onDispose(running);
    }

    /** The work that is on this very thread goes on as a subscription. False if the sink is cancelled. */
    public boolean continueAs(Disposable subscription) {
        return running.replace(subscription);
    }

    /** Runs work on a thread that may block, with the caller's context. A stop interrupts it. */
    public void start(Runnable work) {
        Runnable guarded = () -> {
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        };
        FutureTask<?> task =
                new FutureTask<>(SNAPSHOTS.captureFrom(sink.contextView()).wrap(guarded), null);
        if (running.update(() -> task.cancel(true))) {
            Surroundings.of(sink).threads().execute(task);
        }
    }

    /** Completes the sink from the work's own thread, which that must not interrupt. */
    public void complete() {
        running.replace(Disposables.disposed());
        sink.complete();
    }

    public void fail(Throwable error) {
        if (sink.isCancelled()) {
            log.debug("An answer failed after it was stopped", error);
        } else {
            // Reactor would throw some errors on, and leave the answer open.
            sink.error(error instanceof Error ? new IllegalStateException(error) : error);
        }
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.internal.storage.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future that a caller gets for an async write, and each stage derived from it. It keeps the caller's callbacks off
 * the thread that commits, and says when the caller waits for it and when the caller has been thrown its failure.
 */
final class AsyncResult<T> extends CompletableFuture<T> {

    /** What the stages of one write share. A caller may keep them, so it lets go of the write and its chunks. */
    private static final class Origin {
        final Executor callbacks;
        final Consumer<Write> beforeWaiting;
        volatile @Nullable Write pending;
        volatile Holes.@Nullable Hole hole;
        boolean hasStages;

        Origin(Write write, Executor callbacks, Consumer<Write> beforeWaiting) {
            this.pending = write;
            this.callbacks = callbacks;
            this.beforeWaiting = beforeWaiting;
        }
    }

    private final Origin origin;

    private AsyncResult(Origin origin) {
        this.origin = origin;
    }

    /** {@code beforeWaiting} runs on a thread that is about to block for the write. */
    static <T> CompletableFuture<T> of(
            Write write, Function<Outcome, T> view, Executor callbacks, Consumer<Write> beforeWaiting) {
        AsyncResult<T> result = new AsyncResult<>(new Origin(write, callbacks, beforeWaiting));
        var unused = write.outcome.whenComplete((outcome, error) -> {
            result.origin.hole = write.hole;
            result.settle(
                    error == null
                            ? () -> result.complete(view.apply(outcome))
                            : () -> result.completeExceptionally(error));
        });
        return result;
    }

    private void settle(Runnable completion) {
        origin.pending = null;
        synchronized (origin) {
            if (!origin.hasStages && getNumberOfDependents() == 0) {
                completion.run();
                return;
            }
        }
        origin.callbacks.execute(completion);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        synchronized (origin) {
            origin.hasStages = true;
        }
        return new AsyncResult<>(origin);
    }

    @Override
    public T join() {
        beforeWaiting();
        try {
            return super.join();
        } catch (CompletionException e) {
            throw thrown(e);
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        beforeWaiting();
        try {
            return super.get();
        } catch (ExecutionException e) {
            throw thrown(e);
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        beforeWaiting();
        try {
            return super.get(timeout, unit);
        } catch (ExecutionException e) {
            throw thrown(e);
        }
    }

    private void beforeWaiting() {
        Write write = origin.pending;
        if (write != null) {
            origin.beforeWaiting.accept(write);
        }
    }

    private <E extends Exception> E thrown(E error) {
        Holes.Hole hole = origin.hole;
        if (hole != null && error.getCause() instanceof StreamException) {
            hole.seen();
        }
        return error;
    }
}

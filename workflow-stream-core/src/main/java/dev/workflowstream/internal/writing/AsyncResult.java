package dev.workflowstream.internal.writing;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The future that a caller gets for an async write. It records that the caller has asked for the outcome, and keeps the
 * caller's callbacks off the thread that commits.
 */
final class AsyncResult<T> extends CompletableFuture<T> {

    private final AtomicBoolean watched;
    private final Runnable beforeWaiting;
    private boolean hasStages;

    private AsyncResult(AtomicBoolean watched, Runnable beforeWaiting) {
        this.watched = watched;
        this.beforeWaiting = beforeWaiting;
    }

    /** {@code beforeWaiting} runs on a thread that is about to block for the write. */
    static <T> CompletableFuture<T> of(
            Write write, Function<Written, T> view, Executor callbacks, Consumer<Write> beforeWaiting) {
        // A caller may keep the future, which must not keep the chunks.
        AtomicReference<@Nullable Write> pending = new AtomicReference<>(write);
        AsyncResult<T> result = new AsyncResult<>(
                write.watched, () -> Optional.ofNullable(pending.get()).ifPresent(beforeWaiting));
        var unused = write.outcome.whenComplete((written, error) -> {
            pending.set(null);
            result.settle(
                    callbacks,
                    error == null
                            ? () -> result.complete(view.apply(written))
                            : () -> result.completeExceptionally(error));
        });
        return result;
    }

    private void settle(Executor callbacks, Runnable completion) {
        synchronized (watched) {
            if (!hasStages && getNumberOfDependents() == 0) {
                completion.run();
                return;
            }
        }
        watched.set(true);
        callbacks.execute(completion);
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        synchronized (watched) {
            hasStages = true;
        }
        watched.set(true);
        return new CompletableFuture<>();
    }

    @Override
    public T join() {
        aboutToWait();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        aboutToWait();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        aboutToWait();
        return super.get(timeout, unit);
    }

    private void aboutToWait() {
        watched.set(true);
        if (!isDone()) {
            beforeWaiting.run();
        }
    }
}

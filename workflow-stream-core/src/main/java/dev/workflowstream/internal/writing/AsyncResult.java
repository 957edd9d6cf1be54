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
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The future that a caller gets for an async write, and each stage derived from it. It keeps the caller's callbacks off
 * the thread that commits, and says when the caller waits for it and when the caller has been thrown its failure.
 */
final class AsyncResult<T> extends CompletableFuture<T> {

    /**
     * What a node does around its async writes.
     *
     * @param beforeWaiting runs on a thread that is about to block for a write
     * @param thrown gets the stream's name and the thread that made the write
     */
    record Hooks(Executor callbacks, Consumer<Write> beforeWaiting, ObjLongConsumer<String> thrown) {}

    /** What the stages of one write share. A caller may keep them, so it lets go of the write and its chunks. */
    private static final class Origin {

        final Hooks hooks;
        final String stream;
        final long caller;
        volatile @Nullable Write pending;
        boolean hasStages;

        Origin(Hooks hooks, String stream, long caller, @Nullable Write write) {
            this.hooks = hooks;
            this.stream = stream;
            this.caller = caller;
            this.pending = write;
        }
    }

    private final Origin origin;

    private AsyncResult(Origin origin) {
        this.origin = origin;
    }

    static <T> CompletableFuture<T> of(Write write, Function<Outcome, T> view, Hooks hooks) {
        return of(write.outcome, view, new Origin(hooks, write.stream(), write.caller, write));
    }

    /** For a write whose owner deals with its failure. */
    static <T> CompletableFuture<T> of(
            CompletableFuture<Outcome> source, Function<Outcome, T> view, Executor callbacks) {
        return of(source, view, new Origin(new Hooks(callbacks, write -> {}, (stream, caller) -> {}), "", 0, null));
    }

    private static <T> CompletableFuture<T> of(
            CompletableFuture<Outcome> source, Function<Outcome, T> view, Origin origin) {
        AsyncResult<T> result = new AsyncResult<>(origin);
        var unused = source.whenComplete((outcome, error) -> result.settle(
                error == null
                        ? () -> result.complete(view.apply(outcome))
                        : () -> result.completeExceptionally(
                                error instanceof CompletionException ? error.getCause() : error)));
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
        origin.hooks.callbacks().execute(completion);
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
            origin.hooks.beforeWaiting().accept(write);
        }
    }

    private <E extends Exception> E thrown(E error) {
        if (error.getCause() instanceof StreamException) {
            origin.hooks.thrown().accept(origin.stream, origin.caller);
        }
        return error;
    }
}

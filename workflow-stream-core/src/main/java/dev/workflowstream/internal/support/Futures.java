package dev.workflowstream.internal.support;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Blocking on a future, with its own exception and not a wrapper. */
public final class Futures {

    /** One error may be thrown to any number of threads, or again and again to one. */
    private static final int MOST_TRACES = 8;

    public static final Duration FOR_EVER = Duration.ofDays(36_500);

    private Futures() {}

    /** Waits for a future that has its own deadline. An interrupt becomes the error that the caller chooses. */
    public static <T> T await(Future<T> future, Supplier<? extends RuntimeException> interrupted) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            RuntimeException error = interrupted.get();
            Thread.currentThread().interrupt();
            throw error;
        } catch (ExecutionException e) {
            throw rethrown(requireNonNull(e.getCause()));
        }
    }

    /** Waits for a future. After the limit or an interrupt, {@code settle} must have it completed, or throw. */
    public static <T> T await(CompletableFuture<T> future, Duration limit, Runnable settle) {
        try {
            try {
                return future.get(limit.toNanos(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                settle.run();
            } catch (TimeoutException e) {
                settle.run();
            }
            return future.join();
        } catch (ExecutionException | CompletionException e) {
            throw rethrown(requireNonNull(e.getCause()));
        }
    }

    /** Keeps the stack that an error was made on, and adds the waiting thread's as a suppressed exception. */
    public static RuntimeException rethrown(Throwable error) {
        if (error instanceof Error fatal) {
            throw fatal;
        }
        synchronized (error) {
            if (error.getSuppressed().length < MOST_TRACES) {
                error.addSuppressed(new Rethrown());
            }
        }
        return (RuntimeException) error;
    }

    private static final class Rethrown extends RuntimeException {
        private static final long serialVersionUID = 1;

        Rethrown() {
            super("on thread " + Thread.currentThread().getName());
        }
    }
}

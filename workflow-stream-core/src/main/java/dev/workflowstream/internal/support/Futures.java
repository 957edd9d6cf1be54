package dev.workflowstream.internal.support;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Blocking on a future, with its own exception and not a wrapper. */
public final class Futures {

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

    /** Adds the waiting thread's stack, which an error from a library thread lacks. */
    public static RuntimeException rethrown(Throwable error) {
        if (error instanceof Error fatal) {
            throw fatal;
        }
        error.fillInStackTrace();
        return (RuntimeException) error;
    }
}

package dev.workflowstream.internal.notifications;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.springframework.core.task.AsyncTaskExecutor;

/**
 * Runs the subscriber's loop so that it can always be stopped. The subscriber cancels the loop and then waits for it to
 * end, which it would never do if it had not begun, and not in time while it waits on a socket.
 *
 * @param unblock ends any wait on a socket; it runs after the loop was interrupted
 */
record SubscriberThread(Executor threads, Runnable unblock) implements AsyncTaskExecutor {

    @Override
    public Future<?> submit(Runnable loop) {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        Runnable announced = () -> {
            begun.complete(true);
            loop.run();
        };
        FutureTask<Boolean> task = new FutureTask<>(announced, true) {
            @Override
            protected void done() {
                unblock.run();
            }
        };
        execute(task);
        begun.join();
        return task;
    }

    @Override
    public void execute(Runnable task) {
        threads.execute(task);
    }
}

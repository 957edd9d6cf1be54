package dev.workflowstream.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Waits that do not depend on how fast the machine is. */
public final class Waiters {

    /** How long a test waits for something that must happen. It guards against a hang, and says nothing of speed. */
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private Waiters() {}

    /** Runs a call on a thread of its own. Returns once it waits with a deadline, and fails if it ends instead. */
    public static <T> Future<T> start(Callable<T> work) {
        FutureTask<T> call = new FutureTask<>(work);
        Thread thread = new Thread(call, "waiter");
        thread.setDaemon(true);
        thread.start();
        await().failFast("The call has ended without waiting", call::isDone)
                .until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return call;
    }
}

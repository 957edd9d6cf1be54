package dev.workflowstream.spi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Every thread of a node. The timer runs only tasks that never block, so deadlines hold whatever the database does, and
 * users' code runs only on {@link #callbacks()} or a pool of its own, so it can never hold up a commit or a fetch.
 */
public final class Threads implements AutoCloseable {

    /** How often deadlines of work in flight are checked. A sweep spares each call a timer of its own. */
    public static final Duration SWEEP = Duration.ofMillis(25);

    private static final Log log = LogFactory.getLog(Threads.class);
    private static final int FEWEST_CALLBACKS = Math.max(2, Runtime.getRuntime().availableProcessors());
    private static final int MOST_CALLBACKS = FEWEST_CALLBACKS + 256;

    private final List<ExecutorService> pools = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService timer = scheduler("timer");
    private final ThreadPoolExecutor callbacks = pool("callback", FEWEST_CALLBACKS);
    private @Nullable Runnable lastWaitingCallback;

    public Threads() {
        callbacks.setMaximumPoolSize(MOST_CALLBACKS);
        every(SWEEP, this::resizeCallbacks);
    }

    /** For users' code. Few threads while callbacks are quick, and more while some of them block. */
    public Executor callbacks() {
        return callbacks;
    }

    /** Runs a task that never blocks, once. */
    public Future<?> at(Deadline time, Runnable task) {
        return timer.schedule(logged(task), time.nanosLeft(), NANOSECONDS);
    }

    /** Runs a task that never blocks, again and again. */
    public void every(Duration period, Runnable task) {
        var unused = timer.scheduleWithFixedDelay(logged(task), period.toNanos(), period.toNanos(), NANOSECONDS);
    }

    /** Up to {@code size} threads, which end when idle. After {@link #close()}, tasks run on the caller. */
    public ThreadPoolExecutor pool(String name, int size) {
        return manage(new ThreadPoolExecutor(size, size, 60, SECONDS, new LinkedBlockingQueue<>(), factory(name)));
    }

    /** A thread for each task that is running. */
    public Executor unbounded(String name) {
        return manage(
                new ThreadPoolExecutor(0, Integer.MAX_VALUE, 10, SECONDS, new SynchronousQueue<>(), factory(name)));
    }

    /** One thread. After {@link #close()}, tasks are dropped. */
    ScheduledExecutorService scheduler(String name) {
        var scheduler = new ScheduledThreadPoolExecutor(1, factory(name), new ThreadPoolExecutor.DiscardPolicy());
        scheduler.setRemoveOnCancelPolicy(true);
        scheduler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        pools.add(scheduler);
        return scheduler;
    }

    private ThreadPoolExecutor manage(ThreadPoolExecutor pool) {
        pool.allowCoreThreadTimeOut(true);
        pool.setRejectedExecutionHandler((task, closed) -> task.run());
        pools.add(pool);
        return pool;
    }

    @SuppressWarnings("ReferenceEquality")
    private void resizeCallbacks() {
        Runnable waiting = callbacks.getQueue().peek();
        int size = callbacks.getCorePoolSize();
        if (waiting != null && waiting == lastWaitingCallback) {
            callbacks.setCorePoolSize(Math.min(MOST_CALLBACKS, size + Math.max(1, size / 2)));
        } else if (waiting == null && size > FEWEST_CALLBACKS) {
            callbacks.setCorePoolSize(size - 1);
        }
        lastWaitingCallback = waiting;
    }

    private static ThreadFactory factory(String name) {
        var factory = new CustomizableThreadFactory("workflow-stream-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }

    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                log.error("A timed task failed", e);
            }
        };
    }

    /** Gives running tasks a moment to finish, then interrupts them. */
    @Override
    public void close() {
        pools.forEach(ExecutorService::shutdown);
        awaitTermination();
        pools.forEach(ExecutorService::shutdownNow);
        awaitTermination();
    }

    private void awaitTermination() {
        Deadline deadline = Deadline.after(Duration.ofSeconds(1));
        try {
            for (ExecutorService pool : pools) {
                pool.awaitTermination(deadline.nanosLeft(), NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

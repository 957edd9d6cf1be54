package dev.workflowstream.spi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Every executor of a node. The timer never blocks and a job never queues, and neither runs users' code, so deadlines,
 * commits and lease renewals wait for nobody. Threads start when they are needed, and all but the timer's end when
 * idle. After {@link #close()} timed tasks and {@link Job}s are dropped, and other tasks run on the caller. Any thread
 * may call.
 */
public final class Threads implements AutoCloseable {

    /** How often deadlines of work in flight are checked. A sweep spares each call a timer of its own. */
    public static final Duration SWEEP = Duration.ofMillis(25);

    private static final Log log = LogFactory.getLog(Threads.class);

    private final List<ExecutorService> pools = new ArrayList<>();
    private final Set<Thread> resting = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    private final ScheduledThreadPoolExecutor timer = timer();
    private final Executor jobs = threadPerTask("job");
    private final ThreadPoolExecutor reads = queueing("read");
    private final Executor callbacks = elastic("callback");
    private final Executor lookups = elastic("lookup");
    private final Executor sources = threadPerTask("source");
    private final Executor eventHandlers = elastic("event-handler");

    /** Runs a task that never blocks, once. */
    public Future<?> at(Deadline time, Runnable task) {
        return timer.schedule(() -> runLogged(task), time.nanosLeft(), NANOSECONDS);
    }

    /** Runs a task that never blocks, again and again. */
    public void every(Duration period, Runnable task) {
        var unused =
                timer.scheduleWithFixedDelay(() -> runLogged(task), period.toNanos(), period.toNanos(), NANOSECONDS);
    }

    /** For the node's own work, which may wait for the database. Each task has a thread at once. See {@link Job}. */
    public Executor jobs() {
        return jobs;
    }

    /** For readers' queries, of which so many run at once from now on. */
    public ThreadPoolExecutor reads(int size) {
        reads.setCorePoolSize(size);
        return reads;
    }

    /** For users' callbacks and for writing responses. Few threads while they are quick, and more while some block. */
    public Executor callbacks() {
        return callbacks;
    }

    /** For requests that wait for a query before their response begins. A flood of them holds up no callback. */
    public Executor lookups() {
        return lookups;
    }

    /**
     * For users' code that produces a stream, and may block for as long as that takes. Each task has a thread at once.
     */
    public Executor sources() {
        return sources;
    }

    /** For the handlers of stream-ended events. Few threads while they are quick, and more while some block. */
    public Executor eventHandlers() {
        return eventHandlers;
    }

    boolean isClosed() {
        return closed;
    }

    /**
     * Waits until a time, until this is closed or until {@code enough} holds, and returns whether this is still open.
     * Whoever makes {@code enough} true must unpark the thread.
     */
    boolean restUntil(Deadline time, BooleanSupplier enough) {
        resting.add(Thread.currentThread());
        while (!closed && !time.passed() && !enough.getAsBoolean()) {
            LockSupport.parkNanos(time.nanosLeft());
            Thread.interrupted(); // Only closing interrupts a job, and the loop looks for that.
        }
        resting.remove(Thread.currentThread());
        return !closed;
    }

    private ScheduledThreadPoolExecutor timer() {
        var scheduler = new ScheduledThreadPoolExecutor(1, factory("timer"), new ThreadPoolExecutor.DiscardPolicy());
        scheduler.setRemoveOnCancelPolicy(true);
        scheduler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        pools.add(scheduler);
        return scheduler;
    }

    private Executor threadPerTask(String name) {
        return pool(name, 0, 10, new SynchronousQueue<>());
    }

    /** Its queue has no limit, so its core size is its size. */
    private ThreadPoolExecutor queueing(String name) {
        return pool(name, 1, 60, new LinkedBlockingQueue<>());
    }

    private Executor elastic(String name) {
        ThreadPoolExecutor pool = queueing(name);
        every(SWEEP, new Elasticity(pool));
        return pool;
    }

    private ThreadPoolExecutor pool(String name, int size, int idleSeconds, BlockingQueue<Runnable> queue) {
        var pool =
                new ThreadPoolExecutor(
                        size,
                        Integer.MAX_VALUE,
                        idleSeconds,
                        SECONDS,
                        queue,
                        factory(name),
                        (task, shut) -> task.run()) {
                    /** While the system has no thread to give, the task waits for one, so that no caller has to care. */
                    @Override
                    public void execute(Runnable task) {
                        try {
                            super.execute(task);
                        } catch (OutOfMemoryError noThread) {
                            remove(task);
                            var unused = at(Deadline.after(SWEEP), () -> execute(task));
                        }
                    }
                };
        pool.allowCoreThreadTimeOut(true);
        pools.add(pool);
        return pool;
    }

    private static ThreadFactory factory(String name) {
        var factory = new CustomizableThreadFactory("workflow-stream-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }

    private static void runLogged(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            log.error("A background task failed", e);
        }
    }

    /** Gives running tasks a moment to finish, then interrupts them. */
    @Override
    public void close() {
        if (isClosed()) {
            return;
        }
        closed = true;
        resting.forEach(LockSupport::unpark);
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

    /** Grows a pool whose queue has not moved since the last sweep, and shrinks one whose queue is empty. */
    private static final class Elasticity implements Runnable {

        private static final int FEWEST = Math.max(2, Runtime.getRuntime().availableProcessors());
        private static final int MOST = FEWEST + 256;

        private final ThreadPoolExecutor pool;
        private @Nullable Runnable lastWaiting;

        Elasticity(ThreadPoolExecutor pool) {
            this.pool = pool;
            pool.setCorePoolSize(FEWEST);
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public void run() {
            Runnable waiting = pool.getQueue().peek();
            int size = pool.getCorePoolSize();
            if (waiting != null && waiting == lastWaiting) {
                pool.setCorePoolSize(Math.min(MOST, size + Math.max(1, size / 2)));
            } else if (waiting == null && size > FEWEST) {
                pool.setCorePoolSize(size - 1);
            }
            lastWaiting = waiting;
        }
    }
}

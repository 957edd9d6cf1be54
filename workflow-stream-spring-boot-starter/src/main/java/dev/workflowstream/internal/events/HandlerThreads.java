package dev.workflowstream.internal.events;

import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The threads that all groups share. A task that runs long stops counting against them, so a slow group holds up no
 * other, and a thread is added only for a handler that is keeping one. Any thread may call.
 */
final class HandlerThreads {

    private static final int SHARED = 2 * Inbox.HANDLERS;

    /** How many tasks all groups together may have besides the first of each. */
    private static final int MOST_FURTHER = 16;

    private final ThreadPoolExecutor pool;
    private final Map<Thread, Deadline> slowFrom = new ConcurrentHashMap<>();
    private int further;

    HandlerThreads(Threads threads) {
        pool = threads.eventHandlers();
        resize();
        threads.every(Threads.SWEEP, this::resize);
    }

    private void resize() {
        int size = SHARED
                + (int) slowFrom.values().stream().filter(Deadline::passed).count();
        if (size != pool.getCorePoolSize()) {
            pool.setCorePoolSize(size);
        }
    }

    /** One group's share. Its tasks are alike and each empties the inbox, so one that is over the limit is dropped. */
    final class Share implements Executor {

        private final Runnable afterTask;
        private int tasks;

        Share(Runnable afterTask) {
            this.afterTask = afterTask;
        }

        @Override
        public void execute(Runnable task) {
            synchronized (HandlerThreads.this) {
                if (tasks == Inbox.HANDLERS || (tasks > 0 && further == MOST_FURTHER)) {
                    return;
                }
                further += tasks++ > 0 ? 1 : 0;
            }
            pool.execute(() -> run(task));
        }

        private void run(Runnable task) {
            slowFrom.put(Thread.currentThread(), Deadline.after(Threads.SWEEP));
            try {
                task.run();
            } finally {
                slowFrom.remove(Thread.currentThread());
                synchronized (HandlerThreads.this) {
                    further -= --tasks > 0 ? 1 : 0;
                }
                afterTask.run();
            }
        }
    }
}

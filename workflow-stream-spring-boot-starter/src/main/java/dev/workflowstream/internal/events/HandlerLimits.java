package dev.workflowstream.internal.events;

import java.util.concurrent.Executor;

/**
 * Limits how many tasks the groups have in their shared pool. A group's first task is always let in, and the pool grows
 * while tasks block, so a slow group holds up no other. Any thread may call.
 */
final class HandlerLimits {

    /** How many tasks all groups together may have besides the first of each. */
    private static final int MOST_FURTHER = 16;

    private final Executor pool;
    private int further;

    HandlerLimits(Executor pool) {
        this.pool = pool;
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
            synchronized (HandlerLimits.this) {
                if (tasks == Inbox.HANDLERS || (tasks > 0 && further == MOST_FURTHER)) {
                    return;
                }
                further += tasks++ > 0 ? 1 : 0;
            }
            pool.execute(() -> run(task));
        }

        private void run(Runnable task) {
            try {
                task.run();
            } finally {
                synchronized (HandlerLimits.this) {
                    further -= --tasks > 0 ? 1 : 0;
                }
                afterTask.run();
            }
        }
    }
}

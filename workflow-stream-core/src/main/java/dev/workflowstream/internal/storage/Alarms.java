package dev.workflowstream.internal.storage;

import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Actions that run at a deadline unless they are cancelled, which nearly all are. Each runs at most once, on the timer,
 * and never after its cancellation has returned. Any thread may call.
 */
final class Alarms {

    private final Set<Alarm> set = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    Alarms(Threads threads) {
        threads.every(Threads.SWEEP, () -> set.forEach(Alarm::ringIfDue));
    }

    /** The action must not block. */
    Alarm set(Deadline deadline, Runnable action) {
        Alarm alarm = new Alarm(deadline, action);
        set.add(alarm);
        return alarm;
    }

    /** From now on every alarm is due. */
    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    final class Alarm {

        private final Deadline deadline;
        private final Runnable action;
        private boolean cancelled;
        private boolean rang;

        private Alarm(Deadline deadline, Runnable action) {
            this.deadline = deadline;
            this.action = action;
        }

        private synchronized void ringIfDue() {
            if (!cancelled && !rang && (closed || deadline.passed())) {
                rang = true;
                action.run();
            }
        }

        /** Returns whether it had rung. */
        synchronized boolean cancel() {
            cancelled = true;
            set.remove(this);
            return rang;
        }
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.writing.WriteQueue.Turn;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides when, on which thread and on which connection the queue's writes are committed. A group is whatever gathered
 * during the last one, and a lone write never waits for company. One thread at a time commits, and a second while more
 * is waiting than a group can take. A group never waits for a lock; a lane that finds its stream locked rests and tries
 * again. Any thread may call.
 */
final class Committer {

    private static final Duration CONNECT = Duration.ofSeconds(3);
    private static final Duration RECONNECT = Duration.ofMillis(100);

    /** How long a connection is kept for further writes before it goes back to its pool. */
    private static final Duration HOLD = Duration.ofMillis(10);

    private static final int MISSES_BEFORE_WAITING = 4;
    private static final int LOCK_WAIT_MILLIS = 50;

    private final Context context;
    private final WriteQueue queue;
    private final GroupSender sender;
    private final Gathering gathering;
    private final Outage outage;
    private final Job job;
    private final Job helper;
    private final Executor lockWaiter;
    private final AtomicBoolean lockWaiterBusy = new AtomicBoolean();
    private final ReentrantLock committing = new ReentrantLock();

    /** Guarded by {@link #committing}. */
    private @Nullable Connection held;

    private volatile @Nullable Thread holder;
    private volatile @Nullable Thread batching;

    Committer(Context context, WriteQueue queue, GroupSender sender, Gathering gathering, Outage outage) {
        this.context = context;
        this.queue = queue;
        this.sender = sender;
        this.gathering = gathering;
        this.outage = outage;
        this.job = new Job(context.threads(), "commit", Duration.ZERO, this::run);
        this.helper = new Job(context.threads(), "commit-helper", Duration.ZERO, this::help);
        this.lockWaiter = context.threads().jobs();
        context.threads().every(Threads.SWEEP, queue::expire);
    }

    /** Has the queue's ready writes committed. */
    void wake() {
        if (batching == Thread.currentThread()) {
            return;
        }
        Thread thread = holder;
        if (thread == null) {
            job.request();
        } else {
            LockSupport.unpark(thread);
        }
    }

    /** Runs a task that queues many writes, and only then has them committed, so that the first does not go alone. */
    void together(Runnable task) {
        batching = Thread.currentThread();
        try {
            task.run();
        } finally {
            batching = null;
            wake();
        }
    }

    /**
     * Queues a write whose caller will block. If it is alone and a connection is at hand, the caller commits it, which
     * spares it two hand-offs. A caller never borrows one: no deadline can end a pool's test of a silent connection.
     */
    void commit(Write write) {
        boolean alone = queue.add(write);
        gathering.arrived();
        if (alone && !Thread.currentThread().isInterrupted() && committing.tryLock()) {
            try {
                commitReady(1);
            } finally {
                committing.unlock();
            }
        }
        if (!alone || queue.hasReady()) {
            wake();
        }
    }

    /** Takes a group only once there is a connection, so that writes that time out before are known not stored. */
    private void run() {
        try {
            if (queue.hasReady() && !context.database().borrow(Deadline.after(CONNECT), this::commitForAWhile)) {
                job.requestAfter(RECONNECT);
            }
        } catch (SQLException | RuntimeException e) {
            outage.failed(e);
            job.requestAfter(RECONNECT);
        }
        if (queue.hasReady()) {
            job.request();
        }
    }

    /** Returns whether the connection is still good. */
    private boolean commitForAWhile(Connection connection) {
        Deadline until = Deadline.after(HOLD);
        committing.lock();
        try {
            held = connection;
            holder = Thread.currentThread();
            do {
                if (queue.hasReady()) {
                    gathering.await();
                    if (queue.readyLanes() > WriteQueue.MAX_STREAMS) {
                        helper.request();
                    }
                    commitReady(WriteQueue.MAX_STREAMS);
                } else {
                    committing.unlock();
                    LockSupport.parkNanos(until.nanosLeft());
                    committing.lock();
                }
            } while (held != null && !until.passed());
            return held != null;
        } finally {
            held = null;
            holder = null;
            committing.unlock();
        }
    }

    /** One backend has one core, and is idle while its answer is handled. */
    private void help() {
        try {
            context.database()
                    .borrow(
                            Deadline.after(CONNECT),
                            connection ->
                                    sender.send(connection, queue.take(WriteQueue.MAX_STREAMS), 0, this::tryLater));
        } catch (SQLException noSecondConnection) {
            return;
        }
        if (queue.readyLanes() > WriteQueue.MAX_STREAMS / 2) {
            helper.request();
        }
        wake();
    }

    private void commitReady(int maxStreams) {
        if (held != null && !sender.send(held, queue.take(maxStreams), 0, this::tryLater)) {
            held = null;
        }
    }

    /**
     * Transactions that queue for a stream's lock pass it from one to the next, so trying alone could starve. Now and
     * then one lane joins that queue, on a connection of its own.
     */
    private void tryLater(Turn turn) {
        if ((turn.misses() + 1) % MISSES_BEFORE_WAITING == 0 && lockWaiterBusy.compareAndSet(false, true)) {
            lockWaiter.execute(() -> waitForLock(turn));
        } else {
            rest(turn);
        }
    }

    private void waitForLock(Turn turn) {
        try {
            context.database()
                    .borrow(
                            Deadline.after(Duration.ofMillis(250)),
                            connection -> sender.send(connection, List.of(turn), LOCK_WAIT_MILLIS, this::rest));
        } catch (SQLException | RuntimeException e) {
            rest(turn);
        } finally {
            lockWaiterBusy.set(false);
            wake();
        }
    }

    private void rest(Turn turn) {
        queue.rest(turn);
        var unused = context.threads().at(Deadline.after(Duration.ofMillis(Math.min(turn.misses(), 32))), () -> {
            queue.resume(turn.lane());
            wake();
        });
    }
}

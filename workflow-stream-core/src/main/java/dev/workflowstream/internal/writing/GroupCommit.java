package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Job;
import dev.workflowstream.internal.support.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Decides when and on which thread the queue's writes are committed. A group is whatever gathered during the last one,
 * and a lone write never waits for company. One thread at a time leads, and a group never waits for a lock; a lane that
 * finds its stream locked rests and tries again. Any thread may call.
 */
final class GroupCommit {

    private static final Duration CONNECT = Duration.ofSeconds(3);
    private static final Duration RECONNECT = Duration.ofMillis(100);
    private static final Duration WARM = Duration.ofMillis(100);

    /** How long HikariCP, by default, goes on testing silent connections. No interrupt ends that. */
    private static final Duration POOL_TIMEOUT = Duration.ofSeconds(30);

    private static final int MISSES_BEFORE_WAITING = 4;
    private static final int LOCK_WAIT_MILLIS = 50;

    private final Context context;
    private final WriteQueue queue;
    private final Gathering gathering = new Gathering();
    private final GroupSender sender;
    private final Job job;
    private final boolean callersMayLead;
    private final ReentrantLock leader = new ReentrantLock();
    private final Executor lockWaiter;
    private final AtomicBoolean lockWaiterBusy = new AtomicBoolean();
    private volatile Deadline aloneUntil = Deadline.after(Duration.ZERO);

    GroupCommit(Context context, WriteStore store, WriteQueue queue, Kinds kinds, Consumer<Commit> commits) {
        this.context = context;
        this.queue = queue;
        this.sender = new GroupSender(context, store, queue, kinds, gathering, commits, this::tryLater);
        this.job = new Job(context.threads(), "commit", Duration.ZERO, this::lead);
        this.callersMayLead = context.settings().getDeadlines().getAppend().compareTo(POOL_TIMEOUT) >= 0;
        this.lockWaiter = context.threads().pool("lock-wait", 1);
        context.threads().every(Threads.SWEEP, queue::expire);
    }

    /** Has the queue's ready writes committed. */
    void wake() {
        job.request();
    }

    /** Queues a write whose caller will block, and has it committed. */
    void commit(Write write) {
        boolean alone = queue.add(write);
        gathering.arrived();
        if (alone && callersMayLead) {
            leadAlone(write);
        } else {
            wake();
        }
    }

    /**
     * Commits a lone blocking write on its caller's thread, which spares it two hand-offs. That is done only just
     * after another lone write, when a pool is likely to hand out a connection without first testing it. If it does
     * test one, the caller is stuck, so its deadline must allow for that.
     */
    private void leadAlone(Write write) {
        if (!aloneUntil.passed() && !Thread.currentThread().isInterrupted() && leader.tryLock()) {
            try {
                commitReady(write.deadline, 1);
            } finally {
                leader.unlock();
            }
        }
        wakeIfReady();
    }

    private void lead() {
        gathering.await();
        leader.lock();
        try {
            if (queue.hasReady() && !commitReady(Deadline.after(CONNECT), WriteQueue.MAX_STREAMS)) {
                job.requestAfter(RECONNECT);
            }
        } finally {
            leader.unlock();
            wakeIfReady();
        }
    }

    private void wakeIfReady() {
        if (queue.hasReady()) {
            wake();
        }
    }

    /** Takes the group only once there is a connection, so that writes that time out before are known not stored. */
    private boolean commitReady(Deadline connectBy, int maxStreams) {
        boolean alone = false;
        try {
            alone = context.database().borrow(connectBy, connection -> {
                queue.connectionFailure = null;
                List<Turn> group = queue.take(maxStreams);
                return sender.send(connection, group, 0)
                        && group.size() == 1
                        && group.get(0).writes().size() == 1;
            });
            return true;
        } catch (SQLException | RuntimeException e) {
            queue.connectionFailure = e;
            return false;
        } finally {
            aloneUntil = Deadline.after(alone ? WARM : Duration.ZERO);
        }
    }

    /**
     * Transactions that queue for a stream's lock pass it from one to the next, so trying alone could starve. Now and
     * then one lane joins that queue, on a connection of its own.
     */
    private void tryLater(Turn turn) {
        int misses = turn.lane().miss();
        if (misses % MISSES_BEFORE_WAITING == 0 && lockWaiterBusy.compareAndSet(false, true)) {
            lockWaiter.execute(() -> waitForLock(turn));
        } else {
            rest(turn, misses);
        }
    }

    private void waitForLock(Turn turn) {
        try {
            context.database()
                    .borrow(
                            Deadline.after(Duration.ofMillis(250)),
                            connection -> sender.send(connection, List.of(turn), LOCK_WAIT_MILLIS));
        } catch (SQLException | RuntimeException e) {
            rest(turn, MISSES_BEFORE_WAITING);
        } finally {
            lockWaiterBusy.set(false);
            wakeIfReady();
        }
    }

    private void rest(Turn turn, int misses) {
        queue.rest(turn);
        var unused = context.threads().at(Deadline.after(Duration.ofMillis(Math.min(misses - 1, 32))), () -> {
            queue.resume(turn.lane());
            wake();
        });
    }
}

package dev.workflowstream.spi;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Background work, which has a job thread to itself while it is wanted. Passes never overlap, and a request is always
 * followed by a pass that starts after it, however many requests that pass serves. Any thread may request.
 */
public final class Job {

    private static final Log log = LogFactory.getLog(Job.class);

    /**
     * How long a job keeps its thread after a pass. A pool gives a thread the connection that it had last, and commits
     * that wander between connections find the server's caches cold.
     */
    private static final Duration LINGER = Duration.ofMinutes(1);

    /** One pass. */
    @FunctionalInterface
    public interface Work {
        void run() throws SQLException;
    }

    private enum State {
        /** It has no thread. */
        IDLE,
        /** It has a thread, and a pass is yet to start. */
        REQUESTED,
        /** A pass has started since the last request. */
        RUNNING,
        /** It has a thread, which waits for a request. */
        LINGERING
    }

    private final Threads threads;
    private final String name;
    private final Duration pause;
    private final Duration linger;
    private final Work work;
    private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);
    private volatile Deadline earliest = Deadline.after(Duration.ZERO);
    private volatile @Nullable Thread thread;
    private boolean failing;

    /** A job whose passes start at least {@code pause} apart. */
    public Job(Threads threads, String name, Duration pause, Work work) {
        this(threads, name, pause, LINGER, work);
    }

    Job(Threads threads, String name, Duration pause, Duration linger, Work work) {
        this.threads = threads;
        this.name = name;
        this.pause = pause;
        this.linger = linger;
        this.work = work;
    }

    public void request() {
        State before = state.get() == State.REQUESTED ? State.REQUESTED : state.getAndSet(State.REQUESTED);
        if (before == State.LINGERING) {
            LockSupport.unpark(thread);
        } else if (before == State.IDLE) {
            threads.jobs().execute(this::serve);
        }
    }

    /** Asks for another pass after a rest. Only the work itself calls this. */
    public void requestAfter(Duration rest) {
        earliest = Deadline.after(rest);
        request();
    }

    private void serve() {
        thread = Thread.currentThread();
        while (threads.restUntil(earliest, () -> false)) {
            earliest = Deadline.after(pause);
            state.set(State.RUNNING);
            run();
            if (state.compareAndSet(State.RUNNING, State.LINGERING)) {
                threads.restUntil(Deadline.after(linger), () -> state.get() == State.REQUESTED);
                if (state.compareAndSet(State.LINGERING, State.IDLE)) {
                    return;
                }
            }
        }
    }

    private void run() {
        try {
            work.run();
            failing = false;
        } catch (SQLException | RuntimeException | Error e) {
            if (!failing && !threads.isClosed()) {
                log.warn("Background job '" + name + "' failed and will run again: " + e);
            }
            log.debug("Background job '" + name + "' failed", e);
            failing = true;
        }
    }
}

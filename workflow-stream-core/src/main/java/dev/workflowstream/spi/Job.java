package dev.workflowstream.spi;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Background work, which has a job thread to itself while it is wanted. Runs never overlap, and a request is always
 * followed by a run that starts after it, however many requests that run serves. Any thread may request.
 */
public final class Job {

    private static final Log log = LogFactory.getLog(Job.class);

    /** One run. */
    @FunctionalInterface
    public interface Work {
        void run() throws SQLException;
    }

    private enum State {
        /** It has no thread. */
        IDLE,
        /** It has a thread, and a run is yet to start. */
        REQUESTED,
        /** A run has started since the last request. */
        RUNNING
    }

    private final Threads threads;
    private final String name;
    private final Duration pause;
    private final Work work;
    private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);
    private volatile Deadline earliest = Deadline.after(Duration.ZERO);
    private boolean failing;

    /** A job whose runs start at least {@code pause} apart. */
    public Job(Threads threads, String name, Duration pause, Work work) {
        this.threads = threads;
        this.name = name;
        this.pause = pause;
        this.work = work;
    }

    public void request() {
        if (state.get() != State.REQUESTED && state.getAndSet(State.REQUESTED) == State.IDLE) {
            try {
                threads.jobs().execute(this::serve);
            } catch (OutOfMemoryError noThread) {
                state.set(State.IDLE);
                throw noThread;
            }
        }
    }

    /** Asks for another run after a rest. Only the work itself calls this. */
    public void requestAfter(Duration rest) {
        earliest = Deadline.after(rest);
        request();
    }

    private void serve() {
        while (threads.restUntil(earliest)) {
            earliest = Deadline.after(pause);
            state.set(State.RUNNING);
            run();
            if (state.compareAndSet(State.RUNNING, State.IDLE)) {
                return;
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

package dev.workflowstream.spi;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Background work on a thread of its own. Runs never overlap, and a request is always followed by a run that starts
 * after it, however many requests that run serves. Any thread may request.
 */
public final class Job {

    private static final Log log = LogFactory.getLog(Job.class);

    /** One run. */
    @FunctionalInterface
    public interface Work {
        void run() throws SQLException;
    }

    private final String name;
    private final Duration pause;
    private final Work work;
    private final ScheduledExecutorService thread;
    private final AtomicBoolean requested = new AtomicBoolean();
    private volatile Deadline earliest = Deadline.after(Duration.ZERO);
    private boolean failing;

    /** A job whose runs start at least {@code pause} apart. */
    public Job(Threads threads, String name, Duration pause, Work work) {
        this.name = name;
        this.pause = pause;
        this.work = work;
        this.thread = threads.scheduler(name);
    }

    public void request() {
        if (!requested.get() && requested.compareAndSet(false, true)) {
            var unused = thread.schedule(this::run, earliest.nanosLeft(), NANOSECONDS);
        }
    }

    /** Asks for another run after a rest. Only the work itself calls this. */
    public void requestAfter(Duration rest) {
        earliest = Deadline.after(rest);
        request();
    }

    private void run() {
        if (!earliest.passed()) {
            var unused = thread.schedule(this::run, earliest.nanosLeft(), NANOSECONDS);
            return;
        }
        earliest = Deadline.after(pause);
        requested.set(false);
        try {
            work.run();
            failing = false;
        } catch (SQLException | RuntimeException | Error e) {
            if (!failing && !thread.isShutdown()) {
                log.warn("Background job '" + name + "' failed and will run again: " + e);
            }
            log.debug("Background job '" + name + "' failed", e);
            failing = true;
        }
    }
}

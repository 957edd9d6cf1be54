package dev.workflowstream.internal.writing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs once when the database stops taking writes, and once when it takes them again. Any thread may call. */
final class Outage {

    private static final Log log = LogFactory.getLog(Outage.class);

    private volatile @Nullable Throwable cause;
    private long began;

    /** Why the last attempt failed, or null if it did not. */
    @Nullable
    Throwable cause() {
        return cause;
    }

    synchronized void failed(Throwable error) {
        if (cause == null) {
            began = System.nanoTime();
            log.warn("The database is not taking writes. Pipes and producers keep trying: " + error);
        }
        cause = error;
    }

    void succeeded() {
        if (cause != null) {
            end();
        }
    }

    private synchronized void end() {
        if (cause != null) {
            cause = null;
            log.info("The database is taking writes again, after " + NANOSECONDS.toMillis(System.nanoTime() - began)
                    + " ms");
        }
    }
}

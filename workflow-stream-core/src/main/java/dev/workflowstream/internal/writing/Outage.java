package dev.workflowstream.internal.writing;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs once when the database stops taking writes, and once when it takes them again. Any thread may call. */
final class Outage {
    private static final Log log = LogFactory.getLog(Outage.class);

    private final AtomicReference<@Nullable Throwable> cause = new AtomicReference<>();
    private volatile long began;

    /** Why the last attempt failed, or null if it did not. */
    @Nullable
    Throwable cause() {
        return cause.get();
    }

    void failed(Throwable error) {
        if (cause.getAndSet(error) == null) {
            began = System.nanoTime();
            log.warn("The database is not taking writes. Pipes and producers keep trying: " + error);
        }
    }

    void succeeded() {
        if (cause.getAndSet(null) != null) {
            log.info("The database is taking writes again, after " + (System.nanoTime() - began) / 1_000_000 + " ms");
        }
    }
}

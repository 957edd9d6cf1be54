package dev.workflowstream.internal.writing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.HashSet;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs once when the database stops taking writes, and once when it takes them again. Any thread may call. */
final class Outage {

    private static final Log log = LogFactory.getLog(Outage.class);

    private volatile @Nullable Throwable cause;
    private long began;

    /** The shards whose worker is down. The outage lasts until the last of them is back. */
    private final Set<Integer> down = new HashSet<>();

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

    synchronized void failed(int shard, Throwable error) {
        down.add(shard);
        failed(error);
    }

    void succeeded(int shard) {
        if (cause != null) {
            end(shard);
        }
    }

    private synchronized void end(int shard) {
        down.remove(shard);
        if (cause != null && down.isEmpty()) {
            cause = null;
            log.info("The database is taking writes again, after " + NANOSECONDS.toMillis(System.nanoTime() - began)
                    + " ms");
        }
    }
}

package dev.workflowstream.internal.writing;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs once when the database stops taking writes, and once when it takes them again. Any thread may call. */
final class Outage {

    private static final Log log = LogFactory.getLog(Outage.class);
    private static final Duration RETRY = Duration.ofMillis(100);

    private volatile @Nullable Throwable cause;
    private long began;

    /** The shards whose worker is down, and when each is next worth a try. The outage lasts until the last is back. */
    private final Map<Integer, Deadline> down = new ConcurrentHashMap<>();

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
        down.put(shard, Deadline.after(RETRY));
        failed(error);
    }

    /** Null unless the shard's worker was down when it was last tried. */
    @Nullable
    Deadline nextTry(int shard) {
        return down.get(shard);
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

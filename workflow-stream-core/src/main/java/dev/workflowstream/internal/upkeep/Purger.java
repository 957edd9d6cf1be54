package dev.workflowstream.internal.upkeep;

import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Removes the rows of deleted, expired and trimmed streams in bounded batches. Any number of nodes may run one. */
public final class Purger {

    private static final int BATCH_STREAMS = 100;
    private static final long BATCH_BYTES = 4 << 20;

    private final Context context;
    private final UpkeepStore store;
    private final Job job;
    private final Duration limit;

    public Purger(Context context, UpkeepStore store) {
        this.context = context;
        this.store = store;
        this.limit = context.settings().getDeadlines().getPage();
        this.job = new Job(context.threads(), "purge", Duration.ofMillis(100), this::run);
    }

    public void request() {
        job.request();
    }

    /** Stamps a retention on every stream that has ended, a batch at a time, and returns how many there were. */
    public long applyRetention(Duration retention) {
        AtomicLong streams = new AtomicLong();
        try {
            store.applyRetention(retention, context.settings().getDeadlines().getAppend(), streams::addAndGet);
            return streams.get();
        } catch (SQLException e) {
            throw new UnknownOutcomeException(
                    "*", "a retention reached " + streams + " streams before " + e + "; apply it again", e);
        }
    }

    private void run() throws SQLException {
        long began = System.nanoTime();
        if (store.purge(BATCH_STREAMS, BATCH_BYTES, limit)) {
            // Appends come first: it rests twice as long as it worked.
            job.requestAfter(Duration.ofNanos(2 * (System.nanoTime() - began)));
        }
    }
}

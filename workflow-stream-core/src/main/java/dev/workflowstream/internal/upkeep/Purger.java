package dev.workflowstream.internal.upkeep;

import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Shards;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Removes the rows of deleted, expired and trimmed streams in bounded batches. Any number of nodes may run one. */
public final class Purger {

    private static final int BATCH_STREAMS = 100;
    private static final int STAMPED_STREAMS = 2000;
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
        long streams = 0;
        try {
            for (int shard : context.shards().all(context.database(), limit)) {
                for (var step = stamp(shard, retention, 0);
                        step.isPresent();
                        step = stamp(shard, retention, step.get().lastId())) {
                    streams += step.get().streams();
                }
            }
            return streams;
        } catch (SQLException e) {
            throw new UnknownOutcomeException(
                    "*", "a retention reached " + streams + " streams before " + e + "; apply it again", e);
        }
    }

    private Optional<UpkeepStore.Stamped> stamp(int shard, Duration retention, long afterId) throws SQLException {
        return context.database()
                .call(
                        context.settings().getDeadlines().getAppend(),
                        connection -> store.applyRetention(connection, shard, retention, afterId, STAMPED_STREAMS));
    }

    private void run() throws SQLException {
        long began = System.nanoTime();
        AtomicBoolean worked = new AtomicBoolean();
        try {
            Shards.inEach(context.shards().all(context.database(), limit), shard -> {
                if (context.database()
                        .call(
                                limit,
                                connection -> store.purge(connection, shard, BATCH_STREAMS, BATCH_BYTES)
                                        || store.purgeEvents(connection, shard))) {
                    worked.set(true);
                }
            });
        } finally {
            if (worked.get()) {
                // Appends come first: it rests twice as long as it worked.
                job.requestAfter(Duration.ofNanos(2 * (System.nanoTime() - began)));
            }
        }
    }
}

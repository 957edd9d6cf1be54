package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * Brings dirty tails up to date, all in one query, on one thread. The safety poll is the same query with every tail
 * dirty. If the database gives no answer within {@code deadlines.page}, the followers are told.
 */
final class TailFetcher {

    private final Context context;
    private final ReadStore store;
    private final Queries queries;
    private final Job job;
    private final TailRegistry tails;
    private final long maxBytes;

    TailFetcher(Context context, ReadStore store, Queries queries) {
        this.context = context;
        this.store = store;
        this.queries = queries;
        long cache = context.settings().getMemory().getTails().toBytes();
        this.maxBytes = Math.max(
                1, Math.min(cache / 4, context.settings().getPageBytes().toBytes()));
        this.job = new Job(context.threads(), "tails", Duration.ZERO, this::fetch);
        this.tails = new TailRegistry(new TailCache(cache), job::request);
    }

    TailRegistry tails() {
        return tails;
    }

    private void fetch() {
        List<TailRegistry.Asked> asked = tails.takeDirty();
        if (asked.isEmpty()) {
            return;
        }
        List<ReadStore.TailQuery> wanted =
                asked.stream().map(TailRegistry.Asked::query).toList();
        Deadline deadline = Deadline.after(context.settings().getDeadlines().getPage());
        Future<?> timeout = context.threads().at(deadline, () -> failFollowers(new TimeoutException()));
        try {
            tails.fetched(
                    asked,
                    context.database()
                            .retrying(deadline, () -> true, connection -> store.tails(connection, wanted, maxBytes)));
        } catch (SQLException | RuntimeException | Error e) {
            if (timeout.cancel(false)) {
                failFollowers(e);
            }
        } finally {
            timeout.cancel(false);
        }
    }

    private void failFollowers(Throwable cause) {
        tails.endAll(position -> queries.explain(position, cause));
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.reading.TailRegistry.Asked;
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
 * Brings dirty tails up to date, in one query, on one thread. The safety poll is the same query with
 * every tail dirty. If the database gives no answer within {@code deadlines.page}, the followers are told.
 */
final class TailFetcher {

    private final Context context;
    private final ReadStore store;
    private final Queries queries;
    private final Job job;
    private final TailRegistry tails;
    private final long maxBytes;

    TailFetcher(Context context, ReadStore store, Queries queries, FollowerMemory memory) {
        this.context = context;
        this.store = store;
        this.queries = queries;
        long cache = context.settings().getMemory().getTails().toBytes();
        this.maxBytes = Math.max(
                1, Math.min(cache / 4, context.settings().getPageBytes().toBytes()));
        this.job = new Job(context.threads(), "tails", Duration.ZERO, this::fetch);
        this.tails = new TailRegistry(new TailCache(cache), memory, job::request);
    }

    TailRegistry tails() {
        return tails;
    }

    private void fetch() {
        List<Asked> asked = tails.takeDirty();
        if (asked.isEmpty()) {
            return;
        }
        Duration limit = context.settings().getDeadlines().getPage();
        Deadline deadline = Deadline.after(limit);
        Future<?> timeout = context.threads().at(deadline, () -> tails.endAll(because(new TimeoutException())));
        try {
            context.database().retrying(deadline, () -> true, connection -> {
                // The tails that get no answer are left to the next poll, so that the others do not wait for them.
                store.tails(
                        connection,
                        asked,
                        Asked::query,
                        maxBytes,
                        tails::fetched,
                        (left, error) -> tails.unanswered(left, limit, because(error)));
                return true;
            });
        } catch (SQLException | RuntimeException | Error e) {
            if (timeout.cancel(false)) {
                tails.endAll(because(e));
            }
        } finally {
            timeout.cancel(false);
        }
    }

    private Tail.Ending because(Throwable cause) {
        return position -> queries.explain(position, cause);
    }
}

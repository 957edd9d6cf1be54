package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.reading.TailRegistry.Asked;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Shards;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/**
 * Brings dirty tails up to date, in one query for each shard, on one thread. The safety poll is the same query with
 * every tail dirty. If the database gives no answer within {@code deadlines.page}, the followers are told.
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
        List<Asked> asked = tails.takeDirty();
        if (asked.isEmpty()) {
            return;
        }
        Duration limit = context.settings().getDeadlines().getPage();
        Deadline deadline = Deadline.after(limit);
        Future<?> timeout = context.threads().at(deadline, () -> tails.endAll(because(new TimeoutException())));
        Set<Integer> done = new HashSet<>();
        try {
            context.database().retrying(deadline, () -> true, connection -> {
                for (var part : Shards.split(context.shards().all(connection), asked, each -> each.query().stream())
                        .entrySet()) {
                    if (!done.contains(part.getKey())) {
                        fetch(connection, part.getValue(), limit);
                        done.add(part.getKey());
                    }
                }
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

    /** The tails of a Citus worker that is down are left to the next poll, so that the others do not wait for it. */
    private void fetch(Connection connection, List<Asked> asked, Duration limit) throws SQLException {
        try {
            tails.fetched(
                    asked,
                    store.tails(connection, asked.stream().map(Asked::query).toList(), maxBytes));
        } catch (SQLException e) {
            if (!SqlStates.isWorkerDown(e)) {
                throw e;
            }
            tails.unanswered(asked, limit, because(e));
        }
    }

    private Tail.Ending because(Throwable cause) {
        return position -> queries.explain(position, cause);
    }
}

package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.internal.reading.TailRegistry.Asked;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Shards;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * Brings dirty tails up to date, in one query for each shard, on one thread. The safety poll is the same query with every tail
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
        Round round = new Round(tails.takeDirty());
        if (round.asked.isEmpty()) {
            return;
        }
        Deadline deadline = Deadline.after(context.settings().getDeadlines().getPage());
        Future<?> timeout = context.threads().at(deadline, () -> round.failFollowers(new TimeoutException()));
        try {
            context.database().retrying(deadline, () -> true, round::attempt);
        } catch (SQLException | RuntimeException | Error e) {
            if (timeout.cancel(false)) {
                round.failFollowers(e);
            }
        } finally {
            timeout.cancel(false);
        }
    }

    /** Lasts until every shard has answered. While it waits for one, each attempt also serves the others. */
    private final class Round {

        private List<Asked> asked;
        private boolean retry;
        private volatile List<Integer> shards = List.of();
        private final Set<Integer> answered = ConcurrentHashMap.newKeySet();

        Round(List<Asked> asked) {
            this.asked = asked;
        }

        boolean attempt(Connection connection) throws SQLException {
            if (retry) {
                Map<Tail, Asked> latest = new LinkedHashMap<>();
                Stream.concat(asked.stream(), tails.takeDirty().stream())
                        .forEach(each -> latest.put(each.tail(), each));
                asked = List.copyOf(latest.values());
            }
            retry = true;
            shards = context.shards().all(connection);
            Map<Integer, List<Asked>> parts = new HashMap<>(Shards.split(shards, asked, each -> each.query().stream()));
            try {
                Shards.inEach(parts.keySet(), shard -> {
                    List<Asked> part = requireNonNull(parts.get(shard));
                    answered.remove(shard);
                    tails.fetched(
                            part,
                            store.tails(
                                    connection, part.stream().map(Asked::query).toList(), maxBytes));
                    answered.add(shard);
                    parts.remove(shard);
                });
            } finally {
                asked = parts.values().stream().flatMap(List::stream).toList();
            }
            return true;
        }

        void failFollowers(Throwable cause) {
            tails.endAll(
                    stream -> answered.isEmpty() || !answered.contains(Shards.of(shards, stream)),
                    position -> queries.explain(position, cause));
        }
    }
}

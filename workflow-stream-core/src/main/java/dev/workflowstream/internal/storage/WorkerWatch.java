package dev.workflowstream.internal.storage;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Tells a Citus worker that hangs from a statement that is slow, and finds out when a worker is back. It asks a worker
 * only while one of its shards is in doubt, with one trivial statement at a time.
 */
final class WorkerWatch {
    private static final Log log = LogFactory.getLog(WorkerWatch.class);
    private static final Duration PERIOD = Duration.ofMillis(50);
    private static final Duration SILENCE = Duration.ofMillis(500);
    private static final Duration PROBE = Duration.ofSeconds(10);
    private static final Duration PLACEMENTS_LAST = Duration.ofSeconds(5);

    /** It reads only the coordinator's own tables. */
    private static final String PLACEMENTS = """
            select p.groupid, s.n::int - 1 from unnest({schema}.shards()) with ordinality s (shard, n)
            join pg_dist_placement p on p.shardid = get_shard_id_for_distribution_column('{schema}.stream', s.shard)""";

    private final Sql sql;
    private final Database database;
    private final Threads threads;

    /** By worker, when the probe that is out should have been answered. */
    private final Map<Integer, Deadline> probes = new ConcurrentHashMap<>();

    private Map<Integer, List<Shard>> byWorker = Map.of();
    private Deadline nextPlacements = Deadline.after(Duration.ZERO);

    WorkerWatch(Sql sql, Database database, Threads threads) {
        this.sql = sql;
        this.database = database;
        this.threads = threads;
    }

    void start() {
        threads.every(PERIOD, new Job(threads, "workers", Duration.ZERO, this::look)::request);
    }

    private void look() throws SQLException {
        byWorker.forEach((worker, shards) -> {
            Deadline answerDue = probes.get(worker);
            if (answerDue == null) {
                shards.stream().filter(Shard::isInDoubt).findAny().ifPresent(shard -> probe(worker, shard, shards));
            } else if (answerDue.passed()) {
                if (!shards.stream().allMatch(Shard::isAway)) {
                    log.warn("The Citus worker of group " + worker + " does not answer. Its runs wait for it.");
                }
                shards.forEach(Shard::giveUp);
            }
        });
        if (nextPlacements.passed()) {
            nextPlacements = Deadline.after(byWorker.isEmpty() ? SILENCE : PLACEMENTS_LAST);
            byWorker = database.call(byWorker.isEmpty() ? PROBE : SILENCE, connection -> {
                List<Shard> all = sql.shards().all(connection);
                return Sql.query(
                                connection,
                                sql.of(PLACEMENTS),
                                (row, n) -> Map.entry(row.getInt(1), all.get(row.getInt(2))))
                        .stream()
                        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
            });
        }
    }

    private void probe(int worker, Shard asked, List<Shard> shards) {
        probes.put(worker, Deadline.after(SILENCE));
        threads.jobs().execute(() -> {
            try {
                // By its number, since the shard itself refuses statements while it is away.
                database.call(
                        PROBE,
                        connection -> Sql.execute(connection, sql.of("select {schema}.was_lost(?, 0)"), asked.number));
                shards.forEach(Shard::isBack);
            } catch (SQLException e) {
                log.debug("A Citus worker is still away", e);
            } finally {
                probes.remove(worker);
            }
        });
    }
}

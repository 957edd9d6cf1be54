package dev.workflowstream.faults;

import static java.util.Comparator.comparingLong;

import dev.workflowstream.testing.CitusCluster;
import dev.workflowstream.testing.CitusCluster.Shard;
import dev.workflowstream.testing.TestPostgres;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** One schema on the cluster that {@code -Dpostgres.url} names. Closing drops it, and leaves the cluster running. */
final class Citus implements Database {

    /** Tests that disturb the cluster take turns. */
    static final String LOCK = "citus";

    /** How a shard moves. */
    enum Transfer {
        BLOCK_WRITES,
        FORCE_LOGICAL
    }

    final CitusCluster cluster = CitusCluster.at(TestPostgres.url());
    private final String schema;
    private int faults;

    Citus(String schema) {
        this.schema = schema;
        close(); // A run that was killed has left its schema.
    }

    @Override
    public int port() {
        return cluster.port(0);
    }

    @Override
    public int nextVictim() {
        return cluster.port(nextNode());
    }

    @Override
    public void restart(boolean crash) throws IOException, InterruptedException {
        cluster.restart(nextNode(), crash);
    }

    /** Each worker in turn, then the coordinator. */
    private int nextNode() {
        return ++faults % (cluster.workers().size() + 1);
    }

    /** To the worker after its own. */
    void moveBusiestShard(Transfer transfer) {
        Shard shard = busiestShard();
        List<Integer> workers = cluster.workers();
        move(shard, workers.get((workers.indexOf(shard.worker()) + 1) % workers.size()), transfer);
    }

    Shard busiestShard() {
        return Collections.max(cluster.shards(schema), comparingLong(Shard::chunks));
    }

    /** Also drops the old copy, which Citus would do a little later. */
    void move(Shard shard, int worker, Transfer transfer) {
        sql().queryForList(
                        "select citus_move_shard_placement(?, '127.0.0.1', ?, '127.0.0.1', ?, ?::citus.shard_transfer_mode)",
                        shard.id(),
                        cluster.port(shard.worker()),
                        cluster.port(worker),
                        transfer.name().toLowerCase(Locale.ROOT));
        sql().execute("call citus_cleanup_orphaned_resources()");
    }

    @Override
    public void close() {
        sql().execute("drop schema if exists " + schema + " cascade");
    }
}

package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.internal.support.Names;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Which shard holds what. A run lies whole in one shard, and each statement is for one shard. Plain PostgreSQL has only
 * shard 0. The schema says which there are, and is asked once. Any thread may call.
 */
final class Shards {

    /** Work in one shard. */
    @FunctionalInterface
    interface Work {
        void in(Shard shard) throws SQLException;
    }

    private final String query;
    private final boolean watched;
    private final AtomicReference<@Nullable List<Shard>> known = new AtomicReference<>();

    Shards(String query, boolean watched) {
        this.watched = watched;
        this.query = query;
    }

    List<Shard> all(Connection connection) throws SQLException {
        List<Shard> shards = known.get();
        if (shards == null) {
            shards = Sql.query(
                            connection,
                            query,
                            (row, n) -> Stream.of((Integer[]) row.getArray(1).getArray())
                                    .map(number -> new Shard(number, watched))
                                    .toList())
                    .get(0);
            known.compareAndSet(null, shards);
        }
        return requireNonNull(known.get());
    }

    /** Borrows a connection only if the schema has not been asked yet. */
    List<Shard> all(Database database, Duration limit) throws SQLException {
        List<Shard> shards = known.get();
        return shards != null ? shards : database.call(limit, this::all);
    }

    boolean areDistributed(Connection connection) throws SQLException {
        return all(connection).get(0).isOnWorker();
    }

    /** The shard of a stream or a run. */
    Shard of(Connection connection, String name) throws SQLException {
        return of(all(connection), name);
    }

    /** Stored streams depend on this hash, so it can never change. */
    static Shard of(List<Shard> shards, String name) {
        if (shards.size() == 1) {
            return shards.get(0);
        }
        CRC32C hash = new CRC32C();
        hash.update(Names.runOf(name).getBytes(UTF_8));
        return shards.get((int) (hash.getValue() % shards.size()));
    }

    /** The shard that gave out an id. */
    Shard of(Connection connection, long streamId) throws SQLException {
        return of(all(connection), streamId);
    }

    static Shard of(List<Shard> shards, long streamId) {
        return shards.get(Math.floorMod(streamId, shards.size()));
    }

    /** Groups items by the shard of their stream or run, and keeps their order. */
    static <T> Map<Shard, List<T>> split(List<Shard> shards, List<T> items, Function<T, String> name) {
        if (shards.size() == 1) {
            return Map.of(shards.get(0), items);
        }
        Map<Shard, List<T>> parts = new LinkedHashMap<>();
        for (T item : items) {
            parts.computeIfAbsent(of(shards, name.apply(item)), shard -> new ArrayList<>())
                    .add(item);
        }
        return parts;
    }

    /**
     * Runs work in each shard. One that fails does not stop the others: the first error is thrown at the
     * end.
     */
    static void inEach(Collection<Shard> shards, Work work) throws SQLException {
        SQLException first = null;
        for (Shard shard : fromAny(shards)) {
            try {
                work.in(shard);
            } catch (SQLException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Runs work in each shard whose worker is there, for a caller that will come again. */
    static void inReachable(Collection<Shard> shards, Work work) throws SQLException {
        for (Shard shard : fromAny(shards)) {
            try {
                work.in(shard);
            } catch (SQLException e) {
                if (!SqlStates.isWorkerDown(e)) {
                    throw e;
                }
            }
        }
    }

    /** No shard is always first, so none can starve the others. */
    private static List<Shard> fromAny(Collection<Shard> shards) {
        List<Shard> order = new ArrayList<>(shards);
        Collections.rotate(order, ThreadLocalRandom.current().nextInt());
        return order;
    }
}

package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements behind leases. None of them waits for a lock, and each leaves out a Citus worker that is away. */
public final class LeaseStore {
    /**
     * What the database says of a node's producers.
     *
     * @param renewed the producer ids whose renewal it has answered
     * @param lost the producer ids that it does not have on an open stream
     * @param inNewEra whether it may have lost commits to a stream since the last call; null if that is so for none
     */
    public record Standing(
            List<Long> renewed, List<Long> lost, @Nullable Predicate<String> inNewEra) {}

    /**
     * An open stream that has a producer, or is waiting for one.
     *
     * @param renewal changes with each renewal
     * @param term how long it may go without one; null if an earlier version made it
     */
    public record Lease(
            long streamId,
            String stream,
            long producerId,
            long renewal,
            @Nullable Duration term) {}

    /** Every node's leases, except those of the stream ids that are {@code outOfReach}. */
    public record Listing(List<Lease> leases, LongPredicate outOfReach) {}

    private record Kept(long era, List<Long> lost) {}

    private final Database database;
    private final Shards shards;
    private final String keep;
    private final String list;
    private final Map<Shard, Long> eras = new HashMap<>();

    public LeaseStore(Context context) {
        database = context.database();
        shards = context.sql().shards();
        keep = context.sql().of("select * from {schema}.keep_leases(?, ?, ?, ?)");
        list = context.sql().of("select * from {schema}.list_leases(?)");
    }

    /** Renews some leases and checks others too. Each statement has this limit. One thread at a time may call. */
    public Standing keep(List<Command.Claim> renewing, List<Command.Claim> others, Duration limit) throws SQLException {
        List<Shard> all = shards.all(database, limit);
        Map<Shard, List<Command.Claim>> toRenew = Shards.split(all, renewing, Command::stream);
        Map<Shard, List<Command.Claim>> toCheck = Shards.split(all, others, Command::stream);
        List<Long> renewed = new ArrayList<>();
        List<Long> lost = new ArrayList<>();
        Map<Shard, Long> newEras = new HashMap<>();
        Shards.inReachable(all, shard -> {
            List<Command.Claim> own = toRenew.getOrDefault(shard, List.of());
            Kept kept = keep(shard, own, toCheck.getOrDefault(shard, List.of()), limit);
            own.forEach(claim -> renewed.add(claim.producerId()));
            lost.addAll(kept.lost);
            if (!Long.valueOf(kept.era).equals(eras.get(shard))) {
                newEras.put(shard, kept.era);
            }
        });
        eras.putAll(newEras);
        return new Standing(
                renewed, lost, newEras.isEmpty() ? null : name -> newEras.containsKey(Shards.of(all, name)));
    }

    private Kept keep(Shard shard, List<Command.Claim> renewing, List<Command.Claim> others, Duration limit)
            throws SQLException {
        List<Command.Claim> claims =
                Stream.concat(renewing.stream(), others.stream()).toList();
        return database.call(
                        limit,
                        connection -> Sql.query(
                                connection,
                                keep,
                                (row, n) -> new Kept(row.getLong(1), List.of((Long[])
                                        row.getArray(2).getArray())),
                                shard,
                                claims.stream()
                                        .mapToLong(claim ->
                                                requireNonNull(claim.only()).streamId())
                                        .toArray(),
                                claims.stream()
                                        .mapToLong(Command.Claim::producerId)
                                        .toArray(),
                                renewing.size()))
                .get(0);
    }

    /** It fails on a database that could not take a renewal. */
    public Listing list(Duration limit) throws SQLException {
        List<Shard> all = shards.all(database, limit);
        List<Lease> leases = new ArrayList<>();
        Set<Shard> answered = new HashSet<>();
        Shards.inReachable(all, shard -> {
            leases.addAll(database.call(
                    limit,
                    connection -> Sql.query(
                            connection,
                            list,
                            (row, n) -> new Lease(
                                    row.getLong(1),
                                    row.getString(2),
                                    row.getLong(3),
                                    row.getLong(4),
                                    row.getObject(5) == null ? null : Duration.ofMillis(row.getLong(5))),
                            shard)));
            answered.add(shard);
        });
        return new Listing(leases, id -> !answered.contains(Shards.of(all, id)));
    }
}

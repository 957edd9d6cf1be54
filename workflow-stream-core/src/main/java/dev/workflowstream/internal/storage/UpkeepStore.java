package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The statements behind retention, purging and compaction. */
public final class UpkeepStore {

    /** A stream that this node is compacting, and the first index that is not compacted yet. */
    public record Claim(long id, String stream, long fromIndex, OffsetDateTime token) {}

    /** A stored segment, with its data if it is small. */
    public record Loose(
            long firstIndex, int count, @Nullable Segment segment, boolean isTail) {}

    /** A segment that replaces those with the same chunks. */
    public record Merged(long firstIndex, Segment segment) {}

    /** How far a retention has been applied, and to how many streams in that step. */
    public record Stamped(long lastId, long streams) {}

    private final Sql sql;

    public UpkeepStore(Sql sql) {
        this.sql = sql;
    }

    /** Stamps a retention on the ended ones among the streams after an id. Empty if there are no more streams. */
    public Optional<Stamped> applyRetention(
            Connection connection, int shard, Duration retention, long afterId, int maxStreams) throws SQLException {
        return Sql.query(
                        connection,
                        sql.of("select * from {schema}.apply_retention(?, ?::interval, ?, ?)"),
                        (row, n) -> new Stamped(row.getLong(1), row.getLong(2)),
                        shard,
                        retention,
                        afterId,
                        maxStreams)
                .stream()
                .filter(stamped -> stamped.lastId() != 0)
                .findFirst();
    }

    /** One bounded batch. Returns whether there was anything to do. */
    public boolean purge(Connection connection, int shard, int maxStreams, long maxBytes) throws SQLException {
        return Sql.query(
                        connection,
                        sql.of("select {schema}.purge(?, ?, ?)"),
                        (row, n) -> row.getBoolean(1),
                        shard,
                        maxStreams,
                        maxBytes)
                .get(0);
    }

    /** Drops some events of the groups whose subscriptions have lapsed. Returns whether there were any. */
    public boolean purgeEvents(Connection connection, int shard) throws SQLException {
        return Sql.query(
                        connection,
                        sql.of("select {schema}.purge_events(?, 1000)"),
                        (row, n) -> row.getBoolean(1),
                        shard)
                .get(0);
    }

    public Optional<Claim> claimCompaction(Connection connection, Duration delay) throws SQLException {
        List<Claim> claimed = new ArrayList<>();
        Shards.inReachable(sql.shards().all(connection), shard -> {
            if (claimed.isEmpty()) {
                claimed.addAll(Sql.query(
                        connection,
                        sql.of("select * from {schema}.claim_compaction(?, ?::interval)"),
                        (row, n) -> new Claim(
                                row.getLong(1),
                                row.getString(2),
                                row.getLong(3),
                                row.getObject(4, OffsetDateTime.class)),
                        shard,
                        delay));
            }
        });
        return claimed.stream().findFirst();
    }

    public long compactionBacklog(Connection connection, Duration delay) throws SQLException {
        return Sql.query(
                        connection,
                        sql.of(
                                "select count(*) from {schema}.stream where compact_at <= statement_timestamp() - ?::interval"),
                        (row, n) -> row.getLong(1),
                        delay)
                .get(0);
    }

    public List<Loose> loose(Connection connection, Claim claim, int small, int maxSegments, int maxBytes)
            throws SQLException {
        RowMapper<Loose> mapper = (row, n) -> {
            byte[] data = row.getBytes(3);
            Segment segment = data == null ? null : Segment.parse(claim.stream(), row.getLong(1), data);
            return new Loose(row.getLong(1), row.getInt(2), segment, row.getBoolean(4));
        };
        return Sql.query(
                connection,
                sql.of("select * from {schema}.read_loose(?, ?, ?, ?, ?, ?)"),
                mapper,
                sql.shards().of(connection, claim.id()),
                claim.id(),
                claim.fromIndex(),
                small,
                maxSegments,
                maxBytes);
    }

    /** Moves the claim's stream on to {@code toIndex}. Returns false if it was deleted, is locked or has moved on. */
    public boolean compact(Connection connection, Claim claim, long toIndex, List<Merged> merged, boolean last)
            throws SQLException {
        Payload payload = new Payload();
        return Sql.query(
                        connection,
                        sql.of("select {schema}.compact(?, ?, ?, ?, case when ? then ? end, ?, ?, ?, ?)"),
                        (row, n) -> row.getBoolean(1),
                        sql.shards().of(connection, claim.id()),
                        claim.id(),
                        claim.fromIndex(),
                        toIndex,
                        last,
                        claim.token(),
                        merged.stream().mapToLong(Merged::firstIndex).toArray(),
                        merged.stream().mapToInt(each -> each.segment().count()).toArray(),
                        payload.add(merged.stream().map(Merged::segment).toList()),
                        payload)
                .get(0);
    }
}

package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The statements behind retention, purging and compaction. */
public final class UpkeepStore {

    /** A stream that this node is compacting, and the first index that is not compacted yet. */
    public record Booking(long id, String stream, long fromIndex, OffsetDateTime until) {}

    /** A stored segment, with its data if it is small. */
    public record Loose(
            long firstIndex, int count, @Nullable Segment segment, boolean isTail) {}

    /** A segment that replaces those with the same chunks. */
    public record Merged(long firstIndex, Segment segment) {}

    private static final int STAMPED_STREAMS = 2000;

    /** How far a retention has been applied, and to how many streams in that round. */
    private record Stamped(long lastId, long streams) {}

    private final Sql sql;
    private final Database database;

    public UpkeepStore(Context context) {
        sql = context.sql();
        database = context.database();
    }

    /** Stamps a retention on every ended stream, in statements that each have this limit and report their count. */
    public void applyRetention(Duration retention, Duration limit, LongConsumer stamped) throws SQLException {
        for (Shard shard : sql.shards().all(database, limit)) {
            long afterId = 0;
            do {
                Stamped round = stamp(shard, retention, afterId, limit);
                stamped.accept(round.streams);
                afterId = round.lastId;
            } while (afterId != 0);
        }
    }

    private Stamped stamp(Shard shard, Duration retention, long afterId, Duration limit) throws SQLException {
        return database.call(
                        limit,
                        connection -> Sql.query(
                                connection,
                                sql.of("select * from {schema}.apply_retention(?, ?::interval, ?, ?)"),
                                (row, n) -> new Stamped(row.getLong(1), row.getLong(2)),
                                shard,
                                retention,
                                afterId,
                                STAMPED_STREAMS))
                .get(0);
    }

    /** One bounded batch of streams, or else of lapsed groups' events. Returns whether there was anything to do. */
    public boolean purge(int maxStreams, long maxBytes, Duration limit) throws SQLException {
        AtomicBoolean worked = new AtomicBoolean();
        Shards.inReachable(sql.shards().all(database, limit), shard -> {
            if (database.call(
                    limit,
                    connection -> holds(connection, "purge(?, ?, ?)", shard, maxStreams, maxBytes)
                            || holds(connection, "purge_events(?, 1000)", shard))) {
                worked.set(true);
            }
        });
        return worked.get();
    }

    private boolean holds(Connection connection, String call, Object... parameters) throws SQLException {
        return Sql.query(connection, sql.of("select {schema}." + call), (row, n) -> row.getBoolean(1), parameters)
                .get(0);
    }

    public Optional<Booking> bookCompaction(Connection connection, Duration delay) throws SQLException {
        List<Booking> booked = new ArrayList<>();
        Shards.inReachable(sql.shards().all(connection), shard -> {
            if (booked.isEmpty()) {
                booked.addAll(Sql.query(
                        connection,
                        sql.of("select * from {schema}.claim_compaction(?, ?::interval)"),
                        (row, n) -> new Booking(
                                row.getLong(1),
                                row.getString(2),
                                row.getLong(3),
                                row.getObject(4, OffsetDateTime.class)),
                        shard,
                        delay));
            }
        });
        return booked.stream().findFirst();
    }

    public long compactionBacklog(Connection connection, Duration delay) throws SQLException {
        String count =
                "select count(*) from {schema}.stream where shard = ? and compact_at <= statement_timestamp() - ?::interval";
        AtomicLong due = new AtomicLong();
        Shards.inReachable(
                sql.shards().all(connection),
                shard -> due.addAndGet(Sql.query(connection, sql.of(count), (row, n) -> row.getLong(1), shard, delay)
                        .get(0)));
        return due.get();
    }

    public List<Loose> loose(Connection connection, Booking booking, int small, int maxSegments, int maxBytes)
            throws SQLException {
        RowMapper<Loose> mapper = (row, n) -> {
            byte[] data = row.getBytes(3);
            Segment segment = data == null ? null : Segment.parse(booking.stream(), row.getLong(1), data);
            return new Loose(row.getLong(1), row.getInt(2), segment, row.getBoolean(4));
        };
        return Sql.query(
                connection,
                sql.of("select * from {schema}.read_loose(?, ?, ?, ?, ?, ?)"),
                mapper,
                sql.shards().of(connection, booking.id()),
                booking.id(),
                booking.fromIndex(),
                small,
                maxSegments,
                maxBytes);
    }

    /** Moves the booking's stream on to {@code toIndex}. Returns false if it was deleted, is locked or has moved on. */
    public boolean compact(Connection connection, Booking booking, long toIndex, List<Merged> merged, boolean last)
            throws SQLException {
        Payload payload = new Payload();
        return Sql.query(
                        connection,
                        sql.of("select {schema}.compact(?, ?, ?, ?, case when ? then ? end, ?, ?, ?, ?)"),
                        (row, n) -> row.getBoolean(1),
                        sql.shards().of(connection, booking.id()),
                        booking.id(),
                        booking.fromIndex(),
                        toIndex,
                        last,
                        booking.until(),
                        merged.stream().mapToLong(Merged::firstIndex).toArray(),
                        merged.stream().mapToInt(each -> each.segment().count()).toArray(),
                        payload.add(merged.stream().map(Merged::segment).toList()),
                        payload)
                .get(0);
    }
}

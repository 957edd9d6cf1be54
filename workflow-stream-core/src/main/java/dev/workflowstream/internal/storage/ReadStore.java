package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The statements that read streams. */
public final class ReadStore {

    /**
     * What to read. The segment that holds the start always comes, unless {@code maxSegments} is 0.
     *
     * @param guess leaves that segment out too if it is over {@code maxBytes}, since the reader may hold another such
     */
    public record Range(
            String stream,
            long start,
            boolean backwards,
            int maxSegments,
            int maxChunks,
            long maxBytes,
            boolean guess) {

        /** Up to so many chunks from the start. */
        public static Range forwards(String stream, long start, int maxChunks, long maxBytes) {
            return new Range(stream, start, false, maxChunks, maxChunks, maxBytes, false);
        }

        public Range within(long bytes) {
            return new Range(stream, start, backwards, maxSegments, maxChunks, Math.min(maxBytes, bytes), guess);
        }
    }

    /** A followed stream and the first index that is wanted. An id of 0 waits for the name to exist. */
    public record TailQuery(String stream, long id, long era, long nextIndex) {}

    /**
     * What is new in a followed stream.
     *
     * @param head of the stream that has the name now, or null if none has
     * @param segments consecutive from the wanted index, but perhaps not up to the tail
     * @param skipped whether a segment came that could not be used
     */
    public record TailChange(@Nullable Head head, List<Segment> segments, boolean skipped) {}

    /**
     * The streams that changed, by their place in the query.
     *
     * @param full whether the byte limit may have kept segments back
     */
    public record TailChanges(Map<Integer, TailChange> byEntry, boolean full) {}

    private final Shards shards;
    private final String page;
    private final String tails;
    private final String list;
    private final String renewTtl;
    private final String wasLost;

    public ReadStore(Sql sql) {
        shards = sql.shards();
        page = sql.of("select first_index, data, head from {schema}.read_page(?, ?, ?, ?, ?, ?, ?, ?)");
        tails = sql.of("select entry, first_index, data, head from {schema}.read_tails(?, ?, ?, ?, ?, ?)");
        list = sql.of("select * from {schema}.list_streams(?, ?, ?, ?)");
        renewTtl = sql.of("select {schema}.renew_ttl(?, ?)");
        wasLost = sql.of("select {schema}.was_lost(?, ?)");
    }

    /** Empty if there is no such stream. */
    public Optional<Page> page(Connection connection, Range range) throws SQLException {
        Object[] parameters = {
            shards.of(connection, range.stream()),
            range.stream(),
            range.start(),
            range.backwards(),
            range.maxSegments(),
            range.maxChunks(),
            range.maxBytes(),
            range.guess()
        };
        return Sql.query(
                connection,
                page,
                parameters,
                rows -> rows.next() ? Optional.of(PageRows.toPage(range, rows)) : Optional.empty());
    }

    /**
     * Asks about any number of streams, in statements that each bring little more than {@code maxBytes}. The streams
     * that cannot be reached while the others can go to {@code unanswered}.
     */
    public <T> void tails(
            Connection connection,
            List<T> streams,
            Function<T, TailQuery> query,
            long maxBytes,
            BiConsumer<List<T>, TailChanges> answered,
            BiConsumer<List<T>, SQLException> unanswered)
            throws SQLException {
        for (var part : Shards.split(shards.all(connection), streams, each -> query.apply(each).stream())
                .entrySet()) {
            List<T> asked = part.getValue();
            try {
                answered.accept(
                        asked,
                        tails(
                                connection,
                                part.getKey(),
                                asked.stream().map(query).toList(),
                                maxBytes));
            } catch (SQLException e) {
                if (!SqlStates.isWorkerDown(e)) {
                    throw e;
                }
                unanswered.accept(asked, e);
            }
        }
    }

    private TailChanges tails(Connection connection, Shard shard, List<TailQuery> queries, long maxBytes)
            throws SQLException {
        Object[] parameters = {
            shard,
            queries.stream().map(TailQuery::stream).toArray(String[]::new),
            queries.stream().mapToLong(TailQuery::id).toArray(),
            queries.stream().mapToLong(TailQuery::era).toArray(),
            queries.stream().mapToLong(TailQuery::nextIndex).toArray(),
            maxBytes
        };
        return Sql.query(connection, tails, parameters, rows -> toChanges(queries, maxBytes, rows));
    }

    private static TailChanges toChanges(List<TailQuery> queries, long maxBytes, ResultSet rows) throws SQLException {
        Map<Integer, TailChange> changes = new HashMap<>();
        long[] wanted = queries.stream().mapToLong(TailQuery::nextIndex).toArray();
        long bytes = 0;
        while (rows.next()) {
            int entry = rows.getInt(1) - 1;
            byte[] data = rows.getBytes(3);
            if (data == null) {
                String head = rows.getString(4);
                changes.put(entry, new TailChange(head == null ? null : Head.parse(head), new ArrayList<>(), false));
                continue;
            }
            TailChange change = requireNonNull(changes.get(entry));
            Segment segment = soundOrNull(queries.get(entry).stream(), rows.getLong(2), data);
            bytes += segment == null ? maxBytes : segment.size() + 128;
            if (segment != null && rows.getLong(2) == wanted[entry]) {
                wanted[entry] += segment.count();
                change.segments().add(segment);
            } else {
                changes.put(entry, new TailChange(change.head(), change.segments(), true));
            }
        }
        return new TailChanges(changes, bytes >= maxBytes);
    }

    /** A damaged segment must not fail the other streams. Its own followers meet it again in their own page. */
    private static @Nullable Segment soundOrNull(String stream, long firstIndex, byte[] data) {
        try {
            return Segment.parse(stream, firstIndex, data);
        } catch (StreamException damaged) {
            return null;
        }
    }

    /** Newest first: the streams of a run, or all streams if it is null. */
    public List<StreamInfo> list(Connection connection, @Nullable String run, long beforeId, int limit)
            throws SQLException {
        RowMapper<StreamInfo> mapper = (row, n) -> Head.parse(row.getString(1)).info();
        List<StreamInfo> found = new ArrayList<>();
        for (Shard shard : run == null ? shards.all(connection) : List.of(shards.of(connection, run))) {
            found.addAll(Sql.query(connection, list, mapper, shard, run, beforeId, limit));
        }
        return found.stream()
                .sorted(Comparator.comparingLong(StreamInfo::id).reversed())
                .limit(limit)
                .toList();
    }

    public boolean renewTtl(Connection connection, long id) throws SQLException {
        return Sql.execute(connection, renewTtl, shards.of(connection, id), id);
    }

    /** Whether a failover or a restore has lost the creation of a stream, which its producer may then repeat. */
    public boolean wasLost(Connection connection, long id) throws SQLException {
        return Sql.query(connection, wasLost, (row, n) -> row.getBoolean(1), shards.of(connection, id), id)
                .get(0);
    }
}

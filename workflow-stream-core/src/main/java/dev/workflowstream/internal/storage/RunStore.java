package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements that find a run's streams in an order that a later commit never changes. */
public final class RunStore {

    /** A place in that order, and the id of the stream that has it. */
    public record Mark(long place, long streamId) {

        public static final Mark START = new Mark(0, 0);
    }

    public record Listed(Mark mark, String stream, boolean open) {}

    /** Why a run cannot be followed. */
    public enum Refusal {
        /** The database has lost the mark. */
        LOST,
        /** Too many of its streams are open. */
        CROWDED
    }

    /**
     * What comes after a mark.
     *
     * @param newestId the greatest id of any stream in the run's shard
     * @param resumed those of the streams that were asked for that still exist, by id
     * @param more whether further streams may be there already
     */
    public record Listing(
            @Nullable Refusal refusal, long newestId, Map<Long, Head> resumed, List<Listed> streams, boolean more) {}

    private final Shards shards;
    private final String follow;
    private final String news;

    public RunStore(Sql sql) {
        shards = sql.shards();
        follow = sql.of("select place, id, name, is_open, head from {schema}.follow_run(?, ?, ?, ?, ?, ?, ?)");
        news = sql.of("select * from {schema}.runs_with_news(?, ?, ?, ?)");
    }

    /** It may give streams their places, so it must commit by itself. Safe to repeat. */
    public Listing after(Connection connection, String run, Mark mark, long[] resumed, int maxStreams, int maxOpen)
            throws SQLException {
        Object[] parameters = {
            shards.of(connection, run), run, mark.place(), mark.streamId(), resumed, maxStreams, maxOpen
        };
        return Sql.query(connection, follow, parameters, rows -> toListing(rows, maxStreams));
    }

    private static Listing toListing(ResultSet rows, int maxStreams) throws SQLException {
        rows.next();
        long newestId = rows.getLong(2);
        String refusal = rows.getString(3);
        Map<Long, Head> resumed = new HashMap<>();
        List<Listed> streams = new ArrayList<>();
        while (rows.next()) {
            String head = rows.getString(5);
            if (head != null) {
                resumed.put(rows.getLong(2), Head.parse(head));
            } else {
                streams.add(
                        new Listed(new Mark(rows.getLong(1), rows.getLong(2)), rows.getString(3), rows.getBoolean(4)));
            }
        }
        streams.sort(Comparator.comparingLong(listed -> listed.mark().place()));
        return new Listing(
                refusal == null ? null : Refusal.valueOf(refusal),
                newestId,
                resumed,
                streams.subList(0, Math.min(maxStreams, streams.size())),
                streams.size() >= maxStreams);
    }

    /** The indexes of the runs for which {@link #after} has something to say, or an error, if their worker is down. */
    public List<Integer> withNews(Connection connection, List<String> runs, List<Mark> marks) throws SQLException {
        List<Integer> found = new ArrayList<>();
        List<Integer> all = IntStream.range(0, runs.size()).boxed().toList();
        for (var part : Shards.split(shards.all(connection), all, runs::get).entrySet()) {
            List<Integer> asked = part.getValue();
            try {
                found.addAll(Sql.query(
                        connection,
                        news,
                        (row, n) -> asked.get(row.getInt(1) - 1),
                        part.getKey(),
                        asked.stream().map(runs::get).toArray(String[]::new),
                        asked.stream().map(marks::get).mapToLong(Mark::place).toArray(),
                        asked.stream().map(marks::get).mapToLong(Mark::streamId).toArray()));
            } catch (SQLException e) {
                if (!SqlStates.isWorkerDown(e)) {
                    throw e;
                }
                found.addAll(asked);
            }
        }
        return found;
    }
}

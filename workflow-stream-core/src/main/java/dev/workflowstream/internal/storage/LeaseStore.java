package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** The statements behind leases. None of them waits for a lock. */
public final class LeaseStore {

    /**
     * What the database says of a node's producers.
     *
     * @param era changes whenever the database may have lost commits
     * @param lost the tokens that it does not have on an open stream
     */
    public record Standing(long era, List<Long> lost) {}

    /**
     * An open stream that has a producer, or is waiting for one.
     *
     * @param renewal changes with each renewal
     * @param term how long it may go without one; null if an earlier version made it
     */
    public record Lease(
            long streamId,
            String stream,
            long token,
            long renewal,
            @Nullable Duration term) {}

    private final String keep;
    private final String list;

    public LeaseStore(Sql sql) {
        keep = sql.of("select * from {schema}.keep_leases(?, ?, ?, ?)");
        list = sql.of("select * from {schema}.list_leases(?)");
    }

    /** Checks them all, and renews the first {@code renewed} of them. */
    public Standing keep(Connection connection, int shard, long[] ids, long[] tokens, int renewed) throws SQLException {
        RowMapper<Standing> mapper = (row, n) ->
                new Standing(row.getLong(1), List.of((Long[]) row.getArray(2).getArray()));
        return Sql.query(connection, keep, mapper, shard, ids, tokens, renewed).get(0);
    }

    /** Every node's leases in a shard. It fails on a database that could not take a renewal. */
    public List<Lease> list(Connection connection, int shard) throws SQLException {
        return Sql.query(
                connection,
                list,
                (row, n) -> new Lease(
                        row.getLong(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getObject(5) == null ? null : Duration.ofMillis(row.getLong(5))),
                shard);
    }
}

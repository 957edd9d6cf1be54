package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.EndedEvents;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The statements about stream-ended events. Any thread may call. */
public final class EventStore implements EndedEvents {

    private final Sql sql;
    private final Context context;

    public EventStore(Context context) {
        this.sql = context.sql();
        this.context = context;
    }

    @Override
    public void subscribe(Collection<String> groups) throws SQLException {
        Subscriptions subscriptions = sql.subscriptions();
        subscriptions.wanted(groups);
        Shards.inEach(shards(), shard -> call(connection -> subscriptions.record(connection, shard, groups)));
        subscriptions.recorded(groups);
    }

    /** The events of a worker that is down come again later. */
    @Override
    public List<Taken> exchange(List<Report> reports, Map<String, Integer> wanted) throws SQLException {
        List<Shard> shards = shards();
        List<Taken> taken = new ArrayList<>();
        Map<String, Integer> room = new HashMap<>(wanted);
        Shards.inReachable(shards, shard -> {
            List<Report> own = reports.stream()
                    .filter(report -> Shards.of(shards, report.streamId()).equals(shard))
                    .toList();
            if (!own.isEmpty() || !room.isEmpty()) {
                for (Taken each : exchange(shard, own, room)) {
                    taken.add(each);
                    room.computeIfPresent(each.group(), (group, left) -> left == 1 ? null : left - 1);
                }
            }
        });
        return taken;
    }

    private List<Shard> shards() throws SQLException {
        return sql.shards()
                .all(context.database(), context.settings().getDeadlines().getPage());
    }

    private List<Taken> exchange(Shard shard, List<Report> reports, Map<String, Integer> wanted) throws SQLException {
        return call(connection -> Sql.query(
                connection,
                sql.of("select * from {schema}.exchange_events(?, ?::text[], ?, ?::text[], ?::text[], ?, ?::interval)"),
                (row, n) -> new Taken(
                        row.getString(1),
                        new StreamEndedEvent(
                                row.getLong(2),
                                row.getString(3),
                                StreamState.valueOf(row.getString(4)),
                                row.getString(5))),
                shard,
                reports.stream().map(Report::group).toArray(String[]::new),
                reports.stream().mapToLong(Report::streamId).toArray(),
                reports.stream().map(report -> report.verdict().name()).toArray(String[]::new),
                wanted.keySet().toArray(String[]::new),
                wanted.values().stream().mapToInt(Integer::intValue).toArray(),
                context.settings().getLeaseTime()));
    }

    private <T> T call(Database.Work<T> work) throws SQLException {
        return context.database().call(context.settings().getDeadlines().getPage(), work);
    }
}

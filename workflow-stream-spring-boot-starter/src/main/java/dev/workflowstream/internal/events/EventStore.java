package dev.workflowstream.internal.events;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The events, which an ending transaction stores once for each group. Taking one hides it for a while and does not
 * delete it, so no connection is held while a handler runs, and a node that dies loses nothing. Any thread may call.
 */
final class EventStore {

    private static final Duration SUBSCRIPTION = Duration.ofDays(7);

    /** What becomes of an event that was taken. */
    enum Verdict {
        /** It is deleted. */
        HANDLED,
        /** It is put off by 1, 2, 4 and so on up to 512 seconds. */
        FAILED,
        /** Any node may have it at once. */
        RETURNED,
        /** It stays hidden for another lease time. */
        HELD
    }

    record Report(String group, long streamId, Verdict verdict) {}

    record Taken(String group, StreamEndedEvent event) {}

    private final Sql sql;
    private final Context context;

    EventStore(Node node) {
        this.sql = node.sql();
        this.context = node.context();
    }

    /** Has events stored for these groups, from now until a week after the last call. */
    void subscribe(Collection<String> groups) throws SQLException {
        call(connection -> Sql.execute(
                connection,
                sql.of("select {schema}.subscribe(?::text[], ?::text::interval)"),
                groups.toArray(String[]::new),
                Sql.interval(SUBSCRIPTION)));
    }

    /** In one commit: settles events, and takes up to so many for each group. */
    List<Taken> exchange(List<Report> reports, Map<String, Integer> wanted) throws SQLException {
        return call(connection -> Sql.query(
                connection,
                sql.of(
                        "select * from {schema}.exchange_events(?::text[], ?, ?::text[], ?::text[], ?, ?::text::interval)"),
                (row, n) -> new Taken(
                        row.getString(1),
                        new StreamEndedEvent(
                                row.getLong(2),
                                row.getString(3),
                                StreamState.valueOf(row.getString(4)),
                                row.getString(5))),
                reports.stream().map(Report::group).toArray(String[]::new),
                reports.stream().mapToLong(Report::streamId).toArray(),
                reports.stream().map(report -> report.verdict().name()).toArray(String[]::new),
                wanted.keySet().toArray(String[]::new),
                wanted.values().stream().mapToInt(Integer::intValue).toArray(),
                Sql.interval(context.settings().getLeaseTime())));
    }

    private <T> T call(Database.Work<T> work) throws SQLException {
        return context.database().call(context.settings().getDeadlines().getPage(), work);
    }
}

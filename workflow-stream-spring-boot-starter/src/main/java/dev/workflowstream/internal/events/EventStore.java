package dev.workflowstream.internal.events;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.hints.Hints;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.integration.jdbc.store.JdbcChannelMessageStore;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.GenericMessage;

/**
 * The channel's messages, which the ending transactions store as plain columns. Taking one hides it for a while and
 * does not delete it, so no connection is held while a handler runs, and a node that dies loses nothing. Any thread may
 * call.
 */
final class EventStore extends JdbcChannelMessageStore {

    private static final Log log = LogFactory.getLog(EventStore.class);
    private static final Duration SUBSCRIPTION = Duration.ofDays(7);

    private final Sql sql;
    private final Context context;
    private final Set<Long> taken = ConcurrentHashMap.newKeySet();
    private volatile boolean dispatching;

    EventStore(Node node) {
        this.sql = node.sql();
        this.context = node.context();
        setRegion(Hints.REGION);
    }

    boolean isDispatching() {
        return dispatching;
    }

    void setDispatching(boolean dispatching) {
        this.dispatching = dispatching;
    }

    /** Never throws: the channel would try again without a pause. */
    @Override
    public @Nullable Message<?> pollMessageFromGroup(Object groupId) {
        if (!dispatching) {
            return null;
        }
        try {
            List<StreamEndedEvent> events = call(connection -> Sql.query(
                    connection,
                    sql.of("""
                    update {schema}.stream_event set due_at = statement_timestamp() + ?::text::interval
                    where stream_id = (select stream_id from {schema}.stream_event where due_at <= statement_timestamp()
                                       order by due_at limit 1 for update skip locked)
                    returning stream_id, name, state, reason"""),
                    (row, n) -> new StreamEndedEvent(
                            row.getLong(1), row.getString(2), StreamState.valueOf(row.getString(3)), row.getString(4)),
                    claim()));
            events.forEach(event -> taken.add(event.streamId()));
            return events.isEmpty() ? null : new GenericMessage<>(events.get(0));
        } catch (SQLException | RuntimeException e) {
            log.debug("No event could be taken", e);
            return null;
        }
    }

    /** Deletes a handled event, or puts it off by 1, 2, 4 and so on up to 512 seconds. */
    void settle(long streamId, boolean handled) {
        synchronized (taken) {
            taken.remove(streamId);
        }
        try {
            call(connection -> Sql.execute(
                    connection,
                    sql.of(handled ? "delete from {schema}.stream_event where stream_id = ?" : """
                      update {schema}.stream_event
                      set attempts = attempts + 1, due_at = statement_timestamp() + interval '1 second' * 2 ^ least(attempts, 9)
                      where stream_id = ?"""),
                    streamId));
        } catch (SQLException e) {
            log.debug("An event could not be settled, so it will be delivered again", e);
        }
    }

    /** Keeps events coming, and keeps hidden those whose handlers are still running. */
    void renew() throws SQLException {
        call(connection -> Sql.execute(connection, sql.of("""
                insert into {schema}.stream_subscription (expires_at) values (statement_timestamp() + ?::text::interval)
                on conflict (singleton) do update set expires_at = excluded.expires_at"""), Sql.interval(SUBSCRIPTION)));
        synchronized (taken) { // So that it cannot overwrite the pause of an event that has just failed.
            long[] ids = taken.stream().mapToLong(Long::longValue).toArray();
            if (ids.length > 0) {
                call(connection -> Sql.execute(
                        connection,
                        sql.of(
                                "update {schema}.stream_event set due_at = statement_timestamp() + ?::text::interval where stream_id = any (?)"),
                        claim(),
                        ids));
            }
        }
    }

    private String claim() {
        return Sql.interval(context.settings().getLeaseTime());
    }

    private <T> T call(Database.Work<T> work) throws SQLException {
        return context.database().call(context.settings().getDeadlines().getPage(), work);
    }
}

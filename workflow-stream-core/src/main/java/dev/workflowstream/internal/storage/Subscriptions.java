package dev.workflowstream.internal.storage;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells the database which groups want stream-ended events. An end stores events only for the groups that it knows, so
 * a node that has not been able to tell it yet does so before each of its commands. Any thread may call.
 */
final class Subscriptions {
    private static final Duration TERM = Duration.ofDays(7);

    private final String subscribe;
    private final Set<String> recorded = ConcurrentHashMap.newKeySet();
    private final Set<String> unrecorded = ConcurrentHashMap.newKeySet();

    Subscriptions(String subscribe) {
        this.subscribe = subscribe;
    }

    void wanted(Collection<String> groups) {
        groups.stream().filter(group -> !recorded.contains(group)).forEach(unrecorded::add);
    }

    /** Every shard has them. */
    void recorded(Collection<String> groups) {
        recorded.addAll(groups);
        unrecorded.removeAll(groups);
    }

    boolean record(Connection connection, Shard shard, Collection<String> groups) throws SQLException {
        return Sql.execute(connection, subscribe, shard, groups.toArray(String[]::new), TERM);
    }

    boolean anyLeft() {
        return !unrecorded.isEmpty();
    }

    boolean recordLeft(Connection connection, Shard shard) throws SQLException {
        return record(connection, shard, List.copyOf(unrecorded));
    }
}

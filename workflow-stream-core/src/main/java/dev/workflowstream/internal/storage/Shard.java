package dev.workflowstream.internal.storage;

import dev.workflowstream.spi.Deadline;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The part of the schema that one statement is for. On Citus its worker can be away while the others work. The node's
 * own statements for it then fail at once, and hold no thread or connection. Any thread may call.
 */
final class Shard {
    /** A statement that has taken longer is reason to ask whether the worker is still there. */
    private static final Duration USUAL = Duration.ofMillis(250);

    /** A statement was not sent, or was a read that was given up. */
    static final class Away extends SQLTransientException {
        private static final long serialVersionUID = 1;

        Away() {
            super("The Citus worker for this stream is down, or does not answer", "57000");
        }
    }

    private record Running(Deadline usualEnd, boolean write) {}

    final int number;
    private final boolean watched;
    private final Map<Connection, Running> running = new ConcurrentHashMap<>();
    private volatile boolean away;

    /** {@code watched} says whether a {@link WorkerWatch} will notice that the worker is back. */
    Shard(int number, boolean watched) {
        this.watched = watched;
        this.number = number;
    }

    /** Plain PostgreSQL has only shard 0. */
    boolean isOnWorker() {
        return number != 0;
    }

    /** Runs a statement for this shard. A write is never given up, since its outcome would then be unknown. */
    <T> T run(Connection connection, boolean write, Database.Work<T> statement) throws SQLException {
        if (!watched || !connection.getAutoCommit()) {
            return statement.on(connection);
        }
        running.put(connection, new Running(Deadline.after(USUAL), write));
        try {
            if (away) {
                throw new Away();
            }
            return statement.on(connection);
        } catch (SQLException e) {
            if (write && SqlStates.isWorkerDown(e)) {
                away = true; // Each further write would have an unknown outcome too, so they wait.
            }
            throw away && !write ? new Away() : e;
        } finally {
            running.remove(connection);
        }
    }

    boolean isAway() {
        return away;
    }

    boolean isInDoubt() {
        return away || running.values().stream().anyMatch(each -> each.usualEnd.passed());
    }

    /** Its worker does not answer. The map's lock keeps a connection from going back to its pool meanwhile. */
    void giveUp() {
        away = true;
        for (Connection waiting : running.keySet()) {
            running.computeIfPresent(waiting, (connection, statement) -> {
                if (!statement.write) {
                    Database.abort(connection);
                }
                return statement;
            });
        }
    }

    void isBack() {
        away = false;
    }
}

package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** Runs the statements of a module as {@link Tables} says. */
public final class ModuleStore {

    private final Context context;
    private final Sql sql;
    private final WriteStore writes;

    public ModuleStore(Context context, WriteStore writes) {
        this.context = context;
        this.sql = context.sql();
        this.writes = writes;
    }

    public <T> List<T> read(String run, String statement, RowMapper<T> mapper, @Nullable Object[] parameters) {
        return reading(
                run,
                connection -> Sql.query(connection, sql.of(statement), mapper, inShard(connection, run, parameters)));
    }

    public <T> List<T> everywhere(
            String subject, String statement, RowMapper<T> mapper, @Nullable Object[] parameters) {
        return reading(subject, connection -> Sql.query(connection, sql.of(statement), mapper, parameters));
    }

    public int shardOf(String run) {
        return reading(run, connection -> sql.shards().of(connection, run).number);
    }

    public <T> List<T> write(String run, String statement, RowMapper<T> mapper, @Nullable Object[] parameters) {
        boolean joins = context.transaction().joins(run);
        Deadline deadline = Deadline.after(context.settings().getDeadlines().getAppend());
        AtomicBoolean sent = new AtomicBoolean();
        try {
            return call(joins, deadline, connection -> {
                if (joins) {
                    writes.enlist(connection);
                }
                @Nullable Object[] all = inShard(connection, run, parameters);
                sent.set(true);
                return Sql.write(connection, sql.of(statement), all, Sql.each(mapper));
            });
        } catch (SQLException e) {
            throw sent.get() && !joins && SqlStates.isTransient(e)
                    ? new UnknownOutcomeException(run, e.toString(), e)
                    : failed(run, e);
        }
    }

    private <T> T reading(String subject, Database.Work<T> work) {
        Deadline deadline = Deadline.after(context.settings().getDeadlines().getPage());
        try {
            return call(context.transaction().isOpen(), deadline, work);
        } catch (SQLException e) {
            throw failed(subject, e);
        }
    }

    private <T> T call(boolean joins, Deadline deadline, Database.Work<T> work) throws SQLException {
        return joins
                ? context.transaction().call(deadline, work)
                : context.database()
                        .retrying(deadline, () -> !Thread.currentThread().isInterrupted(), work);
    }

    private @Nullable Object[] inShard(Connection connection, String run, @Nullable Object[] parameters)
            throws SQLException {
        @Nullable Object[] all = new Object[parameters.length + 1];
        all[0] = sql.shards().of(connection, run);
        System.arraycopy(parameters, 0, all, 1, parameters.length);
        return all;
    }

    private static StreamException failed(String subject, SQLException error) {
        return SqlStates.isTransient(error)
                ? new StreamUnavailableException(subject, error.toString(), error)
                : new StreamException(subject, error.toString(), error);
    }
}

package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** What start-up does about {@code schema.distribution}: checks before the schema is installed, and the distribution after. */
final class CitusInstaller {

    private static final Log log = LogFactory.getLog(CitusInstaller.class);
    private static final String PLAIN = "set workflow.stream.schema.distribution=none";

    private final Sql sql;

    CitusInstaller(Sql sql) {
        this.sql = sql;
    }

    /** Refuses a database that cannot be distributed, before anything in it is changed. */
    void check(Connection connection, int version) throws SQLException {
        if (!holds(connection, "exists (select from pg_extension where extname = 'citus')")) {
            throw new StreamSetupException(
                    "workflow.stream.schema.distribution is citus, but this database does not have the Citus extension.",
                    "Point the DataSource at a Citus coordinator and run CREATE EXTENSION citus in its database, or "
                            + PLAIN + ".",
                    null);
        }
        if (version > 0
                && !hasShards(connection, version)
                && (holds(connection, "exists (select from {schema}.stream where name is not null)")
                        || hasModuleRows(connection))) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema()
                            + "' holds streams that are not distributed, and they cannot be distributed in place.",
                    "Set workflow.stream.schema.name to a new schema for the distributed streams, or " + PLAIN
                            + " to keep using these.",
                    null);
        }
    }

    /** Refuses a node that would take the workers for one server. */
    void checkUndistributed(Connection connection, int version) throws SQLException {
        if (hasShards(connection, version)) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' was installed for Citus.",
                    "Set workflow.stream.schema.distribution=citus.",
                    null);
        }
    }

    /**
     * Distributes an installed schema, or one that was restored from a dump, unless it is already. Nodes that do so at
     * once wait for each other.
     */
    void distribute(DataSource dataSource, boolean allowed, @Nullable Integer shards) {
        try (Connection connection = dataSource.getConnection()) {
            connection.setAutoCommit(true);
            if (isDistributed(connection)) {
                int found = sql.shards().all(connection).size();
                if (shards != null && shards != found) {
                    log.warn("workflow.stream.schema.shards is " + shards + ", but schema '" + sql.schema()
                            + "' was installed with " + found + " and keeps them");
                }
                return;
            }
            if (!allowed) {
                throw new StreamSetupException(
                        "Schema '" + sql.schema() + "' is not distributed yet.",
                        sql.of("Run SELECT {schema}.distribute(" + Objects.toString(shards, "")
                                + "); or set workflow.stream.schema.mode=migrate."),
                        null);
            }
            Sql.execute(connection, sql.of("select {schema}.distribute(?::int)"), shards);
        } catch (SQLException e) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' could not be distributed: " + e.getMessage(),
                    "Check that the DataSource is the coordinator, that every worker is up and that the role owns the tables, and start again.",
                    e);
        }
    }

    /** A module's rows lie in the shard of their run too, also when that run has no stream left. */
    private boolean hasModuleRows(Connection connection) throws SQLException {
        String tables = """
                select c.oid::regclass::text from pg_class c join pg_attribute a on a.attrelid = c.oid
                where c.relnamespace = '{schema}'::regnamespace and c.relkind = 'r' and a.attname = 'shard'
                  and c.relname not like 'stream%'""";
        for (String table : Sql.query(connection, sql.of(tables), (row, n) -> row.getString(1))) {
            if (holds(connection, "exists (select from " + table + ")")) {
                return true;
            }
        }
        return false;
    }

    private boolean hasShards(Connection connection, int version) throws SQLException {
        return version > 1 && holds(connection, "{schema}.shards() <> '{0}'");
    }

    private boolean isDistributed(Connection connection) throws SQLException {
        return holds(
                connection,
                "exists (select from pg_dist_partition where logicalrelid = '{schema}.stream'::regclass and partmethod = 'h')");
    }

    private boolean holds(Connection connection, String condition) throws SQLException {
        return Sql.query(connection, sql.of("select " + condition), (row, n) -> row.getBoolean(1))
                .get(0);
    }
}

package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.springframework.core.NestedExceptionUtils;

/**
 * Checks the database at start-up and, if asked to, installs or upgrades the schema. A node runs on its own version of
 * the schema, and on a later one that allows it. It never changes a later one.
 */
public final class SchemaInstaller {

    private static final int OLDEST_POSTGRES = 15;
    private static final String INSUFFICIENT_PRIVILEGE = "42501";

    private static final String GRANTS = """
            GRANT USAGE ON SCHEMA {schema} TO {role};
            GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role};
            GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA {schema} TO {role};""";

    private static final String CREATION = """
            CREATE SCHEMA IF NOT EXISTS {schema};
            GRANT USAGE, CREATE ON SCHEMA {schema} TO {role};""";

    private final Sql sql;
    private final CitusInstaller citus;

    public SchemaInstaller(Sql sql) {
        this.sql = sql;
        this.citus = new CitusInstaller(sql);
    }

    /**
     * Does what the mode says.
     *
     * @param forFlyway the same database, with two connections to spare
     */
    public void prepare(StreamSettings.Schema schema, DataSource dataSource, DataSource forFlyway) {
        if (schema.getMode() == StreamSettings.SchemaMode.NONE) {
            return;
        }
        boolean distributed = schema.getDistribution() == StreamSettings.Distribution.CITUS;
        install(schema.getMode(), distributed, dataSource, forFlyway);
        if (distributed) {
            citus.distribute(dataSource, schema.getMode() == StreamSettings.SchemaMode.MIGRATE, schema.getShards());
        }
    }

    private void install(
            StreamSettings.SchemaMode mode, boolean distributed, DataSource dataSource, DataSource forFlyway) {
        InstalledSchema found = inspect(dataSource, distributed);
        if (mode == StreamSettings.SchemaMode.VALIDATE) {
            if (found.version() < Migrations.VERSION) {
                throw new StreamSetupException(
                        "Schema '" + sql.schema() + "' has "
                                + (found.version() == 0 ? "none" : "version " + found.version())
                                + " of the workflow-stream tables, and version " + Migrations.VERSION + " is needed.",
                        byHand(found.version()) + "; or set workflow.stream.schema.mode=migrate.",
                        null);
            }
            return;
        }
        if (!found.needsScripts()) {
            return; // Flyway is slow to start, so it runs only when there is work.
        }
        if (found.wouldBecomeCurrent()) {
            throw new StreamSetupException(
                    "The database role is named '" + sql.schema()
                            + "', so a new schema of that name would take the place of the app's own.",
                    "Set workflow.stream.schema.name to another name.",
                    null);
        }
        try {
            Migrations.STREAMS.run(forFlyway, sql, found.version());
        } catch (FlywayException e) {
            // The script refuses a schema that a later release has upgraded meanwhile, on which this node may still
            // run.
            if (inspect(dataSource, distributed).needsScripts()) {
                throw notInstalled(found, e);
            }
        }
    }

    /** Refuses a database or a schema on which no script of this build would let the node run. */
    private InstalledSchema inspect(DataSource dataSource, boolean distributed) {
        try (Connection connection = dataSource.getConnection()) {
            checkServer(connection);
            InstalledSchema found = InstalledSchema.read(connection, sql, Migrations.STREAMS);
            checkAllowed(found, Migrations.VERSION);
            if (distributed) {
                citus.check(connection, found.version());
            } else {
                citus.checkUndistributed(connection, found.version());
            }
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            return found;
        } catch (SQLException e) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' could not be inspected: " + e.getMessage(),
                    "Check that PostgreSQL is up and the DataSource is right, or set workflow.stream.schema.mode=none to start without it.",
                    e);
        }
    }

    private static void checkServer(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        int major = connection.getMetaData().getDatabaseMajorVersion();
        if (!product.equals("PostgreSQL") || major < OLDEST_POSTGRES) {
            throw new StreamSetupException(
                    "workflow-stream needs PostgreSQL " + OLDEST_POSTGRES + " or later, but the DataSource is "
                            + product + " " + major + ".",
                    "Point it at PostgreSQL, or set workflow.stream.enabled=false.",
                    null);
        }
        String encoding = Sql.query(connection, "show server_encoding", (row, n) -> row.getString(1))
                .get(0);
        if (!encoding.equals("UTF8") && !encoding.equals("SQL_ASCII")) {
            throw new StreamSetupException(
                    "The database's encoding is " + encoding + ", which cannot store every name and reason.",
                    "Use a database that was created with ENCODING 'UTF8'. To keep the app's own, mark a second DataSource with @WorkflowStreamDataSource.",
                    null);
        }
    }

    void checkAllowed(InstalledSchema found, int ownVersion) {
        if (found.denied()) {
            throw new StreamSetupException(
                    "Role " + found.role() + " may not use the workflow-stream tables in schema '" + sql.schema()
                            + "'.",
                    askDba(GRANTS, found),
                    null);
        }
        if (found.oldest() > ownVersion) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' has version " + found.version()
                            + " of the workflow-stream tables, which needs nodes of version " + found.oldest()
                            + " or later, and this node has version " + ownVersion + ".",
                    "Upgrade workflow-stream in this app to the version that upgraded the schema.",
                    null);
        }
    }

    private StreamSetupException notInstalled(InstalledSchema found, FlywayException e) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
        boolean denied = cause instanceof SQLException error && INSUFFICIENT_PRIVILEGE.equals(error.getSQLState());
        return new StreamSetupException(
                "The workflow-stream tables could not be installed in schema '" + sql.schema() + "': "
                        + cause.getMessage(),
                !denied
                        ? "Remove the cause, or set workflow.stream.schema.name to an unused schema."
                        : found.version() == 0
                                ? askDba(CREATION, found)
                                : "Have the role that owns the tables do this: " + byHand(found.version()) + ".",
                e);
    }

    private String byHand(int installed) {
        return sql.of("Run " + (installed == 0 ? "CREATE SCHEMA IF NOT EXISTS {schema}; and then " : ""))
                + Migrations.STREAMS.byHand(installed, "workflow-stream-core.jar", sql);
    }

    private String askDba(String statements, InstalledSchema found) {
        return "Ask a DBA to run:\n" + sql.of(statements).replace("{role}", found.role());
    }
}

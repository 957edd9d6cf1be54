package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.springframework.core.NestedExceptionUtils;

/** Checks the database at start-up and, if asked to, installs the schema. */
public final class SchemaInstaller {

    private static final int VERSION = 1;
    private static final int OLDEST_POSTGRES = 15;
    private static final String SCRIPTS = "dev/workflowstream/schema";

    private final Sql sql;

    public SchemaInstaller(Sql sql) {
        this.sql = sql;
    }

    /**
     * Does what the mode says.
     *
     * @param forFlyway the same database, with two connections to spare
     */
    public void prepare(StreamSettings.SchemaMode mode, DataSource dataSource, DataSource forFlyway) {
        if (mode == StreamSettings.SchemaMode.NONE) {
            return;
        }
        Found found = inspect(dataSource);
        if (found.version() >= VERSION) {
            return; // Flyway is slow to start, so it runs only when there is work.
        }
        if (mode == StreamSettings.SchemaMode.VALIDATE) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' has version " + found.version()
                            + " of the workflow-stream tables, and version " + VERSION + " is needed.",
                    "Run the scripts in " + SCRIPTS
                            + " of workflow-stream-core.jar, or set workflow.stream.schema.mode=migrate.",
                    null);
        }
        if (found.wouldBecomeCurrent()) {
            throw new StreamSetupException(
                    "The database role is named '" + sql.schema()
                            + "', so a new schema of that name would take the place of the app's own.",
                    "Set workflow.stream.schema.name to another name.",
                    null);
        }
        migrate(forFlyway, found.role());
    }

    private record Found(int version, String role, boolean wouldBecomeCurrent) {}

    private Found inspect(DataSource dataSource) {
        try (Connection connection = dataSource.getConnection()) {
            String product = connection.getMetaData().getDatabaseProductName();
            int major = connection.getMetaData().getDatabaseMajorVersion();
            if (!product.equals("PostgreSQL") || major < OLDEST_POSTGRES) {
                throw new StreamSetupException(
                        "workflow-stream needs PostgreSQL " + OLDEST_POSTGRES + " or later, but the DataSource is "
                                + product + " " + major + ".",
                        "Point it at PostgreSQL, or set workflow.stream.enabled=false.",
                        null);
            }
            Found found = Sql.query(
                            connection,
                            sql.of("""
                            select to_regprocedure('{schema}.schema_version()') is not null, quote_ident(current_user),
                                   to_regnamespace('{schema}') is null and current_user = ?
                                       and current_setting('search_path') like '%$user%'"""),
                            (row, n) -> new Found(
                                    row.getBoolean(1) ? version(connection) : 0, row.getString(2), row.getBoolean(3)),
                            sql.schema())
                    .get(0);
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            return found;
        } catch (SQLException e) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' could not be inspected: " + e.getMessage(),
                    "42501".equals(e.getSQLState())
                            ? sql.of("Ask a DBA to run, for the app's role: GRANT USAGE ON SCHEMA {schema} TO <role>;")
                            : "Check that PostgreSQL is up and the DataSource is right, or set workflow.stream.schema.mode=none to start without it.",
                    e);
        }
    }

    private int version(Connection connection) throws SQLException {
        return Sql.query(connection, sql.of("select {schema}.schema_version()"), (row, n) -> row.getInt(1))
                .get(0);
    }

    private void migrate(DataSource dataSource, String role) {
        try {
            Flyway.configure(SchemaInstaller.class.getClassLoader())
                    .dataSource(dataSource)
                    .schemas(sql.schema())
                    .table("stream_schema_history")
                    .locations("classpath:" + SCRIPTS)
                    .failOnMissingLocations(true)
                    .skipDefaultCallbacks(true)
                    .placeholders(Map.of("schema", sql.of("{schema}")))
                    .baselineOnMigrate(true)
                    .baselineVersion("0")
                    .load()
                    .migrate();
        } catch (FlywayException e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            boolean denied = cause instanceof SQLException error && "42501".equals(error.getSQLState());
            throw new StreamSetupException(
                    "The workflow-stream tables could not be installed in schema '" + sql.schema() + "': "
                            + cause.getMessage(),
                    denied
                            ? sql.of(
                                            "Ask a DBA to run: CREATE SCHEMA IF NOT EXISTS {schema}; GRANT USAGE, CREATE ON SCHEMA {schema} TO ")
                                    + role + ";"
                            : "Remove the cause, or set workflow.stream.schema.name to an unused schema.",
                    e);
        }
    }
}

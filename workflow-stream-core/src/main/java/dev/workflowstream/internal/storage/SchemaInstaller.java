package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Checks the database at start-up and, if asked to, installs the schema. */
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

    /** It reads only the catalogs, so it needs no privilege. */
    private static final String INSPECT = """
            select quote_ident(current_user), p.proname,
                   coalesce(has_schema_privilege(n.oid, 'usage') and has_function_privilege(p.oid, 'execute')
                       and has_table_privilege(v.oid, 'select')
                       and has_table_privilege(t.oid, 'select') and has_table_privilege(t.oid, 'insert')
                       and has_table_privilege(t.oid, 'update') and has_table_privilege(t.oid, 'delete'), false),
                   n.oid is null and current_user = wanted and current_setting('search_path') like '%$user%'
            from (select ?::name as wanted) w
            left join pg_namespace n on n.nspname = wanted
            left join pg_class t on t.relnamespace = n.oid and t.relname = 'stream_segment'
            left join pg_class v on v.relnamespace = n.oid and v.relname = 'stream_head'
            left join pg_proc p on p.pronamespace = n.oid and p.pronargs = 0 and t.oid is not null
                and p.proname in ('stream_schema_version', 'schema_version')
            order by p.proname desc limit 1""";

    private final Sql sql;
    private final CitusInstaller citus;

    /**
     * The function that gives the version has another name from version 2 on, so that nodes of version 1 cannot start.
     */
    private record Found(String role, @Nullable String versionFunction, boolean granted, boolean wouldBecomeCurrent) {

        boolean installed() {
            return versionFunction != null;
        }
    }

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
        Found found;
        int version;
        try (Connection connection = dataSource.getConnection()) {
            found = inspect(connection);
            version = found.installed() && found.granted() ? version(connection, found) : 0;
            if (distributed) {
                citus.check(connection, version);
            } else if (version <= Migrations.VERSION) {
                citus.checkUndistributed(connection, version);
            }
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
        } catch (SQLException e) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' could not be inspected: " + e.getMessage(),
                    "Check that PostgreSQL is up and the DataSource is right, or set workflow.stream.schema.mode=none to start without it.",
                    e);
        }
        if (found.installed() && !found.granted()) {
            throw new StreamSetupException(
                    "Role " + found.role() + " may not use the workflow-stream tables in schema '" + sql.schema()
                            + "'.",
                    askDba(GRANTS, found),
                    null);
        }
        if (version > Migrations.VERSION) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' has version " + version
                            + " of the workflow-stream tables, and this workflow-stream knows only version "
                            + Migrations.VERSION + ".",
                    "Upgrade workflow-stream in this app to the version that upgraded the schema.",
                    null);
        }
        if (version == Migrations.VERSION) {
            return; // Flyway is slow to start, so it runs only when there is work.
        }
        if (mode == StreamSettings.SchemaMode.VALIDATE) {
            throw new StreamSetupException(
                    "Schema '" + sql.schema() + "' has " + (version == 0 ? "none" : "version " + version)
                            + " of the workflow-stream tables, and version " + Migrations.VERSION + " is needed.",
                    byHand(version) + "; or set workflow.stream.schema.mode=migrate.",
                    null);
        }
        if (found.wouldBecomeCurrent()) {
            throw new StreamSetupException(
                    "The database role is named '" + sql.schema()
                            + "', so a new schema of that name would take the place of the app's own.",
                    "Set workflow.stream.schema.name to another name.",
                    null);
        }
        migrate(forFlyway, found, version);
    }

    private Found inspect(Connection connection) throws SQLException {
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
        return Sql.query(
                        connection,
                        INSPECT,
                        (row, n) -> new Found(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)),
                        sql.schema())
                .get(0);
    }

    private int version(Connection connection, Found found) throws SQLException {
        return Sql.query(
                        connection,
                        sql.of("select {schema}." + found.versionFunction() + "()"),
                        (row, n) -> row.getInt(1))
                .get(0);
    }

    private void migrate(DataSource dataSource, Found found, int version) {
        try {
            Migrations.run(dataSource, sql, version);
        } catch (FlywayException e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            boolean denied = cause instanceof SQLException error && INSUFFICIENT_PRIVILEGE.equals(error.getSQLState());
            throw new StreamSetupException(
                    "The workflow-stream tables could not be installed in schema '" + sql.schema() + "': "
                            + cause.getMessage(),
                    !denied
                            ? "Remove the cause, or set workflow.stream.schema.name to an unused schema."
                            : version == 0
                                    ? askDba(CREATION, found)
                                    : "Have the role that owns the tables do this: " + byHand(version) + ".",
                    e);
        }
    }

    private String byHand(int installed) {
        return sql.of("Run CREATE SCHEMA IF NOT EXISTS {schema}; and then the scripts in " + Migrations.LOCATION
                        + " of workflow-stream-core.jar, from V" + (installed + 1)
                        + " on and then R__functions.sql, with {schema}")
                + " in place of ${schema}";
    }

    private String askDba(String statements, Found found) {
        return "Ask a DBA to run:\n" + sql.of(statements).replace("{role}", found.role());
    }
}

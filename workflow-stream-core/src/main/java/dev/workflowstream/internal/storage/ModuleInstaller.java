package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSettings.SchemaMode;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.spi.Pools;
import dev.workflowstream.spi.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import org.flywaydb.core.api.FlywayException;
import org.springframework.core.NestedExceptionUtils;

/** Checks or installs a module's tables, once the streams' own are there, by the same rules as those. */
public final class ModuleInstaller {

    /** Nodes that begin a history at the same moment can make each other fail once. */
    private static final int ATTEMPTS = 3;

    private final Sql sql;
    private final Pools pools;
    private final StreamSettings.Schema settings;
    private final Tables.Scripts scripts;
    private final Migrations migrations;

    public ModuleInstaller(Context context, Tables.Scripts scripts) {
        this.sql = context.sql();
        this.pools = context.database().pools();
        this.settings = context.settings().getSchema();
        this.scripts = scripts;
        this.migrations = new Migrations(scripts, "R__" + scripts.module() + ".sql");
    }

    public void prepare() {
        if (settings.getMode() == SchemaMode.NONE) {
            return;
        }
        boolean mayChange = settings.getMode() == SchemaMode.MIGRATE;
        InstalledSchema found = inspect();
        if (!mayChange && found.version() < scripts.version()) {
            throw new StreamSetupException(
                    subject() + " are not installed in version " + scripts.version() + ".",
                    byHand(found) + "; or set workflow.stream.schema.mode=migrate.",
                    null);
        }
        for (int attempt = 1; mayChange && found.needsScripts(); attempt++) {
            try {
                migrations.run(requireNonNullElse(pools.reserve(), pools.main()), sql, found.version());
                break;
            } catch (FlywayException e) {
                found = inspect();
                if (found.needsScripts() && attempt == ATTEMPTS) {
                    throw new StreamSetupException(
                            subject() + " could not be installed: "
                                    + NestedExceptionUtils.getMostSpecificCause(e)
                                            .getMessage(),
                            "Remove the cause, or have the role that owns the schema do this: " + byHand(found) + ".",
                            e);
                }
            }
        }
        if (settings.getDistribution() == StreamSettings.Distribution.CITUS) {
            String distribute = sql.of("select {schema}." + scripts.module() + "_distribute(?)");
            call(connection -> Sql.execute(connection, distribute, mayChange));
        }
    }

    private InstalledSchema inspect() {
        InstalledSchema found = call(connection -> InstalledSchema.read(connection, sql, migrations));
        new SchemaInstaller(sql).checkAllowed(found, scripts.version());
        return found;
    }

    private <T> T call(Database.Work<T> work) {
        try (Connection connection = pools.main().getConnection()) {
            connection.setAutoCommit(true);
            return work.on(connection);
        } catch (SQLException e) {
            throw new StreamSetupException(
                    subject() + " could not be prepared: " + e.getMessage(), "Remove the cause, and start again.", e);
        }
    }

    private String subject() {
        return "The " + scripts.module() + " tables of schema '" + sql.schema() + "'";
    }

    private String byHand(InstalledSchema found) {
        return "Run " + migrations.byHand(found.version(), "workflow-stream-" + scripts.module() + ".jar", sql);
    }
}

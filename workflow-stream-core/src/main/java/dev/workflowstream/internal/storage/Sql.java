package dev.workflowstream.internal.storage;

import dev.workflowstream.StreamSettings;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.postgresql.util.PSQLWarning;
import org.springframework.jdbc.core.RowMapper;
import tools.jackson.databind.json.JsonMapper;

/** Puts a node's schema into statements, and runs them. */
public final class Sql {

    static final JsonMapper JSON = JsonMapper.shared();

    private final String schema;
    private final Shards shards;
    private final Subscriptions subscriptions;

    public Sql(StreamSettings settings) {
        this.schema = settings.getSchema().getName().strip();
        this.shards = new Shards(
                of("select {schema}.shards()"),
                settings.getSchema().getDistribution() == StreamSettings.Distribution.CITUS);
        this.subscriptions = new Subscriptions(of("select {schema}.subscribe(?, ?::text[], ?::interval)"));
    }

    Subscriptions subscriptions() {
        return subscriptions;
    }

    Shards shards() {
        return shards;
    }

    /** The schema's name. */
    public String schema() {
        return schema;
    }

    /** Fills in {@code {schema}}. */
    public String of(String template) {
        return template.replace("{schema}", '"' + schema + '"');
    }

    /** A duration as PostgreSQL reads an interval. */
    public static String interval(Duration duration) {
        return duration.toMillis() + " milliseconds";
    }

    /** Runs a query and maps its rows. */
    public static <T> List<T> query(
            Connection connection, String sql, RowMapper<T> mapper, @Nullable Object... parameters)
            throws SQLException {
        return query(connection, sql, parameters, each(mapper));
    }

    static <T> Rows<List<T>> each(RowMapper<T> mapper) {
        return rows -> {
            List<T> result = new ArrayList<>();
            while (rows.next()) {
                result.add(mapper.mapRow(rows, result.size()));
            }
            return result;
        };
    }

    /** Runs a statement whose result does not matter. */
    public static boolean execute(Connection connection, String sql, @Nullable Object... parameters)
            throws SQLException {
        return inShard(connection, false, parameters, same -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, parameters);
                return statement.execute();
            }
        });
    }

    static <T> T query(Connection connection, String sql, @Nullable Object[] parameters, Rows<T> reader)
            throws SQLException {
        return inShard(connection, false, parameters, same -> send(connection, sql, parameters, reader));
    }

    /** The same for a statement that writes streams. */
    static <T> T write(Connection connection, String sql, @Nullable Object[] parameters, Rows<T> reader)
            throws SQLException {
        return inShard(connection, true, parameters, same -> send(connection, sql, parameters, reader));
    }

    /** A statement whose first parameter is a {@link Shard} is for that shard. */
    private static <T> T inShard(
            Connection connection, boolean write, @Nullable Object[] parameters, Database.Work<T> statement)
            throws SQLException {
        return parameters.length > 0 && parameters[0] instanceof Shard shard
                ? shard.run(connection, write, statement)
                : statement.on(connection);
    }

    private static <T> T send(Connection connection, String sql, @Nullable Object[] parameters, Rows<T> reader)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            // The driver moves bytea as hex text until it has named a statement, on the fifth run. Naming it now
            // risks nothing more, unless naming is off, as it must be behind some poolers.
            PGStatement driver = statement.unwrap(PGStatement.class);
            if (driver.getPrepareThreshold() > 0) {
                driver.setPrepareThreshold(-1);
            }
            try (ResultSet rows = statement.executeQuery()) {
                requireReplicated(statement);
                return reader.read(rows);
            }
        }
    }

    /** PostgreSQL only warns when somebody has cancelled a commit's wait for the synchronous standby. */
    private static void requireReplicated(PreparedStatement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if (warning instanceof PSQLWarning driver
                    && "SyncRepWaitForLSN".equals(driver.getServerErrorMessage().getRoutine())) {
                throw new SQLException("The synchronous standby has not confirmed the commit", "08007", warning);
            }
        }
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            if (parameters[i] instanceof Duration duration) {
                // Not as text: Citus cannot pass a cast from text to interval on to a worker.
                statement.setObject(i + 1, interval(duration), Types.OTHER);
            } else {
                statement.setObject(i + 1, parameters[i] instanceof Shard shard ? shard.number : parameters[i]);
            }
        }
    }

    @FunctionalInterface
    interface Rows<T> {
        T read(ResultSet rows) throws SQLException;
    }
}

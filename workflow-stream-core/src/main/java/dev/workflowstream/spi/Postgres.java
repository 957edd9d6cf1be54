package dev.workflowstream.spi;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import dev.workflowstream.internal.node.Node;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Migrations;
import dev.workflowstream.internal.storage.Routing;
import dev.workflowstream.internal.storage.SqlStates;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import tools.jackson.databind.ObjectMapper;

/**
 * The SPI's one way into the implementation. It starts a node, and lets a module that opens more connections treat them
 * as the node does.
 */
public final class Postgres {

    private static final List<String> LZ4_CODECS = List.of(
            "LZ4JavaSafeCompressor",
            "LZ4HCJavaSafeCompressor",
            "LZ4JavaSafeFastDecompressor",
            "LZ4JavaSafeSafeDecompressor");

    private Postgres() {}

    /**
     * Checks the settings, prepares the schema and starts a node.
     *
     * @param dataSource what the app's transactions are bound to
     * @param pools what is behind the data source
     * @param threads are closed with the node
     * @throws StreamSetupException if the settings, the database or the schema do not allow it
     */
    public static StreamNode startNode(
            StreamSettings settings,
            DataSource dataSource,
            Pools pools,
            ObjectMapper mapper,
            Measurements measurements,
            Threads threads) {
        return Node.start(settings, dataSource, pools, mapper, measurements, threads);
    }

    /** Tells an ahead-of-time build of the resources and classes that a node finds by name. */
    public static void registerRuntimeHints(RuntimeHints hints) {
        hints.resources().registerPattern(Migrations.LOCATION + "/*.sql");
        ReflectionHints reflection = hints.reflection();
        reflection.registerType(
                AbstractRoutingDataSource.class,
                type -> type.withMethod(Routing.CHOICE, List.of(), ExecutableMode.INVOKE));
        for (String codec : LZ4_CODECS) {
            reflection.registerType(
                    TypeReference.of("net.jpountz.lz4." + codec),
                    MemberCategory.ACCESS_PUBLIC_FIELDS,
                    MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
        }
    }

    /** The pool that a thread with no tenant and no transaction is led to. */
    public static DataSource poolBehind(DataSource dataSource) {
        return Routing.pin(dataSource);
    }

    /** Whether the same call may succeed later. */
    public static boolean isTransient(SQLException error) {
        return SqlStates.isTransient(error);
    }

    /** Closes a connection at once, whatever it is doing. */
    public static void abort(Connection connection) {
        Database.abort(connection);
    }
}

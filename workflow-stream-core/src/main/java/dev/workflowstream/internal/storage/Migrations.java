package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.workflowstream.spi.Tables;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;

/** The scripts of the streams or of a module, and a Flyway that sees nothing else of the app's class path. */
public final class Migrations {

    /** Where the streams' scripts are in the jar. */
    public static final String LOCATION = "dev/workflowstream/schema";

    /**
     * The version that {@code R__functions.sql} states. A script that changes tables is named for the version that it
     * makes.
     */
    static final int VERSION = 3;

    /** The scripts are listed, because a native image cannot be scanned. */
    static final Migrations STREAMS = new Migrations(
            new Tables.Scripts(
                    "stream", LOCATION, VERSION, List.of("V1__streams.sql", "V2__producers_and_retention.sql")),
            "R__functions.sql");

    private final Tables.Scripts scripts;
    private final String functions;

    Migrations(Tables.Scripts scripts, String functions) {
        this.scripts = scripts;
        this.functions = functions;
    }

    int version() {
        return scripts.version();
    }

    String history() {
        return scripts.module() + "_schema_history";
    }

    /** Versions 1, 2 and 3 of the streams each added a function that states the version. */
    String[] versionFunctions() {
        return scripts.location().equals(LOCATION)
                ? new String[] {"stream_schema_versions", "stream_schema_version", "schema_version"}
                : new String[] {scripts.module() + "_schema_versions"};
    }

    /** What a DBA must run on a schema of some version. */
    String byHand(int installed, String jar, Sql sql) {
        return Stream.concat(tablesAfter(installed), Stream.of(functions)).collect(joining(", ")) + " from "
                + scripts.location() + " of " + jar + sql.of(", in one transaction, with {schema}")
                + " in place of ${schema}";
    }

    /** Whether the history has this build's function script. */
    boolean hasRun(Connection connection, Sql sql) throws SQLException {
        return !Sql.query(
                        connection,
                        sql.of("select from {schema}." + history() + " where script = ?"),
                        (row, n) -> true,
                        functions().getRelativePath())
                .isEmpty();
    }

    /**
     * Runs the scripts after {@code installed}. The history is not validated: earlier scripts may have been run by hand,
     * and it has the function scripts of other builds.
     */
    void run(DataSource dataSource, Sql sql, int installed) {
        List<LoadableResource> due = Stream.<LoadableResource>concat(
                        tablesAfter(installed).map(name -> new Script(name, text(name))), Stream.of(functions()))
                .toList();
        Flyway.configure(new WithoutCallbacks())
                .dataSource(dataSource)
                .schemas(sql.schema())
                .table(history())
                .resourceProvider(new Provider(due))
                .javaMigrationClassProvider(List::of)
                .skipDefaultCallbacks(true)
                .callbacks(new LocalSearchPath())
                .placeholders(Map.of("schema", sql.of("{schema}")))
                .group(true)
                .validateOnMigrate(false)
                .baselineOnMigrate(true)
                .baselineVersion(Integer.toString(installed))
                .load()
                .migrate();
    }

    private Stream<String> tablesAfter(int installed) {
        return scripts.tables().stream().skip(installed);
    }

    /**
     * It is named for its content, so Flyway runs each content once. Under one name, two builds of the same version
     * would replace each other's functions at every start.
     */
    private Script functions() {
        String text = text(functions);
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return new Script(functions.replace(".sql", "_" + Long.toHexString(checksum.getValue()) + ".sql"), text);
    }

    private String text(String name) {
        try {
            return new ClassPathResource("/" + scripts.location() + "/" + name, Migrations.class)
                    .getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Provider(List<LoadableResource> scripts) implements ResourceProvider {

        @Override
        public @Nullable LoadableResource getResource(String name) {
            return scripts.stream()
                    .filter(script -> script.getFilename().equals(name))
                    .findFirst()
                    .orElse(null);
        }

        @Override
        public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
            return scripts.stream()
                    .filter(script -> script.getFilename().startsWith(prefix)
                            && Stream.of(suffixes).anyMatch(script.getFilename()::endsWith))
                    .toList();
        }
    }

    /** Flyway runs every class in the app's {@code db/callback}, whatever it is told to skip. */
    private static final class WithoutCallbacks extends ClassLoader {

        WithoutCallbacks() {
            super(Migrations.class.getClassLoader());
        }

        @Override
        public Enumeration<URL> getResources(String name) throws IOException {
            return name.startsWith("db/callback") ? Collections.emptyEnumeration() : super.getResources(name);
        }
    }

    private static final class Script extends LoadableResource {

        private final String name;
        private final String text;

        Script(String name, String text) {
            this.name = name;
            this.text = text;
        }

        @Override
        public Reader read() {
            return new StringReader(text);
        }

        @Override
        public String getAbsolutePath() {
            return name;
        }

        @Override
        public String getAbsolutePathOnDisk() {
            return getAbsolutePath();
        }

        @Override
        public String getFilename() {
            return name;
        }

        @Override
        public String getRelativePath() {
            return name;
        }
    }
}

package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;

/** The schema's scripts, and a Flyway that sees nothing else of the app's class path. */
public final class Migrations implements ResourceProvider {

    /** Where the scripts are in the jar. */
    public static final String LOCATION = "dev/workflowstream/schema";

    /**
     * The version that {@code R__functions.sql} states. A script that changes tables is named for the version that it
     * makes.
     */
    static final int VERSION = 3;

    static final String HISTORY = "stream_schema_history";

    /** By version. Listed, because a native image cannot be scanned. */
    private static final NavigableMap<Integer, String> TABLES =
            new TreeMap<>(Map.of(1, "V1__streams.sql", 2, "V2__producers_and_retention.sql"));

    private static final String FUNCTIONS = "R__functions.sql";

    private final List<LoadableResource> scripts;

    private Migrations(int installed) {
        scripts = Stream.<LoadableResource>concat(
                        tablesAfter(installed).stream().map(name -> new Script(name, text(name))),
                        Stream.of(functions()))
                .toList();
    }

    /** The scripts that a schema of some version needs, in their order. */
    static List<String> after(int installed) {
        return Stream.concat(tablesAfter(installed).stream(), Stream.of(FUNCTIONS))
                .toList();
    }

    /** Whether the history has this build's function script. */
    static boolean hasRun(Connection connection, Sql sql) throws SQLException {
        return !Sql.query(
                        connection,
                        sql.of("select from {schema}." + HISTORY + " where script = ?"),
                        (row, n) -> true,
                        functions().getRelativePath())
                .isEmpty();
    }

    /**
     * Runs the scripts after {@code installed}. The history is not validated: earlier scripts may have been run by hand,
     * and it has the function scripts of other builds.
     */
    static void run(DataSource dataSource, Sql sql, int installed) {
        Flyway.configure(new WithoutCallbacks())
                .dataSource(dataSource)
                .schemas(sql.schema())
                .table(HISTORY)
                .resourceProvider(new Migrations(installed))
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

    private static Collection<String> tablesAfter(int installed) {
        return TABLES.tailMap(installed, false).values();
    }

    /**
     * It is named for its content, so Flyway runs each content once. Under one name, two builds of the same version
     * would replace each other's functions at every start.
     */
    private static Script functions() {
        String text = text(FUNCTIONS);
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return new Script(FUNCTIONS.replace(".sql", "_" + Long.toHexString(checksum.getValue()) + ".sql"), text);
    }

    private static String text(String name) {
        try {
            return new ClassPathResource("/" + LOCATION + "/" + name, Migrations.class).getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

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
            return LOCATION + "/" + name;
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

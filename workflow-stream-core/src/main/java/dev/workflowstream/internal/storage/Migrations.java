package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.URL;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.resource.LoadableResource;
import org.jspecify.annotations.Nullable;

/** The schema's scripts, and a Flyway that sees nothing else of the app's class path. */
public final class Migrations implements ResourceProvider {

    /** Where the scripts are in the jar. */
    public static final String LOCATION = "dev/workflowstream/schema";

    /**
     * What {@code stream_schema_version()} returns. A script that changes tables is named for the version that it
     * makes.
     */
    static final int VERSION = 2;

    /** Listed, because a native image cannot be scanned. */
    private static final List<LoadableResource> SCRIPTS = Stream.of(
                    "V1__streams.sql", "V2__producers_and_retention.sql", "R__functions.sql")
            .<LoadableResource>map(Script::new)
            .toList();

    private Migrations() {}

    /** Runs the scripts after {@code installed}. Those up to it may have been run by hand, and left no history. */
    static void run(DataSource dataSource, Sql sql, int installed) {
        Flyway.configure(new WithoutCallbacks())
                .dataSource(dataSource)
                .schemas(sql.schema())
                .table("stream_schema_history")
                .resourceProvider(new Migrations())
                .javaMigrationClassProvider(List::of)
                .skipDefaultCallbacks(true)
                .callbacks(new LocalSearchPath())
                .placeholders(Map.of("schema", sql.of("{schema}")))
                .group(true)
                .baselineOnMigrate(true)
                .baselineVersion(Integer.toString(installed))
                .load()
                .migrate();
    }

    @Override
    public @Nullable LoadableResource getResource(String name) {
        return SCRIPTS.stream()
                .filter(script -> script.getFilename().equals(name))
                .findFirst()
                .orElse(null);
    }

    @Override
    public Collection<LoadableResource> getResources(String prefix, String[] suffixes) {
        return SCRIPTS.stream()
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

        Script(String name) {
            this.name = name;
        }

        @Override
        public Reader read() {
            return new InputStreamReader(
                    requireNonNull(Migrations.class.getResourceAsStream("/" + getAbsolutePath()), name), UTF_8);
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

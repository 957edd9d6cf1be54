package dev.workflowstream.sample;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A PostgreSQL for trying the sample. An app with a database of its own needs none of this. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnExpression("!environment.containsProperty('spring.datasource.url')")
class EmbeddedDatabase {

    @Bean
    EmbeddedPostgres postgres(@Value("${sample.data-directory}") String directory) throws IOException {
        Path root = Path.of(directory).toAbsolutePath();
        Path data = root.resolve("postgres");
        return EmbeddedPostgres.builder()
                .setDataDirectory(data)
                .setCleanDataDirectory(false)
                // The default, in the temporary directory, belongs to whichever user came first.
                .setOverrideWorkingDirectory(root.resolve("binaries").toFile())
                .setPort(portOfSurvivor(data))
                // The library turns both off, which suits tests and loses data in a power cut.
                .setServerConfig("fsync", "on")
                .setServerConfig("synchronous_commit", "on")
                .setPGStartupWait(Duration.ofMinutes(1))
                // Spring stops it, after the open streams have been ended.
                .setRegisterShutdownHook(false)
                .start();
    }

    @Bean
    JdbcConnectionDetails connectionDetails(EmbeddedPostgres postgres) {
        return new JdbcConnectionDetails() {
            @Override
            public String getJdbcUrl() {
                return postgres.getJdbcUrl(getUsername(), "postgres");
            }

            @Override
            public String getUsername() {
                return "postgres";
            }

            @Override
            public String getPassword() {
                return "";
            }
        };
    }

    /** A server outlives a killed JVM, and asking for its port adopts it. Without one, 0 asks for any free port. */
    private static int portOfSurvivor(Path data) throws IOException {
        Path pidFile = data.resolve("postmaster.pid");
        List<String> lines = Files.exists(pidFile) ? Files.readAllLines(pidFile) : List.of();
        boolean running = lines.size() > 3
                && ProcessHandle.of(Long.parseLong(lines.get(0))).isPresent();
        return running ? Integer.parseInt(lines.get(3)) : 0;
    }
}

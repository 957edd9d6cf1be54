package dev.workflowstream.testing;

import com.zaxxer.hikari.HikariDataSource;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.UUID;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * The PostgreSQL server that a test JVM shares. It is embedded, unless {@code -Dpostgres.image=postgres:17} asks for
 * Testcontainers or {@code -Dpostgres.url=jdbc:postgresql://host/db?user=u&password=p} names a server whose user is a
 * superuser. If that is a Citus coordinator, {@code -Dworkflow.stream.schema.distribution=citus} distributes each
 * schema.
 */
public final class TestPostgres {

    /** The starter's own property, so that Spring binds it in every app that a test starts. */
    public static final String DISTRIBUTION = "workflow.stream.schema.distribution";

    private static final SingletonSupplier<String> URL = SingletonSupplier.of(TestPostgres::start);

    private TestPostgres() {}

    /** A JDBC URL that includes the credentials. */
    public static String url() {
        return URL.obtain();
    }

    /** Whether the tests' schemas are distributed over a Citus cluster. */
    public static boolean isCitus() {
        return "citus".equalsIgnoreCase(System.getProperty(DISTRIBUTION));
    }

    /** A pool that the caller closes. */
    public static HikariDataSource pool(int size) {
        return pool(url(), size);
    }

    /** A pool on any URL, which connects when it is first used. */
    public static HikariDataSource pool(String url, int size) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(size);
        pool.setMinimumIdle(0);
        return pool;
    }

    /** A schema name that no other test uses. */
    public static String newSchema() {
        return "test_" + UUID.randomUUID().toString().replace("-", "");
    }

    /** An embedded server that flushes its commits, which by default it would not. */
    public static EmbeddedPostgres.Builder durable() {
        return EmbeddedPostgres.builder()
                .setServerConfig("fsync", "on")
                .setServerConfig("synchronous_commit", "on")
                .setPGStartupWait(Duration.ofSeconds(60));
    }

    private static String start() {
        String url = System.getProperty("postgres.url", "");
        String image = System.getProperty("postgres.image", "");
        if (!url.isEmpty()) {
            return url;
        }
        Assert.state(!isCitus(), "Tests on Citus need -Dpostgres.url, as 'scripts/citus start' prints it");
        if (!image.isEmpty()) {
            PostgreSQLContainer container =
                    new PostgreSQLContainer(image).withCommand("postgres", "-c", "max_connections=300");
            container.start();
            return container.getJdbcUrl() + "&user=" + container.getUsername() + "&password=" + container.getPassword();
        }
        try {
            // No test crashes this server's machine, so it need not wait for the disk.
            return durable().setServerConfig("fsync", "off").start().getJdbcUrl("postgres", "postgres");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

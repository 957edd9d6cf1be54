package dev.workflowstream.test;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingSupplier;

/** A new database, so that the app's own tables start empty too, on the one embedded server of this JVM. */
final class EmbeddedDatabase implements JdbcConnectionDetails, AutoCloseable {

    private static final SingletonSupplier<EmbeddedPostgres> SERVER =
            SingletonSupplier.of(ThrowingSupplier.of(EmbeddedDatabase::start));
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private final String name = "test_" + NUMBERS.incrementAndGet();

    EmbeddedDatabase() {
        execute("create database " + name);
    }

    private static EmbeddedPostgres start() throws IOException {
        EmbeddedPostgres server = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .setRegisterShutdownHook(false)
                .start();
        // Boot runs this after it has closed the contexts that are left, which need the server until then.
        SpringApplication.getShutdownHandlers()
                .add(() -> ThrowingConsumer.of(EmbeddedPostgres::close).accept(server));
        return server;
    }

    @Override
    public String getJdbcUrl() {
        return SERVER.obtain().getJdbcUrl(getUsername(), name);
    }

    @Override
    public String getUsername() {
        return "postgres";
    }

    @Override
    public String getPassword() {
        return "";
    }

    @Override
    public void close() {
        execute("drop database " + name + " with (force)");
    }

    private static void execute(String sql) {
        new JdbcTemplate(SERVER.obtain().getPostgresDatabase()).execute(sql);
    }
}

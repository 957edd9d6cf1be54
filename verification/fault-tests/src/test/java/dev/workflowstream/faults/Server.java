package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.util.function.ThrowingSupplier;

/** A PostgreSQL server on loopback that a test may crash, restart and replicate. */
final class Server implements Database {

    private static final SingletonSupplier<EmbeddedPostgres> SHARED = SingletonSupplier.of(
            ThrowingSupplier.of(() -> TestPostgres.durable().start()));

    final Path directory;
    private EmbeddedPostgres running;
    private int port;

    private Server() throws IOException {
        directory = Files.createTempDirectory("postgres");
    }

    static Server started() throws IOException {
        Server server = new Server();
        server.start();
        return server;
    }

    /** The port of a server for tests that leave it running. */
    static int shared() {
        return SHARED.obtain().getPort();
    }

    static String url(int port) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres";
    }

    static JdbcTemplate sql(int port) {
        return new JdbcTemplate(new DriverManagerDataSource(url(port)));
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public void restart(boolean crash) throws IOException, InterruptedException {
        if (crash) {
            crash();
        } else {
            stop();
        }
        start();
    }

    /** Returns when it takes connections, on the port that it had before. */
    void start() throws IOException {
        running = TestPostgres.durable()
                .setDataDirectory(directory)
                .setCleanDataDirectory(false)
                .setPort(port)
                .start();
        port = running.getPort();
    }

    /** A fast shutdown: sessions are ended and a checkpoint is written. */
    void stop() throws IOException {
        if (running != null) {
            running.close();
            running = null;
        }
    }

    /** An immediate shutdown, which is SIGQUIT: no checkpoint, so the next start recovers from the log. */
    void crash() throws IOException, InterruptedException {
        String pid = Files.readAllLines(directory.resolve("postmaster.pid")).get(0);
        assertThat(new ProcessBuilder("sh", "-c", "kill -QUIT " + pid).start().waitFor())
                .isZero();
        assertThat(running.getProcess().waitFor(60, TimeUnit.SECONDS)).isTrue();
        stop();
    }

    /** Adds lines to the configuration, for the next start. */
    void configure(String lines) throws IOException {
        Files.writeString(directory.resolve("postgresql.auto.conf"), lines + "\n", StandardOpenOption.APPEND);
    }

    /** Restarts this server and starts a copy, which streams from it, asynchronously, through the given port. */
    Server replicate(int through) throws IOException {
        stop();
        Server replica = new Server();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(
                        file,
                        replica.directory.resolve(directory.relativize(file)),
                        StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        Files.createFile(replica.directory.resolve("standby.signal"));
        replica.configure("primary_conninfo = 'host=127.0.0.1 user=postgres port=" + through + "'");
        start();
        replica.start();
        return replica;
    }

    /** From now on, a commit waits until the replica has it. */
    void requireStandby() {
        sql().execute("alter system set synchronous_standby_names = '*'");
        sql().execute("select pg_reload_conf()");
        Waits.until(() -> sql().queryForObject(
                        "select count(*) > 0 from pg_stat_replication where sync_state = 'sync'", Boolean.class));
        // Commits wait only once the checkpointer has read the setting too, which it does before a checkpoint.
        sql().execute("checkpoint");
    }

    /** Cancels the library's commits that wait for the standby, as an operator might. Returns whether there were any. */
    boolean cancelWaitingCommits() {
        return sql().queryForObject("""
                select count(pg_cancel_backend(pid)) > 0 from pg_stat_activity
                where wait_event = 'SyncRep' and query not ilike 'commit%'""", Boolean.class);
    }

    void awaitReplayOf(Server primary) {
        String written = primary.sql().queryForObject("select pg_current_wal_flush_lsn()::text", String.class);
        Waits.until(() -> sql().queryForObject("select pg_last_wal_replay_lsn() >= ?::pg_lsn", Boolean.class, written));
    }

    void promote() {
        assertThat(sql().queryForObject("select pg_promote()", Boolean.class)).isTrue();
    }

    @Override
    public void close() throws IOException {
        stop();
        FileSystemUtils.deleteRecursively(directory);
    }
}

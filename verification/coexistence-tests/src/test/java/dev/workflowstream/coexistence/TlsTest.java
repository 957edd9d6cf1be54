package dev.workflowstream.coexistence;

import static dev.workflowstream.testing.App.NO_POLLING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.notifications.HintListener;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.testing.TestPostgres;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** On a server of its own, which takes the app's role only over TLS and with its password. */
@Tag("extended")
class TlsTest {

    private static EmbeddedPostgres server;
    private static JdbcTemplate dba;
    private static Path certificate;

    @BeforeAll
    static void startServer(@TempDir Path directory) throws Exception {
        Path store = directory.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "server",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=dns:localhost",
                        "-storepass",
                        "secret",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), "secret".toCharArray());
        String pem = pem("CERTIFICATE", keys.getCertificate("server").getEncoded());
        certificate = Files.writeString(directory.resolve("server.crt"), pem);

        server = EmbeddedPostgres.start();
        dba = new JdbcTemplate(server.getPostgresDatabase());
        Path data = Path.of(dba.queryForObject("show data_directory", String.class));
        Files.writeString(data.resolve("server.crt"), pem);
        Files.setPosixFilePermissions(
                Files.writeString(
                        data.resolve("server.key"),
                        pem(
                                "PRIVATE KEY",
                                keys.getKey("server", "secret".toCharArray()).getEncoded())),
                PosixFilePermissions.fromString("rw-------"));
        Files.writeString(
                data.resolve("pg_hba.conf"), "host all postgres all trust\nhostssl all app all scram-sha-256\n");
        dba.execute("create role app login password 'secret'; grant create on database postgres to app");
        dba.execute("alter system set ssl = on");
        dba.execute("select pg_reload_conf()");
        await().until(() ->
                dba.queryForObject("select ssl from pg_stat_ssl where pid = pg_backend_pid()", boolean.class));
    }

    @AfterAll
    static void stopServer() throws IOException {
        server.close();
    }

    /** The URL alone would fail, since it asks for verification and the root certificate is a property of the pool. */
    @ParameterizedTest
    @CsvSource({
        "com.zaxxer.hikari.HikariDataSource, hikari.maximum-pool-size=1, hikari.data-source-properties.sslrootcert=",
        "org.apache.tomcat.jdbc.pool.DataSource, tomcat.max-active=1, tomcat.connection-properties=sslrootcert=",
        "org.apache.commons.dbcp2.BasicDataSource, dbcp2.max-total=1, dbcp2.connection-properties=sslrootcert="
    })
    void everyConnectionKeepsThePoolsPasswordAndTlsSettings(String pool, String size, String rootCertificate) {
        Object[] parts = {
            login(),
            NO_POLLING,
            "workflow.stream.schema.name=" + TestPostgres.newSchema(),
            "spring.datasource.type=" + pool,
            "spring.datasource." + size,
            "spring.datasource." + rootCertificate + certificate
        };
        try (SiteApp app = SiteApp.start(parts);
                SiteApp other = SiteApp.start(parts)) {
            app.assertHears(other);
            app.assertJoinsTransactions();
        }
    }

    @Test
    void aFloodOfNotificationsNeverBreaksTheListenersTlsSession() {
        Object[] parts = {
            login(), NO_POLLING, "spring.datasource.hikari.data-source-properties.sslrootcert=" + certificate
        };
        try (SiteApp app = SiteApp.start(parts).awaitPush();
                SiteApp other = SiteApp.start(parts)) {
            // Enough at once to fill many TLS records, so that reads end in the middle of one.
            for (int burst = 0; burst < 10; burst++) {
                dba.execute(
                        "select pg_notify('" + channel() + "', repeat('x', 3000) || n) from generate_series(1, 200) n");
                app.assertHears(other);
            }

            assertThat(app.bean(HintListener.class).reconnects()).isZero();
        }
    }

    /** Keeps the sockets that it makes. */
    public static class OwnSockets extends SocketFactory {

        static final Set<Socket> MADE = ConcurrentHashMap.newKeySet();

        @Override
        public Socket createSocket() {
            Socket socket = new Socket();
            MADE.add(socket);
            return socket;
        }

        @Override
        public Socket createSocket(String host, int port) throws IOException {
            return getDefault().createSocket(host, port);
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
            return getDefault().createSocket(host, port, local, localPort);
        }

        @Override
        public Socket createSocket(InetAddress host, int port) throws IOException {
            return getDefault().createSocket(host, port);
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
            return getDefault().createSocket(host, port, local, localPort);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theAppsSocketFactoryIsUsedForTheListener(boolean inUrl) {
        OwnSockets.MADE.clear();
        String factory = "socketFactory=" + OwnSockets.class.getName();
        try (SiteApp app = SiteApp.start(
                login(),
                "spring.datasource.hikari.data-source-properties.sslrootcert=" + certificate,
                inUrl
                        ? "spring.datasource.url=" + url() + "&" + factory
                        : "spring.datasource.hikari.data-source-properties." + factory)) {
            app.awaitPush();

            assertThat(OwnSockets.MADE)
                    .extracting(Socket::getLocalPort)
                    .containsAnyElementsOf(dba.queryForList(
                            "select client_port from pg_stat_activity where application_name = 'workflow-stream-listener'",
                            Integer.class));
        }
    }

    private static String channel() {
        return (Hints.channelPrefix("workflow_stream") + "channel_message_notify").toLowerCase(Locale.ROOT);
    }

    private static String url() {
        return "jdbc:postgresql://localhost:" + server.getPort() + "/postgres?sslmode=verify-full";
    }

    private static Map<String, String> login() {
        return Map.of(
                "spring.datasource.url",
                url(),
                "spring.datasource.username",
                "app",
                "spring.datasource.password",
                "secret");
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der), label);
    }
}

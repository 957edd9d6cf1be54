package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.testing.NotOnCitus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The listener's sockets cut short a wait of the driver's, which must not upset the TLS layer above them. */
@Tag("extended")
@NotOnCitus("It starts its own server")
class PushOverTlsTest {

    private static final String PASSWORD = "test-only";

    @AutoClose
    final Nodes nodes = new Nodes();

    @Test
    void hintsArriveOverTlsOnOneConnection() throws Exception {
        Server server = nodes.own(Server.started());
        server.stop();
        writeCertificate(server.directory);
        server.configure("ssl = on");
        server.start();
        String url = Server.url(server.port()) + "&sslmode=require";
        StreamWriter writer = nodes.plain(url).writer();
        writer.create("s", StreamOptions.text());
        Nodes.App app = nodes.app(url, Nodes.NO_POLLING).awaitPush();
        ChunkCursor cursor = Waits.atTail(app.reader(), "s");

        for (String text : Chunks.texts(0, 500)) {
            writer.append("s", text);
            assertThat(Waits.take(cursor, 1)).containsExactly(text);
        }

        assertThat(server.sql().queryForList("""
                        select ssl from pg_stat_ssl join pg_stat_activity using (pid)
                        where application_name = 'workflow-stream-listener'""", Boolean.class)).containsExactly(true);
        assertThat(app.listener().reconnects()).isZero();
    }

    private static void writeCertificate(Path directory) throws Exception {
        Path file = directory.resolve("keys.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = List.of(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                "server",
                "-dname",
                "CN=localhost",
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString());
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        writePem(
                directory.resolve("server.crt"),
                "CERTIFICATE",
                keys.getCertificate("server").getEncoded());
        writePem(
                directory.resolve("server.key"),
                "PRIVATE KEY",
                keys.getKey("server", PASSWORD.toCharArray()).getEncoded());
    }

    private static void writePem(Path file, String label, byte[] content) throws IOException {
        Files.writeString(
                file,
                "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    }
}

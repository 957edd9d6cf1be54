package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A child process that serves a loopback port. Its output is kept in {@code target/programs}. */
record Program(Process process, int port) implements AutoCloseable {

    /** {@link FaultApp} in a JVM of its own. */
    static Program app(List<String> properties) throws IOException {
        return app(FaultApp.class, 256, properties);
    }

    /** The JVM exits if it runs out of heap. */
    static Program app(Class<?> main, int heapMegabytes, List<String> properties) throws IOException {
        ProcessBuilder command =
                Jvm.command(List.of("-Xmx" + heapMegabytes + "m", "-XX:+UseSerialGC"), main, properties);
        return start("app", FaultApp.READY + "(\\d+)\\R", command);
    }

    /** PgBouncer in transaction mode. */
    static Program pgBouncer(Path directory, int postgres) throws IOException {
        Path settings = Files.writeString(directory.resolve("pgbouncer.ini"), """
                [databases]
                postgres = host=127.0.0.1 port=%d user=postgres
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = transaction
                server_round_robin = 1
                ignore_startup_parameters = extra_float_digits
                %s
                """.formatted(
                        postgres, freePort(), System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        return start(
                "pgbouncer", "listening on 127.0.0.1:(\\d+)\\R", new ProcessBuilder("pgbouncer", settings.toString()));
    }

    /** nginx with its default proxy settings, which buffer responses and give up after 60 s of silence. */
    static Program nginx(Path directory, int upstream) throws IOException {
        int port = freePort();
        Path settings = Files.writeString(directory.resolve("nginx.conf"), """
                daemon off;
                master_process off;
                pid nginx.pid;
                error_log stderr notice;
                events {}
                http {
                    access_log off;
                    client_body_temp_path temp;
                    proxy_temp_path temp;
                    fastcgi_temp_path temp;
                    uwsgi_temp_path temp;
                    scgi_temp_path temp;
                    server {
                        listen 127.0.0.1:%d;
                        location / { proxy_pass http://127.0.0.1:%d; }
                    }
                }
                """.formatted(port, upstream));
        ProcessBuilder command =
                new ProcessBuilder("nginx", "-e", "stderr", "-p", directory + "/", "-c", settings.toString());
        return new Program(start("nginx", "nginx/(\\d+)", command).process(), port);
    }

    /** Returns once the output matches {@code ready}, whose group is taken for the port. */
    private static Program start(String name, String ready, ProcessBuilder command) throws IOException {
        File log = Files.createTempFile(Files.createDirectories(Path.of("target", "programs")), name, ".log")
                .toFile();
        Process process = command.redirectErrorStream(true).redirectOutput(log).start();
        try {
            Waits.patiently()
                    .atMost(Waits.PATIENCE.multipliedBy(3))
                    .until(() -> !process.isAlive() || find(ready, log).isPresent());
            MatchResult match =
                    find(ready, log).orElseThrow(() -> new IllegalStateException(name + " did not start; see " + log));
            return new Program(process, Integer.parseInt(match.group(1)));
        } catch (RuntimeException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    private static Optional<MatchResult> find(String pattern, File log) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(log.toPath()))
                .results()
                .findFirst();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    /** Sends SIGTERM. Unlike {@link Process#destroy}, this leaves its input open. */
    void terminate() {
        process.toHandle().destroy();
    }

    /** Waits for the end that {@link #terminate} asked for. */
    void awaitTermination() {
        assertThat(process.onExit()).succeedsWithin(Waits.PATIENCE);
        assertThat(process.exitValue()).isEqualTo(128 + 15);
    }

    /** Sends SIGKILL and waits for the end. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}

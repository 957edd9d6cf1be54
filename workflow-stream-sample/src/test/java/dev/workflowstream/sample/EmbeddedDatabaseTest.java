package dev.workflowstream.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.SseClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The sample as a process of its own, with no database configured. */
@Tag("extended")
class EmbeddedDatabaseTest {

    @TempDir
    Path directory;

    private Process app;
    private String url;

    @AfterEach
    void stop() throws InterruptedException {
        app.destroy();
        app.waitFor();
    }

    @Test
    @Timeout(300)
    void dataOutlivesAKillAndARestartAndTheKilledRunFails() throws Exception {
        start();
        assertThat(new JdbcTemplate(new DriverManagerDataSource(
                                "jdbc:postgresql://localhost:" + pidFile().get(3) + "/postgres?user=postgres"))
                        .queryForList(
                                "select setting from pg_settings where name in ('fsync', 'synchronous_commit')",
                                String.class))
                .containsExactly("on", "on");
        Http.startRun(url + "/runs/killed", "kill me");
        try (SseClient live = SseClient.get(url + "/runs/killed/output", null)) {
            assertThat(Http.texts(List.of(live.next(), live.next(), live.next())))
                    .containsExactly("You", " asked:");
            app.destroyForcibly().waitFor();
        }

        start();
        List<SseClient.Event> afterKill = replay();
        assertThat(Http.texts(afterKill)).startsWith("You", " asked:");
        assertThat(afterKill.get(afterKill.size() - 1).data()).contains("FAILED");
        stop();
        assertThat(directory.resolve("data/postgres/postmaster.pid"))
                .as("the adopted server stops with the app")
                .doesNotExist();

        start();
        assertThat(Http.texts(replay())).isEqualTo(Http.texts(afterKill));
    }

    private List<SseClient.Event> replay() throws Exception {
        try (SseClient client = SseClient.get(url + "/runs/killed/output", null)) {
            return client.rest();
        }
    }

    private List<String> pidFile() throws IOException {
        return Files.readAllLines(directory.resolve("data/postgres/postmaster.pid"));
    }

    private void start() throws IOException {
        Path log = Files.createTempFile(directory, "app", ".log");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        SampleApplication.class.getName(),
                        "--server.port=0",
                        "--logging.level.org.springframework.boot=info",
                        "--sample.token-delay=500ms",
                        "--workflow.stream.lease-time=5s")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().remove("SPRING_DATASOURCE_URL");
        app = builder.start();
        Pattern started = Pattern.compile("Tomcat started on port (\\d+) ");
        await().atMost(Duration.ofSeconds(90))
                .until(() ->
                        !app.isAlive() || started.matcher(Files.readString(log)).find());
        Matcher port = started.matcher(Files.readString(log));
        assertThat(port.find()).as(Files.readString(log)).isTrue();
        url = "http://127.0.0.1:" + port.group(1);
    }
}

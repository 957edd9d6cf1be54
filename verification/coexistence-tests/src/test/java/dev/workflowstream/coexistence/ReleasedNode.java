package dev.workflowstream.coexistence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.Jvm;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code upgrade/ReleasedApp.java} on the released jars, in a JVM of its own. Its log is in {@code target/released}. */
final class ReleasedNode implements AutoCloseable {

    private static final String ANSWER = "=> ";

    private final Path log;
    private final Process process;
    private final PrintStream input;
    private int answered;

    /** Builds the released jars, unless they are there. Core's comes first. */
    static List<String> jars() throws IOException, InterruptedException {
        Process build = new ProcessBuilder("bash", "../../scripts/build-released")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String paths = new String(build.getInputStream().readAllBytes(), UTF_8);
        assertThat(build.waitFor()).as("the status of scripts/build-released").isZero();
        return paths.lines().toList();
    }

    /** Its first {@link #answer} says that it has started. */
    ReleasedNode(List<String> jars, Map<String, String> properties) throws IOException {
        Stream<String> libraries = Jvm.classPath().stream()
                .filter(entry -> entry.endsWith(".jar")
                        && !Path.of(entry).getFileName().toString().startsWith("workflow-stream-"));
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.main.web-application-type=none",
                "--spring.autoconfigure.exclude=" + String.join(",", Stack.absentFrom(List.of(Stack.CHAT))),
                "--logging.level.root=warn"));
        properties.forEach((name, value) -> arguments.add("--" + name + "=" + value));
        log = Files.createTempFile(Files.createDirectories(Path.of("target", "released")), "node", ".log");
        process = Jvm.command(
                        Stream.concat(jars.stream(), libraries).toList(),
                        List.of("-Xmx256m", "-XX:+UseSerialGC"),
                        "src/test/resources/upgrade/ReleasedApp.java",
                        arguments)
                .redirectOutput(log.toFile())
                .start();
        input = new PrintStream(process.getOutputStream(), true, UTF_8);
    }

    String ask(String line) throws IOException {
        input.println(line);
        return answer();
    }

    String answer() throws IOException {
        await().atMost(Duration.ofSeconds(90))
                .until(() -> !process.isAlive() || answers().size() > answered);
        assertThat(answers()).as("answers in:%n%s", output()).hasSizeGreaterThan(answered);
        return answers().get(answered++);
    }

    /** Shuts it down, and returns all that it has printed. */
    String stop() throws IOException, InterruptedException {
        input.close();
        assertThat(process.waitFor(60, SECONDS)).as("it has stopped").isTrue();
        return output();
    }

    private List<String> answers() throws IOException {
        String output = output();
        return output.substring(0, output.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(ANSWER))
                .map(line -> line.substring(ANSWER.length()))
                .toList();
    }

    private String output() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}

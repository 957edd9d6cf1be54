package dev.workflowstream.sample;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A directory of JavaScript tests. The output of each command is left in {@code target}. */
record NpmProject(Path directory) {

    void install() throws Exception {
        run(Map.of(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund");
    }

    void run(Map<String, String> environment, String... command) throws Exception {
        Path log = Files.createTempFile(Path.of("target"), command[0], ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        builder.environment().put("NO_COLOR", "1");
        builder.environment().put("DO_NOT_TRACK", "1");
        builder.environment().put("COPILOTKIT_TELEMETRY_DISABLED", "true");
        Process process = builder.start();
        try {
            assertThat(process.waitFor(4, MINUTES) && process.exitValue() == 0)
                    .withFailMessage("%s failed:%n%s", String.join(" ", command), Files.readString(log))
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}

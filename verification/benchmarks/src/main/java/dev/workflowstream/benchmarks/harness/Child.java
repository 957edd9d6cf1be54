package dev.workflowstream.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A process that answers in lines of JSON. Its other output goes to a log, and it ends with this process. */
public final class Child implements AutoCloseable {

    public static final String DEFAULT_HEAP = "";

    private final Process process;
    private final Path log;
    private final BufferedReader output;

    public Child(String name, List<String> command) throws IOException {
        log = Workspace.file(Workspace.numbered(name) + ".log");
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        output = process.inputReader(UTF_8);
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    }

    /** Another JVM with this one's flags, but its own heap, which it does not survive exhausting. */
    public static Child java(Class<?> main, String heap, String... args) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> !flag.matches("-Xm[sx].*"))
                .forEach(command::add);
        if (!heap.equals(DEFAULT_HEAP)) {
            command.add("-Xmx" + heap);
        }
        command.addAll(List.of("-XX:+ExitOnOutOfMemoryError", "-XX:+DisplayVMOutputToStderr"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(args));
        return new Child(main.getSimpleName(), command);
    }

    /** How a child JVM answers. */
    public static void answer(Object values) {
        System.out.println(JsonMapper.shared().writeValueAsString(values));
    }

    public long pid() {
        return process.pid();
    }

    public JsonNode ask(Map<String, ?> request) throws Exception {
        process.getOutputStream().write((JsonMapper.shared().writeValueAsString(request) + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return next();
    }

    public JsonNode next() throws Exception {
        return JsonMapper.shared().readTree(awaitLine("{"));
    }

    /** Skips output up to a line with this text in it. */
    public String awaitLine(String text) throws Exception {
        return Timing.await(Timing.THREADS.submit(() -> output.lines()
                .filter(line -> line.contains(text))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The process ended: see " + log))));
    }

    /** Fails a wait as soon as the process has ended. */
    public void onExit(Consumer<Throwable> failure) {
        var unused = process.onExit()
                .thenRun(() -> failure.accept(new IllegalStateException("The process ended: see " + log)));
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
    }
}

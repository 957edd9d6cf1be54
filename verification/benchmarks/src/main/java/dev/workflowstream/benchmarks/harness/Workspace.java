package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.util.FileSystemUtils;

/** The directory for one run's data and logs. It is on the project's disk, since /tmp may be memory. */
public final class Workspace {

    private static final Path ROOT = Path.of("target/work").toAbsolutePath();
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    private Workspace() {}

    public static void reset() throws IOException {
        FileSystemUtils.deleteRecursively(ROOT);
        Files.createDirectories(ROOT.resolve("data"));
    }

    public static Path file(String name) {
        return ROOT.resolve(name);
    }

    /** A new directory that {@link #deleteData} removes. */
    public static Path directory(String name) throws IOException {
        return Files.createDirectory(file("data/" + numbered(name)));
    }

    public static String numbered(String name) {
        return name + "_" + NUMBERS.incrementAndGet();
    }

    /** Leaves the logs. */
    public static void deleteData() throws IOException {
        FileSystemUtils.deleteRecursively(file("data"));
    }
}

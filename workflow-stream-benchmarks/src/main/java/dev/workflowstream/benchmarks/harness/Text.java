package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.function.ThrowingSupplier;

/** Megabytes of English: the doc comments in Spring's sources, with no line twice and nothing that JSON must escape. */
final class Text {

    private static final byte[] PROSE = ThrowingSupplier.of(Text::load).get();

    private Text() {}

    /** Fills a range with the text from {@code position} on, starting over at its end. */
    static void copy(long position, byte[] target, int from, int to) {
        for (int at = from; at < to; ) {
            int source = (int) ((position + at) % PROSE.length);
            int length = Math.min(to - at, PROSE.length - source);
            System.arraycopy(PROSE, source, target, at, length);
            at += length;
        }
    }

    private static byte[] load() throws IOException {
        Path cached = Workspace.file("text.txt");
        if (!Files.exists(cached)) {
            Set<String> lines = new LinkedHashSet<>();
            for (Path jar : files(Path.of("target/text"), ".jar")) {
                try (FileSystem sources = FileSystems.newFileSystem(jar)) {
                    for (Path source : files(sources.getPath("/"), ".java")) {
                        Files.readAllLines(source).stream()
                                .map(String::strip)
                                .filter(line -> line.startsWith("* "))
                                .forEach(line -> lines.add(line.substring(2).strip()));
                    }
                }
            }
            Files.writeString(cached, String.join(" ", lines).replaceAll("[^ -~]|[\"\\\\]", "'"));
        }
        return Files.readAllBytes(cached);
    }

    private static List<Path> files(Path root, String suffix) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
        }
    }
}

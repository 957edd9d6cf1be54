package dev.workflowstream.benchmarks.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A stream's content, which every process can compute. A chunk is a JSON object with its index and the next piece of
 * the text.
 */
public record Shape(int count, int size) {

    public static final Shape L = new Shape(11_597, 30 * 1024);
    public static final Shape M = new Shape(43_279, 200);
    public static final Shape XL = new Shape(1_000_000, 100);

    private static final String OPENING = "{\"i\":";

    public Shape withCount(int chunks) {
        return new Shape(chunks, size);
    }

    /** Such as "1,000 chunks of 30 KB". */
    public String name() {
        return "%,d chunks of %s".formatted(count, size < 1024 ? size + " B" : size / 1024 + " KB");
    }

    public byte[] chunk(int index) {
        byte[] chunk = new byte[size];
        Text.copy((long) index * size, chunk);
        byte[] start = (OPENING + index + ",\"text\":\"").getBytes(US_ASCII);
        System.arraycopy(start, 0, chunk, 0, start.length);
        chunk[size - 2] = '"';
        chunk[size - 1] = '}';
        return chunk;
    }

    public List<byte[]> chunks(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::chunk).toList();
    }

    /** All chunks in one file, for a peer in another process. */
    public Path file() throws IOException {
        Path file = Workspace.file("data/%d-%d".formatted(count, size));
        if (!Files.exists(file)) {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                for (int i = 0; i < count; i++) {
                    out.write(chunk(i));
                }
            }
        }
        return file;
    }
}

package dev.workflowstream.benchmarks.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A stream's content, which every process can compute. A chunk is a JSON object with its index and the next piece of
 * the text, or only text if it is too small for that, or random bytes.
 */
public record Shape(String name, int count, int size, boolean random) {

    public static final Shape L = new Shape("L", 11_597, 30 * 1024, false);
    public static final Shape M = new Shape("M", 43_279, 200, false);
    public static final Shape XL = new Shape("XL", 1_000_000, 100, false);

    private static final String OPENING = "{\"i\":";

    public static Shape of(int count, int size) {
        return new Shape(size + " B", count, size, false);
    }

    public Shape withCount(int chunks) {
        return new Shape(name, chunks, size, random);
    }

    public byte[] chunk(int index) {
        byte[] chunk = new byte[size];
        if (random) {
            new SplittableRandom(index).nextBytes(chunk);
            return chunk;
        }
        Text.copy((long) index * size, chunk, 0, size);
        byte[] start = (OPENING + index + ",\"text\":\"").getBytes(US_ASCII);
        if (start.length + 2 <= size) {
            System.arraycopy(start, 0, chunk, 0, start.length);
            chunk[size - 2] = '"';
            chunk[size - 1] = '}';
        }
        return chunk;
    }

    public List<byte[]> chunks(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::chunk).toList();
    }

    /** The index that a JSON chunk carries. */
    public static int indexOf(byte[] chunk) {
        String text = new String(chunk, US_ASCII);
        return Integer.parseInt(text, OPENING.length(), text.indexOf(','), 10);
    }

    /** All chunks in one file, for a peer in another process. */
    public Path file() throws IOException {
        Path file = Workspace.file("data/%d-%d-%b".formatted(count, size, random));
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

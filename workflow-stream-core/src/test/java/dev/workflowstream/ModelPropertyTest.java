package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.node.Node;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;
import org.springframework.util.unit.DataSize;

/** A stream behaves like a list in memory, however it was written and however it is paged. */
class ModelPropertyTest {

    private final Cluster cluster = new Cluster();

    @AfterProperty
    void close() {
        cluster.close();
    }

    @Provide
    Arbitrary<List<List<Integer>>> batchesOfSizes() {
        Arbitrary<Integer> size = Arbitraries.frequencyOf(
                net.jqwik.api.Tuple.of(20, Arbitraries.integers().between(0, 300)),
                net.jqwik.api.Tuple.of(1, Arbitraries.integers().between(15_000, 70_000)));
        return size.list().ofMinSize(1).ofMaxSize(12).list().ofMinSize(1).ofMaxSize(25);
    }

    @Property(seed = "20270102", tries = 40, shrinking = ShrinkingMode.OFF)
    void everyReadAgreesWithAList(
            @ForAll("batchesOfSizes") List<List<Integer>> batches,
            @ForAll @Size(6) List<@IntRange(min = -160, max = 160) Integer> starts,
            @ForAll @IntRange(min = 1, max = 80) int pageSize,
            @ForAll @IntRange(min = 1, max = 200_000) int pageBytes,
            @ForAll long seed) {
        try (Node node = cluster.node(settings -> {
            settings.setPageSize(pageSize);
            settings.setPageBytes(DataSize.ofBytes(pageBytes));
        })) {
            String name = UUID.randomUUID().toString();
            Random random = new Random(seed);
            ChunkCursor live = node.reader().follow(name, 0);
            List<ByteBuffer> model = new ArrayList<>();
            for (List<Integer> sizes : batches) {
                List<byte[]> chunks =
                        sizes.stream().map(size -> content(random, size)).toList();
                switch (random.nextInt(3)) {
                    case 0 ->
                        assertThat(node.writer().appendAll(name, chunks)).isEqualTo(model.size() + chunks.size() - 1);
                    case 1 -> node.writer().write(name, Batch.bytes(chunks).at(model.size()));
                    default ->
                        chunks.forEach(chunk -> {
                            var unused = node.writer().appendAsync(name, chunk);
                        });
                }
                chunks.forEach(chunk -> model.add(ByteBuffer.wrap(chunk)));
            }
            assertThat(node.writer().complete(name).size())
                    .isEqualTo(model.stream().mapToLong(ByteBuffer::remaining).sum());

            assertThat(buffers(live)).isEqualTo(model);
            starts.forEach(start -> check(node.reader(), name, model, start, pageSize, pageBytes));
        }
    }

    private static void check(
            StreamReader reader, String name, List<ByteBuffer> model, int start, int pageSize, int pageBytes) {
        int from = start < 0 ? Math.max(0, model.size() + start) : start;
        List<ByteBuffer> rest = model.subList(Math.min(from, model.size()), model.size());
        assertThat(buffers(reader.read(name, start))).isEqualTo(rest);
        assertThat(buffers(reader.followFlux(name, start).toIterable(3))).isEqualTo(rest);

        List<ByteBuffer> upwards = buffers(reader.readBackwards(name, start));
        Collections.reverse(upwards);
        assertThat(upwards).isEqualTo(model.subList(0, Math.min(from + 1, model.size())));

        List<ByteBuffer> paged = new ArrayList<>();
        for (ChunkPage page = reader.page(name, start, 50);
                !page.chunks().isEmpty();
                page = reader.page(name, page.nextIndex(), 50)) {
            assertThat(page.chunks()).hasSizeLessThanOrEqualTo(Math.min(50, pageSize));
            assertThat(page.chunks().size() == 1
                            || page.chunks().stream().mapToInt(Chunk::size).sum() <= pageBytes)
                    .isTrue();
            paged.addAll(buffers(page.chunks()));
        }
        assertThat(paged).isEqualTo(rest);
    }

    /** Half of the chunks compress well, and half not at all. */
    private static byte[] content(Random random, int size) {
        byte[] bytes = new byte[size];
        byte[] noise = new byte[random.nextBoolean() ? size : size / 8];
        random.nextBytes(noise);
        System.arraycopy(noise, 0, bytes, 0, noise.length);
        return bytes;
    }

    private static List<ByteBuffer> buffers(Iterable<Chunk> chunks) {
        List<ByteBuffer> buffers = new ArrayList<>();
        chunks.forEach(chunk -> buffers.add(chunk.buffer()));
        return buffers;
    }
}

package dev.workflowstream.benchmarks.harness;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.springframework.util.Assert;
import org.springframework.util.function.ThrowingConsumer;

/**
 * Takes the chunks that were read, and fails unless their number and CRC-32 are those of the expected ones, in order.
 */
public final class Check implements Consumer<byte[]> {

    private record Range(Shape shape, int first, int count) {

        long crc() {
            CRC32 crc = new CRC32();
            for (int i = 0; i < count; i++) {
                crc.update(shape.chunk(first + i));
            }
            return crc.getValue();
        }
    }

    private static final Map<Range, Long> EXPECTED = new ConcurrentHashMap<>();

    private final Range range;
    private final CRC32 crc = new CRC32();
    private int count;

    private Check(Range range) {
        this.range = range;
    }

    public static Check all(Shape shape) {
        return part(shape, 0, shape.count());
    }

    public static Check part(Shape shape, int start, int count) {
        return new Check(new Range(shape, start, count));
    }

    @Override
    public void accept(byte[] chunk) {
        crc.update(chunk);
        count++;
    }

    /** Times a read into this check, verifies it, and returns chunks per second. */
    public double rate(ThrowingConsumer<Check> read) {
        double millis = Timing.millis(() -> read.accept(this));
        verify();
        return Timing.rate(count, millis);
    }

    public void verify() {
        verify(count, crc.getValue());
    }

    /** For chunks that another process has read. */
    public void verify(int chunks, long checksum) {
        Assert.state(chunks == range.count, () -> "Read " + chunks + " chunks of " + range);
        Assert.state(checksum == EXPECTED.computeIfAbsent(range, Range::crc), () -> "Read wrong bytes of " + range);
    }
}

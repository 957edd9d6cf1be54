package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.internal.storage.Segment;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class SegmentPropertyTest {

    /** Few letters, so that longer segments are compressed and shorter ones are not. */
    @Provide
    Arbitrary<List<byte[]>> chunks() {
        return Arbitraries.strings()
                .withChars("ab")
                .ofMaxLength(200)
                .map(Cluster::bytes)
                .list()
                .ofMinSize(1)
                .ofMaxSize(20);
    }

    @Property(seed = "1", tries = 300)
    void chunksComeBackExactly(@ForAll("chunks") List<byte[]> chunks, @ForAll boolean tightly) {
        Segment segment =
                tightly ? Segment.packTightly(chunks) : Segment.pack(chunks).get(0);

        assertThat(decode(stored(segment))).containsExactlyElementsOf(chunks);
    }

    @Property(seed = "2", tries = 2000)
    void damageIsAnErrorThatNamesTheStreamAndIndex(@ForAll("chunks") List<byte[]> chunks, @ForAll long seed) {
        byte[] stored = stored(Segment.pack(chunks).get(0));
        Random random = new Random(seed);
        byte[] damaged = switch (random.nextInt(3)) {
            case 0 -> Arrays.copyOf(stored, random.nextInt(stored.length));
            case 1 -> Arrays.copyOf(stored, stored.length + 1 + random.nextInt(9));
            default -> flip(stored, random.nextInt(stored.length), 1 + random.nextInt(255));
        };

        assertThatThrownBy(() -> decode(damaged))
                .isInstanceOf(StreamException.class)
                .hasMessageContainingAll("run/s", "index 42");
    }

    /** Past the checksum the bytes cannot be told from true ones, but they still cannot make the decoder misbehave. */
    @Property(seed = "3", tries = 3000)
    void aForgedChecksumCannotCauseAHugeAllocationOrAnotherError(
            @ForAll("chunks") List<byte[]> chunks, @ForAll long seed, @ForAll @IntRange(min = 1, max = 255) int mask) {
        byte[] stored = stored(Segment.pack(chunks).get(0));
        Random random = new Random(seed);
        byte[] forged = flip(stored, 4 + random.nextInt(random.nextBoolean() ? 13 : stored.length - 4), mask);
        CRC32C crc = new CRC32C();
        crc.update(forged, 4, forged.length - 4);
        ByteBuffer.wrap(forged).putInt(0, (int) crc.getValue());

        try {
            Segment segment = Segment.parse("run/s", 42, forged);
            assertThat(segment.size() + 4L * segment.count()).isLessThanOrEqualTo(255L * forged.length);
            assertThat(segment.decode("run/s", 42).copies().stream()
                            .mapToInt(chunk -> chunk.length)
                            .sum())
                    .isEqualTo(segment.size());
        } catch (StreamException e) {
            assertThat(e).hasMessageContainingAll("run/s", "index 42");
        }
    }

    private static byte[] flip(byte[] stored, int at, int mask) {
        byte[] copy = stored.clone();
        copy[at] = (byte) (copy[at] ^ mask);
        return copy;
    }

    private static List<byte[]> decode(byte[] stored) {
        return Segment.parse("run/s", 42, stored).decode("run/s", 42).copies();
    }

    private static byte[] stored(Segment segment) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThatCode(() -> segment.writeTo(bytes)).doesNotThrowAnyException();
        return bytes.toByteArray();
    }
}

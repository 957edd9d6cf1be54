package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.Jvm;
import dev.workflowstream.testing.TestPostgres;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

/** The reason for the library: a stream many times larger than the heap. */
@Tag("extended")
class SmallHeapTest {

    private static final int CHUNKS = 11_597;

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void a350MegabyteStreamIsWrittenAndFoldedBothWaysIn64Megabytes() throws Exception {
        assertThat(run(Fold.class, "")).contains("matching: " + 2 * CHUNKS);
    }

    @ParameterizedTest
    @EnumSource
    void theLargestChunkIsStoredIn64Megabytes(ContentKind kind) throws Exception {
        assertThat(run(Largest.class, kind.name())).contains("stored: " + (16 << 20));
    }

    private String run(Class<?> program, String argument) throws Exception {
        Process process = Jvm.command(
                        List.of(
                                "-Xmx64m",
                                "-Dpostgres.url=" + TestPostgres.url(),
                                "-D" + TestPostgres.DISTRIBUTION + "="
                                        + System.getProperty(TestPostgres.DISTRIBUTION, "")),
                        program,
                        List.of(cluster.schema, argument))
                .start();
        try {
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        } finally {
            process.destroyForcibly();
        }
    }

    private static void withStreams(String schema, Consumer<PostgresStreams> work) {
        StreamSettings settings = Cluster.settings(schema);
        try (HikariDataSource pool = TestPostgres.pool(4);
                PostgresStreams streams = PostgresStreams.start(pool, settings, JsonMapper.shared())) {
            work.accept(streams);
        }
    }

    static final class Largest {

        public static void main(String[] arguments) {
            withStreams(arguments[0], streams -> {
                streams.writer().write("s", batch(ContentKind.valueOf(arguments[1])));
                System.out.println(
                        "stored: " + streams.reader().info("s").orElseThrow().size());
            });
        }

        private static Batch batch(ContentKind kind) {
            if (kind == ContentKind.TEXT) {
                return Batch.text("x".repeat(16 << 20));
            }
            byte[] bytes = new byte[16 << 20];
            if (kind == ContentKind.BINARY) {
                new java.util.SplittableRandom(1).nextBytes(bytes);
                return Batch.bytes(bytes);
            }
            Arrays.fill(bytes, (byte) ' ');
            bytes[0] = '1';
            return Batch.bytes(bytes).as("application/json");
        }
    }

    static final class Fold {

        public static void main(String[] arguments) {
            withStreams(arguments[0], streams -> {
                for (int i = 0; i < CHUNKS; i++) {
                    var unused = streams.writer().appendAsync("large", content(i));
                }
                streams.writer().complete("large");
                System.out.println("matching: "
                        + Stream.concat(
                                        streams.reader().follow("large", 0).stream(),
                                        streams.reader().readBackwards("large", -1).stream())
                                .filter(chunk -> Arrays.equals(chunk.bytes(), content(chunk.index())))
                                .count());
            });
        }

        private static byte[] content(long index) {
            byte[] bytes = new byte[30_200];
            new java.util.SplittableRandom(index).nextBytes(bytes);
            return bytes;
        }
    }
}

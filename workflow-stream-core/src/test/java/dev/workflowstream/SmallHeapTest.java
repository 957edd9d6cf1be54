package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.workflowstream.postgres.PostgresStreams;
import dev.workflowstream.testing.TestPostgres;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** The reason for the library: a stream many times larger than the heap. */
class SmallHeapTest {

    private static final int CHUNKS = 11_597;

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void a350MegabyteStreamIsWrittenAndFoldedBothWaysIn64Megabytes() throws Exception {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "-Dpostgres.url=" + TestPostgres.url(),
                        Fold.class.getName(),
                        cluster.schema)
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .contains("matching: " + 2 * CHUNKS);
        } finally {
            process.destroyForcibly();
        }
    }

    static final class Fold {

        public static void main(String[] arguments) {
            StreamSettings settings = new StreamSettings();
            settings.getSchema().setName(arguments[0]);
            try (HikariDataSource pool = TestPostgres.pool(4);
                    PostgresStreams streams = PostgresStreams.start(pool, settings, JsonMapper.shared())) {
                for (int i = 0; i < CHUNKS; i++) {
                    var unused = streams.writer().appendAsync("large", content(i));
                }
                streams.writer().complete("large");
                appendTheLargestChunks(streams.writer());
                System.out.println("matching: "
                        + Stream.concat(
                                        streams.reader().follow("large", 0).stream(),
                                        streams.reader().readBackwards("large", -1).stream())
                                .filter(chunk -> Arrays.equals(chunk.bytes(), content(chunk.index())))
                                .count());
            }
        }

        private static void appendTheLargestChunks(StreamWriter writer) {
            byte[] bytes = new byte[16 << 20];
            new java.util.SplittableRandom(1).nextBytes(bytes);
            writer.append("random", bytes);
            Arrays.fill(bytes, (byte) ' ');
            bytes[0] = '1';
            writer.write("json", Batch.bytes(bytes).as("application/json"));
            String text = new String(bytes, UTF_8);
            bytes = null;
            writer.append("text", text);
        }

        private static byte[] content(long index) {
            byte[] bytes = new byte[30_200];
            new java.util.SplittableRandom(index).nextBytes(bytes);
            return bytes;
        }
    }
}

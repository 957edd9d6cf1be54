package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.internal.producing.TextCutter.Unit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextCutterTest {

    private static final String[] PIECES = {"a", "é", "語", "😀", "\n", "\r", "\r\n", "\0", "a longer run of text"};

    @Test
    void howeverTextArrivesItsChunksAreItsLinesWithinTheLimit() throws IOException {
        Random random = new Random(14);
        for (int round = 0; round < 600; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(1 + random.nextInt(round % 50 == 0 ? 9000 : 40), 0, PIECES.length)
                    .forEach(piece -> text.append(PIECES[piece]));
            Unit unit = round % 3 == 0 ? Unit.READS : Unit.LINES;
            int limit = 4 + random.nextInt(random.nextBoolean() ? 30 : 500);
            TextCutter cutter = new TextCutter(trickling(text.toString().getBytes(UTF_8), random), unit, limit);

            List<String> chunks = new ArrayList<>();
            for (Batch batch = cutter.next(); batch != null; batch = cutter.next()) {
                List<String> values =
                        batch.values().stream().map(String.class::cast).toList();
                assertThat(String.join("", values).getBytes(UTF_8).length).isBetween(1, limit);
                chunks.addAll(values);
            }

            assertThat(String.join("", chunks)).isEqualTo(text.toString());
            assertThat(chunks).allMatch(chunk -> UTF_8.newEncoder().canEncode(chunk));
            List<String> lines = List.of(text.toString().split("(?<=\n)|(?<=\r)(?!\n)"));
            if (unit == Unit.LINES && lines.stream().allMatch(line -> line.getBytes(UTF_8).length <= limit)) {
                assertThat(chunks).isEqualTo(lines);
            }
        }
    }

    @Test
    void aByteOrderMarkIsLeftOutOnlyBeforeTheFirstValue() throws IOException {
        byte[] marked = "\uFEFF1\n\"\uFEFF\"".getBytes(UTF_8);
        Random random = new Random(14);
        for (int round = 0; round < 20; round++) {
            TextCutter values = new TextCutter(trickling(marked, random), Unit.VALUES, 100);
            TextCutter lines = new TextCutter(trickling(marked, random), Unit.LINES, 100);

            assertThat(values.next().values()).singleElement().isEqualTo("1\n");
            assertThat(values.next().values()).singleElement().isEqualTo("\"\uFEFF\"");
            assertThat(lines.next().values()).first().isEqualTo("\uFEFF1\n");
        }
    }

    private static InputStream trickling(byte[] bytes, Random random) {
        int most = random.nextBoolean() ? 5 : 20_000;
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(length, 1 + random.nextInt(most)));
            }
        };
    }
}

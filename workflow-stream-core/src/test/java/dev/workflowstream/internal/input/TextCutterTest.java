package dev.workflowstream.internal.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.workflowstream.Batch;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.internal.input.Input.Unit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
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
            TextCutter cutter = new TextCutter(
                    trickling(text.toString().getBytes(UTF_8), random), SourceOptions.utf8(), unit, limit);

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
    void aByteOrderMarkIsLeftOutOnlyAtTheStart() throws IOException {
        Random random = new Random(14);
        for (int round = 0; round < 20; round++) {
            Charset charset = round < 10 ? UTF_8 : UTF_16LE;
            InputStream marked = trickling("\uFEFFa\n\uFEFFb".getBytes(charset), random);
            StringBuilder text = new StringBuilder();

            drain(
                    new TextCutter(marked, SourceOptions.of(charset), round % 2 == 0 ? Unit.READS : Unit.LINES, 100),
                    text);

            assertThat(text).hasToString("a\n\uFEFFb");
        }
    }

    @Test
    void howeverABadByteArrivesTheTextBeforeItIsKept() {
        Random random = new Random(14);
        for (int round = 0; round < 20; round++) {
            // The second ends in the middle of a character.
            String bad = round < 10 ? "ö\nlater" : "\u00C3";
            InputStream source = trickling(("a\r\nb\rc\nMalm" + bad).getBytes(ISO_8859_1), random);
            TextCutter cutter =
                    new TextCutter(source, SourceOptions.utf8(), round % 2 == 0 ? Unit.READS : Unit.LINES, 100);
            StringBuilder text = new StringBuilder();

            assertThatIOException().isThrownBy(() -> drain(cutter, text)).withMessageStartingWith("Line 4 ");

            assertThat(text).hasToString("a\r\nb\rc\nMalm");
        }
    }

    private static void drain(TextCutter cutter, StringBuilder text) throws IOException {
        for (Batch batch = cutter.next(); batch != null; batch = cutter.next()) {
            batch.values().forEach(text::append);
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

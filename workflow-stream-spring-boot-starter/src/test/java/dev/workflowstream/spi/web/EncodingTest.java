package dev.workflowstream.spi.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.spi.web.Frames.Encoding;
import java.util.Arrays;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class EncodingTest {

    /** Characters of one to four bytes, and all that could end a frame or a string. Longer than a new frame's array. */
    private static final String TEXT = "aé漢😀\"\\\r\n\nevent: end\0".repeat(20);

    @ParameterizedTest
    @ValueSource(ints = {5, 6, 7, 8, 1000})
    void textIsOneJsonStringWhereverItsSlicesEnd(int slice) {
        String encoded = encode(Encoding.JSON_STRING, TEXT, slice);

        assertThat(encoded).doesNotContain("\r", "\n");
        assertThat(JsonMapper.shared().readValue('"' + encoded + '"', String.class))
                .isEqualTo(TEXT);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6, 7, 1000})
    void bytesAreOneBase64ValueWhereverTheirSlicesEnd(int slice) {
        assertThat(encode(Encoding.BASE64, TEXT + "x", slice))
                .isEqualTo(Base64.getEncoder().encodeToString((TEXT + "x").getBytes(UTF_8)));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 1000})
    void jsonLosesItsLineBreaksWhereverItsSlicesEnd(int slice) {
        assertThat(encode(Encoding.JSON_LINE, "\r[\"é\\n\",\r\n2]\n", slice)).isEqualTo("[\"é\\n\",2]");
        assertThat(encode(Encoding.JSON_LINE, "\n1", slice)).isEqualTo("1");
    }

    @Test
    void anArrayThatWasHandedOnIsNotWrittenAgain() {
        Frames frames = new Frames().addHeartbeat();
        byte[] handedOn = frames.array();

        frames.abandonArray();
        frames.add("ab");

        assertThat(handedOn).startsWith(':', '\n');
        assertThat(text(frames)).isEqualTo("ab");
    }

    private static String encode(Encoding encoding, String text, int slice) {
        byte[] chunk = text.getBytes(UTF_8);
        Frames out = new Frames();
        for (int from = 0; from < chunk.length; ) {
            int to = Math.min(chunk.length, from + slice);
            int used = encoding.encode(Arrays.copyOfRange(chunk, from, to), to < chunk.length, out);
            assertThat(used).isPositive();
            from += used;
        }
        return text(out);
    }

    private static String text(Frames frames) {
        return new String(frames.array(), 0, frames.size(), UTF_8);
    }

    @Test
    void theRoomOfALargeFrameIsGivenBack() {
        Frames frames = new Frames().add(new byte[4 << 20]);

        frames.clear();

        assertThat(frames.array().length).isLessThan(1 << 20);
    }
}

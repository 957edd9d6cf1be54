package dev.workflowstream.internal.writing;

import static dev.workflowstream.ContentKind.BINARY;
import static dev.workflowstream.ContentKind.JSON;
import static dev.workflowstream.ContentKind.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.workflowstream.Batch;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Segment;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.RawValue;

class ContentsTest {

    private final Contents small = small();

    @Test
    void aBatchAtBothLimitsIsTaken() {
        assertThat(small.encode("s", Batch.text("😀😀", "12345678"), false))
                .containsExactly(bytes("😀😀"), bytes("12345678"));
        assertThat(small.encode("s", Batch.json(List.of(1, "a")), false)).containsExactly(bytes("1"), bytes("\"a\""));
    }

    static Stream<Arguments> badBatches() {
        return Stream.of(
                arguments(Batch.text("😀😀x"), "a chunk of 9 bytes or more is over workflow.stream.max-chunk-size"),
                arguments(Batch.text("12345678", "12345678", "x"), "max-batch-size"),
                arguments(Batch.text(Collections.nCopies(17, "")), "max-batch-size"),
                arguments(Batch.text("a\uD83D"), "lone surrogate"),
                arguments(Batch.text("😀\uDE00"), "lone surrogate"),
                arguments(Batch.text((String) null), "a TEXT chunk cannot be null"),
                arguments(new Batch(BINARY, List.of("a"), List.of()), "cannot be java.lang.String"),
                arguments(Batch.json(List.of(new RawValue("{"))), "the chunk is not valid JSON"),
                arguments(Batch.json(List.of(1, new RawValue("1 2"))), "chunk 1 of the batch is not exactly one"));
    }

    @ParameterizedTest
    @MethodSource("badBatches")
    void aBadBatchIsRefusedWithItsCause(Batch batch, String cause) {
        assertThatThrownBy(() -> small.encode("s", batch, false))
                .isInstanceOf(InvalidStreamInputException.class)
                .hasMessageContaining(cause);
    }

    /** A huge chunk stays in memory as it is, for live followers, after the call has returned. */
    @Test
    void theCallersArrayIsCopiedOnlyIfAskedOrHuge() {
        Contents contents = new Contents(new StreamSettings(), JsonMapper.shared());
        byte[] tiny = {1};
        byte[] huge = new byte[Segment.HUGE];

        assertThat(contents.encode("s", Batch.bytes(tiny), false).get(0)).isSameAs(tiny);
        assertThat(contents.encode("s", Batch.bytes(tiny), true).get(0))
                .isEqualTo(tiny)
                .isNotSameAs(tiny);
        assertThat(contents.encode("s", Batch.bytes(huge), false).get(0) == huge)
                .isFalse();
    }

    @Test
    void bytesGoIntoATextStreamOnlyAsUtf8() {
        assertThatCode(() -> Contents.convert("s", List.of(bytes("{é")), BINARY, TEXT))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> Contents.convert("s", List.of(new byte[] {(byte) 0xC3}), BINARY, TEXT))
                .hasMessageContaining("not valid UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "{} {}", "[1,]"})
    void textGoesIntoAJsonStreamOnlyAsOneValue(String text) {
        assertThatThrownBy(() -> Contents.convert("s", List.of(bytes("[1]"), bytes(text)), TEXT, JSON))
                .isInstanceOf(InvalidStreamInputException.class)
                .hasMessageContaining("chunk 1 of the batch");
    }

    @Test
    void jsonDoesNotGoIntoATextStream() {
        assertThatThrownBy(() -> Contents.convert("s", List.of(bytes("1")), JSON, TEXT))
                .isInstanceOf(StreamConflictException.class)
                .hasMessageContaining("holds TEXT chunks, not JSON");
    }

    private static Contents small() {
        StreamSettings settings = new StreamSettings();
        settings.setMaxChunkSize(DataSize.ofBytes(8));
        settings.setMaxBatchSize(DataSize.ofBytes(16));
        return new Contents(settings, JsonMapper.shared());
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}

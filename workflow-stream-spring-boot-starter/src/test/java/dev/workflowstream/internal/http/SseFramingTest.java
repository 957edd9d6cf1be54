package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.web.SseStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.HttpStatus;

/** The exact bytes, since clients keep the ids and send them to later versions. */
class SseFramingTest {

    private static final SseStream SSE = SseStream.of("s");
    private static final StreamPosition START = new StreamPosition("s", 7, 0, true, 1);

    private final Framing framing = follow(SSE, null, null).framing();

    @ParameterizedTest
    @CsvSource({"TEXT, '\"[1]\"'", "JSON, [1]", "BINARY, WzFd"})
    void aStreamIsAStartItsChunksAndAnEnd(ContentKind kind, String data) {
        Frames out = framing.open(info(kind), START).body();
        framing.beginChunk(0, out).encode("[1]".getBytes(UTF_8), false, out);
        framing.endChunk(0, out);
        framing.end(info(kind), out);

        assertThat(text(out)).isEqualTo("""
                event: start
                id: 7:-1
                data: {"startIndex":0}

                id: 7:0
                data: %s

                event: end
                id: 7:end
                data: {"state":"FAILED"}

                """, data);
    }

    @Test
    void theReasonIsShownOnlyIfAskedForAndStaysOnItsLine() {
        Framing showing = follow(SSE.withFailureReason(), null, null).framing();
        Frames out = new Frames();

        showing.end(info(ContentKind.TEXT), out);

        assertThat(text(out)).endsWith("data: {\"state\":\"FAILED\",\"reason\":\"two\\nlines\"}\n\n");
    }

    @ParameterizedTest
    @CsvSource({"1, true, 7:4", "1, false, 7:4:ahead", "2, true, 7.2:4"})
    void anIdLeadsBackToItsPosition(long era, boolean reached, String id) {
        StreamPosition position = new StreamPosition("s", 7, 5, reached, era);

        assertThat(text(new EventIds(7, era).addStart(position, new Frames()))).isEqualTo("id: " + id);
        assertThat(follow(SSE, id, "0").position()).isEqualTo(position);
    }

    @Test
    void chunksCarryTheEraThatTheyAreFrom() {
        Frames out = new Frames();

        framing.enterEra(new StreamPosition("s", 7, 3, true, 2));
        framing.beginChunk(3, out);

        assertThat(text(out)).startsWith("id: 7.2:3\n");
    }

    @Test
    void theRequestsStartIndexComesBeforeTheControllers() {
        assertThat(follow(SSE.from(3), null, null).position().index()).isEqualTo(3);
        assertThat(follow(SSE.from(3), null, "-2").position().index()).isEqualTo(-2);
        assertThat(((Reply) plan(SSE, null, "two")).status()).isEqualTo(HttpStatus.BAD_REQUEST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"7:end", "7.2:end"})
    void theEndsIdStopsAClientThatComesBack(String id) {
        assertThat(((Reply) plan(SSE, id, null)).status()).isEqualTo(HttpStatus.NO_CONTENT);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"7", "0:1", "7:-2", "7.0:1", "7:9223372036854775807", "7:9223372036854775808", "7:end:ahead"})
    void anIdThatWasNeverSentIsRefused(String id) {
        assertThat(((Reply) plan(SSE, id, null)).status()).isEqualTo(HttpStatus.BAD_REQUEST);
    }

    @Test
    void onlyAnErrorThatWillNotPassIsAStatus() {
        Reply outage = framing.refuse(new StreamUnavailableException("s", "down", null));

        assertThat(outage.status()).isEqualTo(HttpStatus.OK);
        assertThat(text(outage.body())).startsWith("event: interrupted\n");
        assertThat(framing.refuse(new StreamNotFoundException("s")).status()).isEqualTo(HttpStatus.NOT_FOUND);
    }

    @Test
    void anInterruptionNamesItsKindAndEndsTheResponseCleanly() {
        Map.of(
                        "gone", new StreamGoneException(START, "secret"),
                        "refused", new InvalidStreamInputException("s", "secret"),
                        "unavailable", new IllegalStateException("secret"))
                .forEach((reason, error) -> {
                    Frames out = new Frames();

                    assertThat(framing.interrupt(error, out)).isTrue();
                    assertThat(text(out))
                            .matches("event: interrupted\nretry: \\d+\ndata: \\{\"reason\":\"" + reason + "\"}\n\n");
                });
    }

    private static Plan plan(SseStream sse, String lastEventId, String startIndex) {
        return SseFraming.plan(
                sse,
                new AskedPosition(lastEventId, startIndex, null),
                ChosenHead.of(HttpStatus.OK, null, name -> List.of()));
    }

    private static Plan.Follow follow(SseStream sse, String lastEventId, String startIndex) {
        return (Plan.Follow) plan(sse, lastEventId, startIndex);
    }

    private static StreamInfo info(ContentKind kind) {
        Instant time = Instant.EPOCH;
        return new StreamInfo(
                7, "s", "any/type", kind, StreamState.FAILED, "two\nlines", 0, 3, time, time, time, null, null, 1, 0);
    }

    private static String text(Frames frames) {
        return new String(frames.array(), 0, frames.size(), UTF_8);
    }
}

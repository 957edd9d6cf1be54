package dev.workflowstream.internal.writing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Command.Creation;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CommandsTest {

    private static final Batch EMPTY = Batch.text();
    private static final StreamOptions TEXT = StreamOptions.text();
    private static final Duration LONGEST = Duration.ofDays(365_000);

    @Test
    void aPlainAppendCreatesAStreamOfItsOwnKindUnlessThatMustExist() {
        assertThat(Commands.append("s", EMPTY))
                .returns(true, Command.Append::isPlain)
                .returns(new Creation(TEXT, ContentKind.TEXT), Command.Append::creation);
        assertThat(Commands.append("s", EMPTY.ifExists()).creation()).isNull();
    }

    @Test
    void everyConditionReachesTheCommandEvenAtItsLimit() {
        String key = "k".repeat(512);

        Command.Append append = Commands.append(
                "s",
                EMPTY.at(0)
                        .as("application/json; charset=utf-8")
                        .orderedBy(key)
                        .sentBy("me", 0, 0)
                        .thenComplete());

        assertThat(append.at()).isZero();
        assertThat(append.requiredType()).isEqualTo("application/json");
        assertThat(append.creation().kind()).isEqualTo(ContentKind.JSON);
        assertThat(append.extras()).isEqualTo(new Command.Extras(false, true, key, new Batch.SentBy("me", 0, 0)));
    }

    @Test
    void aRequiredTypeDoesNotDisplaceTheOptionsToCreateWith() {
        StreamOptions options = TEXT.expiringWhenIdle(LONGEST);

        Command.Append append = Commands.append("s", EMPTY.creating(options).as("text/plain"));

        assertThat(append.creation().options()).isEqualTo(options);
        assertThat(append.extras().createOnly()).isTrue();
    }

    @Test
    void timesAreCutToTheMillisecondsThatAreStored() {
        StreamOptions fine =
                TEXT.expiringAt(Instant.EPOCH.plusNanos(1_999_999)).handingOverWithin(Duration.ofNanos(2_999_999));

        assertThat(Commands.claim("s", fine, 1, Duration.ofSeconds(1))
                        .creation()
                        .options())
                .isEqualTo(TEXT.expiringAt(Instant.ofEpochMilli(1)).handingOverWithin(Duration.ofMillis(2)));
    }

    static Stream<Arguments> badBatches() {
        return Stream.of(
                arguments(EMPTY.at(-1), "index is not negative"),
                arguments(EMPTY.orderedBy("k".repeat(513)), "an order key has at most 512"),
                arguments(EMPTY.orderedBy("a\nb"), "no control character"),
                arguments(EMPTY.sentBy("", 0, 0), "name is not empty"),
                arguments(EMPTY.sentBy("me", -1, 0), "not negative"),
                arguments(EMPTY.sentBy("me", 0, -1), "not negative"),
                arguments(EMPTY.creating(TEXT.expiringAt(Instant.EPOCH.minusMillis(1))), "1970 to 9999"),
                arguments(EMPTY.creating(TEXT.expiringAt(Instant.MAX)), "1970 to 9999"),
                arguments(EMPTY.creating(TEXT.expiringWhenIdle(Duration.ofMillis(-1))), "idle TTL is from 0"),
                arguments(EMPTY.creating(TEXT.handingOverWithin(LONGEST.plusMillis(1))), "grace period is from 0"),
                arguments(
                        EMPTY.creating(new StreamOptions(
                                "text/plain", Instant.EPOCH, Duration.ZERO, false, false, null, null)),
                        "not both"));
    }

    @ParameterizedTest
    @MethodSource("badBatches")
    void aBadConditionIsRefusedWithItsRule(Batch batch, String rule) {
        assertThatThrownBy(() -> Commands.append("s", batch))
                .isInstanceOf(InvalidStreamInputException.class)
                .hasMessageContaining(rule);
    }

    @Test
    void aTrimIsAtAnIndexFromZeroUp() {
        assertThat(Commands.trim("s", 0)).isEqualTo(new Command.Trim("s", 0));
        assertThatThrownBy(() -> Commands.trim("s", -1)).hasMessageContaining("not negative");
    }

    @Test
    void aReasonIsMadeFitForTheDatabase() {
        String cutInAPair = "\0" + "x".repeat(4094) + "😀";

        assertThat(Commands.end("s", StreamState.FAILED, cutInAPair).reason())
                .isEqualTo("\uFFFD" + "x".repeat(4094) + "\uFFFD");
    }
}

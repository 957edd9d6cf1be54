package dev.workflowstream.internal.writing;

import static dev.workflowstream.internal.writing.LaneBench.MILLI;
import static dev.workflowstream.internal.writing.LaneBench.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacerTest {
    long now = 5 * SECOND;
    final Lag lag = new Lag(now);
    final Pacer pacer = new Pacer(Duration.ofMillis(250), lag);

    @ParameterizedTest
    @CsvSource({"99, 0", "100, 10", "1000, 100", "100000, 100"})
    void theDelayGrowsWithTheBusyPipes(int pipes, int millis) {
        busy(pipes);

        assertThat(pacer.delay(now)).isEqualTo(millis * MILLI);
    }

    @ParameterizedTest
    @CsvSource({"99, 20, 0", "1000, 10, 160", "1000, 500, 250"})
    void theDelayGrowsAsTheCommitterFallsBehind(int pipes, int lagMillis, int millis) {
        for (int i = 0; i < 200; i++) {
            lag.see(now += 100 * MILLI, lagMillis * MILLI);
        }
        busy(pipes);

        assertThat(pacer.delay(now)).isCloseTo(millis * MILLI, within(MILLI));
    }

    @Test
    void aPipeIsBusyOnceHoweverManyItemsItHas() {
        Pacer.Pace pace = pacer.new Pace();

        assertThat(IntStream.range(0, 200).mapToLong(i -> pace.due(now))).containsOnly(now);
    }

    @Test
    void onlyTheLoadOfTheLastSecondStillCounts() {
        busy(100);

        assertThat(pacer.delay(now + SECOND)).isEqualTo(10 * MILLI);
        assertThat(pacer.delay(now + 2 * SECOND)).isZero();
    }

    @Test
    void aThreadThatReadTheClockAMomentEarlierDoesNotResetTheLoad() {
        busy(100);

        assertThat(pacer.delay(now - 1)).isEqualTo(10 * MILLI);
    }

    private void busy(int pipes) {
        for (int i = 0; i < pipes; i++) {
            var unused = pacer.new Pace().due(now);
        }
    }
}

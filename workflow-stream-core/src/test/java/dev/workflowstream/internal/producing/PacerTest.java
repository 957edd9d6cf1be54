package dev.workflowstream.internal.producing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacerTest {

    long now;
    final Deque<Runnable> ticks = new ArrayDeque<>();
    final List<String> flushed = new ArrayList<>();
    final Pacer pacer = new Pacer(Duration.ofMillis(250), () -> now, ticks::add);

    @Test
    void aQuietNodeCommitsEveryItemAtOnce() {
        busy(50);
        Pacer.Pace pace = pace("a");

        pace.itemCame();
        pace.itemCame();

        assertThat(flushed).containsExactly("a", "a");
        assertThat(ticks).isEmpty();
    }

    @Test
    void onABusyNodeOnlyTheFirstItemGoesAtOnceAndEachPipeWaitsFromItsOwnOldest() {
        busy(500);
        Pacer.Pace early = pace("early");
        Pacer.Pace late = pace("late");
        early.itemCame();
        late.itemCame();
        assertThat(flushed).containsExactly("early", "late");
        flushed.clear();

        early.itemCame();
        tick(3);
        early.itemCame();
        late.itemCame();
        tick(2);
        assertThat(flushed).isEmpty();
        tick(1);
        assertThat(flushed).containsExactly("early");
        tick(3);
        assertThat(flushed).containsExactly("early", "late");
        assertThat(ticks).isEmpty();
    }

    @Test
    void anEndWaitsForTheNextTickOnlyIfItsPipeIsGathering() {
        busy(1000);
        Pacer.Pace gathering = pace("gathering");
        gathering.itemCame();
        gathering.itemCame();
        flushed.clear();

        gathering.sourceEnded();
        pace("empty").sourceEnded();
        assertThat(flushed).containsExactly("empty");

        tick(1);
        assertThat(flushed).containsExactly("empty", "gathering");
    }

    @Test
    void theDelayStopsAtItsLimitAndGoesWhenTheLoadDoes() {
        busy(100_000);
        assertThat(pacer.delay()).isEqualTo(Duration.ofMillis(250));

        now += Duration.ofSeconds(2).toNanos();

        assertThat(pacer.delay()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"99, 0", "100, 10", "1000, 100", "5000, 102", "10000, 200"})
    void theDelayGrowsWithTheBusyPipes(int pipes, int millis) {
        busy(pipes);

        assertThat(pacer.delay()).isEqualTo(Duration.ofMillis(millis));
    }

    @Test
    void aPipeIsBusyOnceHoweverManyItemsItHas() {
        Pacer.Pace pace = pace("a");
        for (int i = 0; i < 200; i++) {
            pace.itemCame();
        }

        assertThat(pacer.delay()).isZero();
    }

    @Test
    void theLoadOfTheLastSecondStillCounts() {
        now = Duration.ofSeconds(5).toNanos();
        busy(100);

        now += Duration.ofSeconds(1).toNanos();

        assertThat(pacer.delay()).isEqualTo(Duration.ofMillis(10));
    }

    private void busy(int pipes) {
        for (int i = 0; i < pipes; i++) {
            pacer.new Pace(() -> {}, () -> {}).itemCame();
        }
    }

    private Pacer.Pace pace(String name) {
        return pacer.new Pace(() -> flushed.add(name), () -> flushed.add(name));
    }

    private void tick(int times) {
        for (int i = 0; i < times; i++) {
            now += Pacer.TICK.toNanos();
            ticks.remove().run();
        }
    }
}

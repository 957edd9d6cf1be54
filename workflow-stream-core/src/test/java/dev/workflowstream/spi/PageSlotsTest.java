package dev.workflowstream.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.Waiters;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PageSlotsTest {

    final MemoryBudget budget = new MemoryBudget(120);
    final PageSlots slots = new PageSlots(budget);

    @Test
    void onlyAsManyOfTheOldestPagesAreTakenBackAsANewOneNeeds() {
        var held = Stream.of("a", "b", "c").map(page -> slots.hold(page, 40)).toList();

        await().until(() -> slots.hold("d", 40).page() != null);

        assertThat(held).map(slot -> slot.page()).containsExactly(null, "b", "c");
        assertThat(budget.used()).isEqualTo(120);
    }

    @Test
    void aPageThatIsHereAlreadyIsDroppedIfNoRoomCanBeMade() throws InterruptedException {
        slots.newSlot().reserve(100, 100, () -> true);

        assertThat(slots.hold("too large", 21).page()).isNull();
        assertThat(slots.hold("fits", 20).page()).isEqualTo("fits");
        assertThat(budget.used()).isEqualTo(120);
    }

    @Test
    void aPageThatIsLargerThanTheBudgetIsHeldAlone() throws InterruptedException {
        var small = slots.hold("small", 1);
        var large = await().until(() -> slots.hold("large", 500), slot -> slot.page() != null);

        assertThat(small.page()).isNull();
        assertThat(budget.used()).isEqualTo(500);
        large.release();
        assertThat(slots.newSlot().reserve(500, 500, () -> true)).isEqualTo(500);
    }

    @Test
    void aReservationIsAnEqualShareWithinItsBounds() throws InterruptedException {
        var slot = slots.<String>newSlot();
        slots.newSlot();
        slots.newSlot().release();

        assertThat(slot.reserve(1, 100, () -> true)).isEqualTo(40);
        assertThat(slot.reserve(1, 30, () -> true)).isEqualTo(30);
        assertThat(slot.reserve(50, 100, () -> true)).isEqualTo(50);
        assertThat(budget.used()).isEqualTo(50);
        slot.fill("page", 7);
        assertThat(budget.used()).isEqualTo(7);
    }

    @Test
    void aReservationTakesBackThePageOfAReaderThatHasStopped() throws InterruptedException {
        var stopped = slots.hold("page", 100);

        slots.newSlot().reserve(60, 60, () -> true);

        assertThat(stopped.page()).isNull();
        assertThat(budget.used()).isEqualTo(60);
    }

    @Test
    void roomThatIsReservedIsWaitedFor() throws Exception {
        var first = slots.newSlot();
        first.reserve(100, 100, () -> true);
        var second = Waiters.start(() -> slots.newSlot().reserve(60, 60, () -> true));
        assertThat(budget.used()).isEqualTo(100);

        first.release();

        assertThat(second.get()).isEqualTo(60);
        assertThat(budget.used()).isEqualTo(60);
    }

    @Test
    void aSlotThatWasReleasedNeitherWaitsNorHoldsAnything() throws InterruptedException {
        slots.newSlot().reserve(100, 100, () -> true);
        var cancelled = slots.newSlot();
        cancelled.release();

        cancelled.reserve(60, 60, () -> false);
        cancelled.fill("late", 60);

        assertThat(cancelled.page()).isNull();
        assertThat(budget.used()).isEqualTo(100);
    }
}

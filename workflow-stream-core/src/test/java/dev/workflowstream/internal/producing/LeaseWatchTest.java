package dev.workflowstream.internal.producing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.internal.storage.LeaseStore;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LeaseWatchTest {

    private final LeaseWatch watch = new LeaseWatch(Duration.ofNanos(10), Duration.ofNanos(4));

    @Test
    void aLeaseIsOverdueOnceItWasSeenUnrenewedForItsWholeTerm() {
        assertThat(LongStream.rangeClosed(100, 115).filter(now -> isOverdue(1, null, now)))
                .containsExactly(110L);
    }

    @Test
    void aRenewalStartsTheTermAgain() {
        assertThat(LongStream.rangeClosed(0, 20).filter(now -> isOverdue(now < 9 ? 1 : 2, null, now)))
                .containsExactly(19L);
    }

    @Test
    void theOwnersTermCountsAndNotTheWatchers() {
        assertThat(LongStream.rangeClosed(0, 30).filter(now -> isOverdue(1, Duration.ofNanos(25), now)))
                .containsExactly(25L);
    }

    @Test
    void anOutageCountsForNoMoreThanAShortGap() {
        assertThat(LongStream.of(0, 1000, 1003, 1005, 1006).filter(now -> isOverdue(1, null, now)))
                .containsExactly(1006L);
    }

    @Test
    void timeInWhichALeaseIsOutOfReachNeitherCountsNorStartsItsTermAgain() {
        LongStream.rangeClosed(0, 6).forEach(now -> isOverdue(1, null, now));
        LongStream.rangeClosed(7, 50).forEach(now -> watch.look(new LeaseStore.Listing(List.of(), id -> true), now));

        assertThat(LongStream.rangeClosed(51, 60).filter(now -> isOverdue(1, null, now)))
                .containsExactly(54L);
    }

    private boolean isOverdue(long renewal, Duration term, long now) {
        return !watch.look(
                        new LeaseStore.Listing(List.of(new LeaseStore.Lease(7, "s", 3, renewal, term)), id -> false),
                        now)
                .isEmpty();
    }
}

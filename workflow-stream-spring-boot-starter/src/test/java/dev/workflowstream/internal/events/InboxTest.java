package dev.workflowstream.internal.events;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.EndedEvents.Report;
import dev.workflowstream.spi.EndedEvents.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class InboxTest {

    long now = SECONDS.toNanos(1);
    final Inbox inbox = new Inbox("g", () -> now);

    @Test
    void itTakesMoreWhileHandlersAreQuickAndFewOnceTheyAreSlow() {
        inbox.hint();
        List<Integer> asked = new ArrayList<>();
        for (int round = 0; round < 6; round++) {
            now += round == 5 ? SECONDS.toNanos(1) : 0;
            asked.add(inbox.ask());
            inbox.add(events(asked.get(round)));
            for (StreamEndedEvent event = inbox.start(); event != null; event = inbox.start()) {
                inbox.finish(event.streamId(), true);
            }
        }

        assertThat(asked).containsExactly(4, 16, 64, 256, 256, 4);
    }

    @Test
    void eventsThatWaitBehindAStuckHandlerGoBackAndItsOwnIsHeld() {
        inbox.add(events(2));
        inbox.start();
        assertThat(inbox.reports(true)).isEmpty();

        now += SECONDS.toNanos(1);

        assertThat(inbox.reports(true)).containsExactly(new Report("g", 1, Verdict.RETURNED));
        assertThat(inbox.held()).containsExactly(new Report("g", 0, Verdict.HELD));
    }

    @Test
    void aResultIsReportedUntilTheDatabaseHasHeardIt() {
        inbox.add(events(2));
        inbox.start();
        inbox.start();
        inbox.finish(0, true);
        int sent = inbox.reports(true).size();
        inbox.finish(1, false);
        assertThat(inbox.reports(true)).hasSize(2);

        inbox.reported(sent);

        assertThat(inbox.reports(true)).containsExactly(new Report("g", 1, Verdict.FAILED));
    }

    private static List<StreamEndedEvent> events(int count) {
        return LongStream.range(0, count)
                .mapToObj(id -> new StreamEndedEvent(id, "s" + id, StreamState.COMPLETED, null))
                .toList();
    }
}

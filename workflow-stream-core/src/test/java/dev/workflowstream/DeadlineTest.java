package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.internal.node.Node;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A busy machine may use up a deadline before the call reaches the wait under test, so such a call is tried again. */
class DeadlineTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> {
        settings.getDeadlines().setPage(Duration.ofMillis(500));
        settings.getDeadlines().setAppend(Duration.ofMillis(500));
        settings.getDeadlines().setCreation(Duration.ofMillis(100));
        settings.getDeadlines().setIdle(Duration.ofMillis(100));
    });

    final Node patient = cluster.node();

    @Test
    void aFollowerWaitsOnlySoLongForItsStreamAndForAChunk() {
        patient.writer().append("s", "a");

        await().untilAsserted(() -> assertThatThrownBy(() -> texts(node.reader().follow("unknown", 0)))
                .isInstanceOf(StreamNotFoundException.class)
                .hasMessageContaining("deadlines.creation"));
        await().untilAsserted(() -> assertThatThrownBy(
                        () -> node.reader().followFlux("s", 0).blockLast())
                .isInstanceOfSatisfying(StreamUnavailableException.class, e -> {
                    assertThat(e).hasMessageContainingAll("'s'", "index 1", "deadlines.idle");
                    assertThat(e.position().orElseThrow().index()).isOne();
                }));
    }

    @Test
    void aPageThatDoesNotComeNamesTheIndexToResumeFrom() {
        numbers(0, 2).forEach(text -> patient.writer().append("s", text));
        ChunkCursor cursor = await().ignoreException(StreamUnavailableException.class)
                .until(() -> node.reader().read("s", 0), Objects::nonNull);
        OpenTransaction lock = cluster.blockReads();

        assertThatThrownBy(() -> texts(cursor))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContainingAll("index 1", "deadlines.page");
        lock.end(true);
    }

    @Test
    void anAppendBehindATransactionStoresNothingWhenItsTimeIsUp() {
        OpenTransaction lock = cluster.openTransaction(() -> patient.writer().append("s", "a"));

        await().untilAsserted(() -> assertThatThrownBy(() -> node.writer().append("s", "b"))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContainingAll("another transaction", "deadlines.append"));

        lock.end(true);
        await().ignoreExceptions()
                .until(() -> node.writer().write("s", Batch.text("c").at(1)) != null);
        assertThat(texts(patient.reader().read("s", 0))).containsExactly("a", "c");
    }

    @Test
    void anAppendThatWasSentAndNotAnsweredHasAnUnknownOutcome() {
        patient.writer().append("s", "a");
        OpenTransaction lock = cluster.blockReads();

        await().untilAsserted(() -> assertThatThrownBy(
                        () -> node.writer().write("s", Batch.text("b").at(1)))
                .isInstanceOf(UnknownOutcomeException.class));

        lock.end(true);
        patient.writer().write("s", Batch.text("b").at(1));
        assertThat(texts(patient.reader().read("s", 0))).containsExactly("a", "b");
    }
}

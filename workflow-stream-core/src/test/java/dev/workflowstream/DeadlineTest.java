package dev.workflowstream;

import static dev.workflowstream.Cluster.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.internal.node.Node;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeadlineTest {

    @RegisterExtension
    final Cluster cluster = new Cluster();

    final Node node = cluster.node(settings -> {
        settings.getDeadlines().setPage(Duration.ofSeconds(1));
        settings.getDeadlines().setAppend(Duration.ofSeconds(1));
        settings.getDeadlines().setCreation(Duration.ofMillis(100));
        settings.getDeadlines().setIdle(Duration.ofMillis(100));
    });

    final StreamWriter patient = cluster.node().writer();

    @Test
    void aFollowerWaitsOnlySoLongForItsStreamAndForAChunk() {
        patient.append("s", "a");

        assertThatThrownBy(() -> texts(node.reader().follow("unknown", 0)))
                .isInstanceOf(StreamNotFoundException.class)
                .hasMessageContaining("deadlines.creation");
        assertThatThrownBy(() -> node.reader().followFlux("s", 0).blockLast())
                .isInstanceOfSatisfying(StreamUnavailableException.class, e -> {
                    assertThat(e).hasMessageContainingAll("'s'", "index 1", "deadlines.idle");
                    assertThat(e.position().orElseThrow().index()).isOne();
                });
    }

    @Test
    void aPageThatDoesNotComeNamesTheIndexToResumeFrom() {
        numbers(0, 2).forEach(text -> patient.append("s", text));
        ChunkCursor cursor = node.reader().read("s", 0);
        OpenTransaction lock = cluster.blockReads();

        assertThatThrownBy(() -> texts(cursor))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContainingAll("index 1", "deadlines.page");
        lock.end(true);
    }

    @Test
    void anAppendBehindATransactionStoresNothingWhenItsTimeIsUp() {
        OpenTransaction lock = cluster.openTransaction(() -> patient.append("s", "a"));

        assertThatThrownBy(() -> node.writer().append("s", "b"))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContainingAll("another transaction", "deadlines.append");

        lock.end(true);
        node.writer().append("s", "c");
        assertThat(texts(node.reader().read("s", 0))).containsExactly("a", "c");
    }

    @Test
    void anAppendThatWasSentAndNotAnsweredHasAnUnknownOutcome() {
        patient.append("s", "a");
        OpenTransaction lock = cluster.blockReads();

        assertThatThrownBy(() -> node.writer().write("s", Batch.text("b").at(1)))
                .isInstanceOf(UnknownOutcomeException.class);

        lock.end(true);
        patient.write("s", Batch.text("b").at(1));
        assertThat(texts(node.reader().read("s", 0))).containsExactly("a", "b");
    }
}

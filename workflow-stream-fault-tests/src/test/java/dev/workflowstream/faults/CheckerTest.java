package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.COMPLETED;
import static dev.workflowstream.StreamState.FAILED;
import static dev.workflowstream.faults.History.Outcome.ACKNOWLEDGED;
import static dev.workflowstream.faults.History.Outcome.REFUSED;
import static dev.workflowstream.faults.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The chaos test proves only as much as its checker can catch. */
class CheckerTest {

    private static final List<Long> STORED = List.of(10L, 11L, 20L);

    final History history = new History("s");

    @BeforeEach
    void write() {
        history.add(new History.Write(10, 2, ACKNOWLEDGED, 1));
        history.add(new History.Write(20, 1, ACKNOWLEDGED, 2));
        history.add(new History.Write(30, 1, REFUSED, 0));
        history.add(new History.Write(40, 2, UNKNOWN, 0));
    }

    @Test
    void aSoundHistoryPassesWhetherOrNotAnUnknownWriteWasStored() {
        assertThat(problems(10, 11, 20, 40, 41)).isEmpty();
        read(0, "COMPLETED", 0, 1, 2);
        read(-2, "COMPLETED", 1, 2);
        read(7, "COMPLETED");
        assertThat(problems(10, 11, 20)).isEmpty();
    }

    @Test
    void aPlantedLossIsCaught() {
        assertThat(problems(10, 11)).containsExactly("lost");
        assertThat(problems(10, 20)).containsExactly("lost", "moved");
    }

    @Test
    void aPlantedDuplicateIsCaught() {
        assertThat(problems(10, 11, 20, 20)).containsExactly("duplicate");
        assertThat(problems(10, 11, 20, 40, 41, 40, 41)).containsOnly("duplicate");
    }

    @Test
    void chunksThatShouldNotBeThereAreCaught() {
        assertThat(problems(20, 10, 11)).containsOnly("moved");
        assertThat(problems(10, 11, 20, 30)).containsExactly("refused but stored");
        assertThat(problems(10, 11, 20, 40)).containsExactly("torn");
        assertThat(problems(10, 11, 20, 41)).containsExactly("torn");
        assertThat(problems(10, 11, 20, Chunks.number(Chunks.text(40) + "x"))).containsExactly("unexpected");
    }

    @Test
    void aReaderThatSkipsRepeatsOrStopsEarlyIsCaught() {
        for (int[] indexes : new int[][] {{0, 2}, {0, 1, 1, 2}, {0, 1}, {1, 2}, {1, 0, 2}, {}}) {
            history.reads.clear();
            read(0, "COMPLETED", indexes);
            assertThat(problems(10, 11, 20)).as(Arrays.toString(indexes)).containsOnly("misread");
        }
    }

    @Test
    void aReaderThatCountsWronglyFromTheEndIsCaught() {
        for (int[] indexes : new int[][] {{0, 1, 2}, {2}, {}}) {
            history.reads.clear();
            read(-2, "COMPLETED", indexes);
            assertThat(problems(10, 11, 20)).as(Arrays.toString(indexes)).containsOnly("misread");
        }
    }

    @Test
    void aStallAndAWrongEndAreCaught() {
        read(0, "a stall", 0, 1, 2);
        history.acknowledgedEnd = "CANCELLED";
        assertThat(problems(10, 11, 20)).containsExactly("wrong end", "wrong end");
    }

    @Test
    void aProducersStreamMustBeAPrefixOfItsSourceAndWholeIfItCompleted() {
        History produced = new History("p");
        produced.source = new History.Source(10, 3);

        assertThat(Checker.violations(produced, List.of(10L, 11L), FAILED)).isEmpty();
        assertThat(Checker.violations(produced, List.of(10L, 11L), COMPLETED))
                .singleElement()
                .asString()
                .startsWith("truncated");
        assertThat(Checker.violations(produced, List.of(10L, 12L), FAILED))
                .singleElement()
                .asString()
                .startsWith("unexpected");
    }

    private void read(long startIndex, String end, int... indexes) {
        List<History.Delivery> deliveries = Arrays.stream(indexes)
                .mapToObj(index -> new History.Delivery(index, STORED.get(index)))
                .toList();
        history.reads.add(new History.Read("sse", startIndex, STORED.size(), deliveries, end));
    }

    private List<String> problems(long... stored) {
        return Checker.violations(history, Arrays.stream(stored).boxed().toList(), COMPLETED).stream()
                .map(violation -> violation.substring(0, violation.indexOf(':')))
                .toList();
    }
}

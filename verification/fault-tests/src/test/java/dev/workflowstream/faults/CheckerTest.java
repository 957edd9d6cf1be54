package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.COMPLETED;
import static dev.workflowstream.StreamState.FAILED;
import static dev.workflowstream.faults.History.Outcome.ACKNOWLEDGED;
import static dev.workflowstream.faults.History.Outcome.REFUSED;
import static dev.workflowstream.faults.History.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.AnswerRoutes.Kind;
import dev.workflowstream.faults.History.Failover;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The chaos test proves only as much as its checker can catch. */
class CheckerTest {

    private static final List<Long> STORED = List.of(10L, 11L, 20L);

    private static final Instant BEFORE = Instant.ofEpochSecond(1);
    private static final Instant FAILOVER = Instant.ofEpochSecond(2);
    private static final Instant AFTER = Instant.ofEpochSecond(3);

    final History history = new History("s");

    @BeforeEach
    void write() {
        history.add(new History.Write(BEFORE, 10, 2, ACKNOWLEDGED, 1));
        history.add(new History.Write(BEFORE, 20, 1, ACKNOWLEDGED, 2));
        history.add(new History.Write(BEFORE, 30, 1, REFUSED, 0));
        history.add(new History.Write(BEFORE, 40, 2, UNKNOWN, 0));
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
    void aCompletedAnswerMustEqualItsSourceWhateverHappenedToIt() {
        History answer = answer(Kind.PIPE);
        answer.orphaned = true;
        answer.add(new Failover(FAILOVER, 0, true, true));

        assertThat(problems(answer, COMPLETED, 10, 11, 12)).isEmpty();
        assertThat(problems(answer, COMPLETED, 10, 11)).containsExactly("not its source");
        assertThat(problems(answer, COMPLETED, 10, 12)).contains("not its source");
        assertThat(problems(answer, COMPLETED, 10, 11, 12, 13)).containsExactly("not its source");
        assertThat(problems(answer, FAILED, 10, 11)).isEmpty();
        assertThat(problems(answer, FAILED, 10, 12)).containsExactly("unexpected");
    }

    @Test
    void anAnswerMustCompleteIfItsNodeLivesOrItCanBeHandedOver() {
        assertThat(problems(answer(Kind.PIPE), FAILED, 10, 11)).containsExactly("unfinished");
        assertThat(problems(answer(Kind.PIPE), null)).containsExactly("lost");
        History relay = answer(Kind.RELAY);
        relay.orphaned = true;
        assertThat(problems(relay, FAILED, 10, 11)).containsExactly("unfinished");
    }

    @Test
    void aFailoverExcusesOnlyWholeEarlierWritesThatItsReplicaLacked() {
        history.add(new Failover(FAILOVER, 2, false, false));
        assertThat(problems(10, 11)).isEmpty();
        assertThat(problems()).containsOnly("lost");
        assertThat(problems(10, 11, 40, 41, 20)).containsExactly("moved");

        history.add(new History.Write(AFTER, 50, 1, ACKNOWLEDGED, 2));
        assertThat(problems(10, 11, 50)).isEmpty();
        assertThat(problems(10, 11)).containsExactly("lost");
    }

    @Test
    void aReaderOfLostChunksMustBeToldSoAndGetNoOthers() {
        history.add(new Failover(FAILOVER, 2, false, false));
        history.add(new History.Write(AFTER, 50, 2, ACKNOWLEDGED, 3));

        assertThat(afterRefill("gone", 10, 11, 20)).isEmpty();
        assertThat(afterRefill("COMPLETED", 10, 11, 50, 51)).isEmpty();
        assertThat(afterRefill("COMPLETED", 10, 11, 20, 51)).containsExactly("misread");
        assertThat(afterRefill("gone", 10, 11, 20, 51)).containsExactly("misread");
        assertThat(afterRefill("COMPLETED", 10, 11, 20)).containsExactly("misread");
        assertThat(afterRefill("gone", 10, 11, 30)).containsExactly("misread");
        assertThat(afterRefill("gone", 10, 11)).containsExactly("misread", "wrong end");
    }

    @Test
    void aReaderMayHaveSeenARefusedWriteOnlyIfAnEarlierAttemptGotNoAnswer() {
        history.add(new Failover(FAILOVER, 2, false, false));
        history.add(new History.Write(AFTER, 50, 2, ACKNOWLEDGED, 3));
        history.add(new History.Write(BEFORE, 60, 1, History.Outcome.REFUSED, 0));
        assertThat(afterRefill("gone", 10, 11, 60)).containsExactly("misread");

        history.repeated.add(60L);

        assertThat(afterRefill("gone", 10, 11, 60)).isEmpty();
    }

    private List<String> afterRefill(String end, long... chunks) {
        List<History.Delivery> deliveries = IntStream.range(0, chunks.length)
                .mapToObj(index -> new History.Delivery(index, chunks[index]))
                .toList();
        history.reads.clear();
        history.reads.add(new History.Read(BEFORE, "sse", 0, 0, deliveries, end));
        return problems(10, 11, 50, 51);
    }

    private static History answer(Kind kind) {
        History answer = new History(new History.Source(kind, 10, 3));
        answer.claimed = true;
        return answer;
    }

    private void read(long startIndex, String end, int... indexes) {
        List<History.Delivery> deliveries = Arrays.stream(indexes)
                .mapToObj(index -> new History.Delivery(index, STORED.get(index)))
                .toList();
        history.reads.add(new History.Read(BEFORE, "sse", startIndex, STORED.size(), deliveries, end));
    }

    private List<String> problems(long... stored) {
        return problems(history, COMPLETED, stored);
    }

    private static List<String> problems(History history, StreamState state, long... stored) {
        return Checker.violations(history, Arrays.stream(stored).boxed().toList(), state).stream()
                .map(violation -> violation.substring(0, violation.indexOf(':')))
                .toList();
    }
}

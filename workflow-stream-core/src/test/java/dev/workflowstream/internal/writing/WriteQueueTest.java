package dev.workflowstream.internal.writing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.writing.WriteQueue.Turn;
import dev.workflowstream.spi.Deadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WriteQueueTest {

    private static final long SECOND = 1_000_000_000;
    private final StreamException refused = new StreamException("a", "refused", null);

    long now;
    final WriteQueue queue = new WriteQueue(
            4 << 20, () -> now, (stream, sent, waitedFor) -> Refusals.cutShort(stream, sent, waitedFor, null));

    @Test
    void plainAppendsOfAStreamShareATurnAndAnythingElseKeepsItsPlace() {
        Write first = append("a");
        Write other = append("b");
        Write second = append("a");
        Write conditional = append("a", Batch.text("x").at(2), Write.Mode.ASYNC);
        Write last = append("a");

        assertThat(commit()).containsExactly(List.of(first, second), List.of(other));
        assertThat(commit()).containsExactly(List.of(conditional));
        assertThat(commit()).containsExactly(List.of(last));
        assertThat(queue.hasReady()).isFalse();
        assertThat(queue.bytes()).isZero();
    }

    @Test
    void aLaneHasOneTurnOutAtATime() {
        append("a");
        List<Turn> out = queue.take(9);
        Write behind = append("a");

        assertThat(queue.take(9)).isEmpty();
        queue.finish(out);
        assertThat(commit()).containsExactly(List.of(behind));
    }

    @Test
    void otherWritesGoAheadOfPacedOnesWithoutStarvingThem() {
        for (String stream : List.of("paced 1", "paced 2", "paced 3")) {
            queue.add(new Write(Commands.append(stream, Batch.text()), List.of(), true, new Deadline(SECOND)));
        }
        append("a");
        append("b");

        assertThat(queue.take(9))
                .map(turn -> turn.lane().stream)
                .containsExactly("a", "paced 1", "b", "paced 2", "paced 3");
    }

    @Test
    void turnsAndGroupsAreBounded() {
        Batch large = Batch.text("x".repeat(600_000));
        for (int i = 0; i < 9; i++) {
            append("s" + i, large, Write.Mode.ASYNC);
            append("s" + i, large, Write.Mode.ASYNC);
        }

        assertThat(queue.take(1))
                .singleElement()
                .satisfies(turn -> assertThat(turn.writes()).hasSize(1));
        assertThat(queue.take(99)).hasSize(7);
    }

    @Test
    void oneStreamGetsHalfOfTheRoom() {
        Batch half = Batch.text("x".repeat(2 << 20));
        append("a", half, Write.Mode.ASYNC);
        assertThat(List.of(queue.hasRoom("a"), queue.hasRoom("b"))).containsExactly(false, true);

        append("b", half, Write.Mode.ASYNC);
        assertThat(queue.hasRoom("c")).isFalse();
    }

    @Test
    void aLockedLaneRestsWithoutHoldingUpOthersAndKeepsItsOrder() {
        Write first = append("a");
        Turn locked = queue.take(9).get(0);
        queue.rest(locked);
        Write second = append("a");
        Write other = append("b");

        assertThat(commit()).containsExactly(List.of(other));
        queue.resume(locked.lane());
        assertThat(queue.take(9))
                .singleElement()
                .returns(1, Turn::misses)
                .returns(List.of(first, second), Turn::writes);
    }

    @Test
    void aWriteThatTimesOutIsKnownNotStoredOnlyIfItWasNotSent() {
        Write sent = append("a", Batch.text("x"), Write.Mode.BLOCKING);
        Turn turn = queue.take(9).get(0);
        Write waiting = append("b", Batch.text("x"), Write.Mode.BLOCKING);

        now = SECOND - 1;
        queue.expire();
        assertThat(waiting.outcome).isNotDone();
        now = SECOND;
        queue.expire();
        assertThat(error(waiting)).isInstanceOf(StreamUnavailableException.class);
        assertThat(sent.outcome).isNotDone();
        now += WriteQueue.GRACE.toNanos();
        queue.expire();
        assertThat(error(sent)).isInstanceOf(UnknownOutcomeException.class);

        queue.giveBack(turn, write -> null);
        assertThat(queue.take(9)).as("it is not sent again").isEmpty();
        assertThat(queue.bytes()).isZero();
    }

    @Test
    void onlyAWriteThatIsNotOutCanBeWithdrawn() {
        Write sent = append("a");
        queue.take(9);
        Write waiting = append("a");

        assertThat(List.of(queue.withdraw(sent, refused), queue.withdraw(waiting, refused)))
                .containsExactly(false, true);
        assertThat(sent.outcome).isNotDone();
    }

    @Test
    void aFailedAsyncAppendStopsWhatIsBehindItUntilABlockingWriteHasThrown() {
        Write before = append("a");
        Write bad = append("a");
        Write behind = append("a");
        queue.giveBack(queue.take(9).get(0), write -> write.equals(bad) ? refused : null);

        assertThat(error(behind)).hasCause(refused);
        assertThat(error(append("a"))).hasCause(refused);
        assertThat(error(append("a", Batch.text("x"), Write.Mode.BLOCKING))).hasCause(refused);
        Write afterwards = append("a");
        assertThat(commit()).containsExactly(List.of(before, afterwards));
        assertThat(queue.bytes()).isZero();
    }

    @Test
    void aWriteAtAnIndexGoesPastAHoleAndClosesIt() {
        append("a");
        queue.giveBack(queue.take(9).get(0), write -> refused);

        Write exact = append("a", Batch.text("x").at(0), Write.Mode.ASYNC);
        Write plain = append("a");

        assertThat(List.of(exact.outcome, plain.outcome)).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aClosedQueueRefusesWrites() throws InterruptedException {
        queue.close();

        assertThat(error(append("a"))).hasMessageContaining("shutting down");
    }

    private Write append(String stream) {
        return append(stream, Batch.text("x"), Write.Mode.ASYNC);
    }

    private Write append(String stream, Batch batch, Write.Mode mode) {
        List<byte[]> chunks = List.of(((String) batch.values().get(0)).getBytes(UTF_8));
        Write write = new Write(Commands.append(stream, batch), chunks, batch.kind(), mode, new Deadline(now + SECOND));
        queue.add(write);
        return write;
    }

    private List<List<Write>> commit() {
        List<Turn> group = queue.take(9);
        queue.finish(group);
        return group.stream().map(Turn::writes).toList();
    }

    private static Throwable error(Write write) {
        return write.outcome.handle((outcome, error) -> error).getNow(null);
    }
}

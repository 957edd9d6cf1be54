package dev.workflowstream.internal.writing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.writing.WriteQueue.Turn;
import dev.workflowstream.spi.Deadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WriteQueueTest {

    private static final long SECOND = 1_000_000_000;
    private final StreamException refused = new StreamException("a", "refused", null);

    long now;
    final CountDownLatch clockRead = new CountDownLatch(1);
    final WriteQueue queue = new WriteQueue(
            4 << 20, this::readClock, (stream, sent, waitedFor) -> Refusals.cutShort(stream, sent, waitedFor, null));

    /** Some tests interrupt themselves, so that a call that would wait throws instead. */
    @AfterEach
    void clearInterrupt() {
        Thread.interrupted();
    }

    @Test
    void onlyTheSoleWriteOfANodeIsToldThatItIsAlone() {
        Write first = write("a", Batch.text("x"), Write.Mode.BLOCKING);
        Write second = write("b", Batch.text("x"), Write.Mode.BLOCKING);

        assertThat(List.of(queue.add(first), queue.add(second))).containsExactly(true, false);
        assertThat(queue.bytes()).isEqualTo(first.weight + second.weight);
    }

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
    void aWriteWaitsForRoomAndThenGoesBehindWhatTookIt() throws InterruptedException {
        fill("a");
        List<Turn> out = queue.take(9);
        Write late = write("a", Batch.text("x"), Write.Mode.ASYNC);
        var added = CompletableFuture.runAsync(() -> queue.addWhenRoom(late));
        clockRead.await();
        assertThat(queue.asyncWrites("a")).doesNotContain(late);

        queue.finish(out);
        added.join();

        assertThat(commit()).containsExactly(List.of(late));
    }

    @Test
    void aWriteThatGetsNoRoomInTimeNamesTheSetting() {
        fill("a");
        Write late = write("a", Batch.text("x"), Write.Mode.BLOCKING);
        now = SECOND;

        queue.addWhenRoom(late);

        assertThat(error(late)).isInstanceOf(StreamUnavailableException.class).hasMessageContaining("memory.appends");
    }

    @Test
    void anInterruptEndsTheWaitForRoomAndIsKept() {
        fill("a");
        Write late = write("a", Batch.text("x"), Write.Mode.BLOCKING);
        Thread.currentThread().interrupt();

        queue.addWhenRoom(late);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(error(late)).hasMessageContaining("interrupted");
    }

    @Test
    void aWriteThatTimesOutBehindALockSaysSo() {
        Write locked = append("a");
        queue.rest(queue.take(9).get(0));
        Write other = append("b");

        now = SECOND;
        queue.expire();

        assertThat(error(locked)).hasMessageContaining("another transaction");
        assertThat(error(other)).hasMessageNotContaining("another transaction");
    }

    @Test
    void expiringForgetsTheLanesThatItEmptiesAndNoOthers() {
        append("old");
        now = SECOND;
        Write young = append("young");

        queue.expire();

        assertThat(queue.readyLanes()).isOne();
        assertThat(commit()).containsExactly(List.of(young));
    }

    @Test
    void aTurnThatIsGivenBackIsTakenAgain() {
        Write write = append("a");

        queue.giveBack(queue.take(9).get(0), failed -> null);

        assertThat(commit()).containsExactly(List.of(write));
    }

    @Test
    void theAsyncWritesOfAStreamAreListedWhetherSentOrNot() {
        Write sent = append("a");
        queue.take(9);
        append("a", Batch.text("x"), Write.Mode.BLOCKING);
        Write waiting = append("a");

        assertThat(queue.asyncWrites("a")).containsExactly(sent, waiting);
        assertThat(queue.asyncWrites("b")).isEmpty();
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
        assertThat(error(waiting)).isSameAs(refused);
    }

    @Test
    void aWriteThatIsOutIsWithdrawnOnceItIsBack() throws InterruptedException {
        Write write = append("a");
        Turn turn = queue.take(9).get(0);

        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> queue.withdrawSoon(write, refused)).isInstanceOf(InterruptedException.class);
        queue.rest(turn);
        queue.withdrawSoon(write, refused);

        assertThat(error(write)).isSameAs(refused);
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
    void aHoleStopsOnlyTheLaterWritesOfItsOwnThread() {
        Write before = append("a");
        Write bad = append("a");
        Write others = onAnotherThread("a");
        Write behind = append("a");

        queue.withdraw(bad, refused);

        assertThat(error(behind)).hasCause(refused);
        assertThat(commit()).containsExactly(List.of(before, others));
    }

    @Test
    void aHoleStopsWritesThatAreOutWithIt() {
        Write bad = append("a");
        now = SECOND;
        Write others = onAnotherThread("a");
        Write behind = append("a");
        queue.take(9);

        now += WriteQueue.GRACE.toNanos();
        queue.expire();

        assertThat(error(behind)).isNotNull().isSameAs(error(bad));
        assertThat(others.outcome).isNotDone();
    }

    @Test
    void aFailedBlockingWriteLeavesNoHole() {
        Write bad = append("a", Batch.text("x"), Write.Mode.BLOCKING);
        Write behind = append("a");

        queue.giveBack(queue.take(9).get(0), write -> write.equals(bad) ? refused : null);

        assertThat(commit()).containsExactly(List.of(behind));
    }

    @Test
    void forgettingOneThreadsFailureKeepsAnothers() {
        Write others = onAnotherThread("a");
        append("a");
        queue.giveBack(queue.take(9).get(0), write -> refused);

        queue.forgetFailure("a", others.caller);
        queue.forgetFailure("a", others.caller);
        assertThat(error(append("a"))).hasCause(refused);

        queue.forgetFailure("a", Thread.currentThread().getId());
        assertThat(append("a").outcome).isNotDone();
    }

    @Test
    void aStreamWithAHoleCannotCompleteButCanStillBeCreatedAndTrimmed() {
        queue.withdraw(append("a"), refused);

        assertThat(admit(Commands.append("a", Batch.text()))).isNull();
        assertThat(admit(Commands.trim("a", 0))).isNull();
        assertThat(admit(Commands.append("a", Batch.text().thenComplete()))).hasCause(refused);
        assertThat(admit(Commands.end("a", StreamState.COMPLETED, null))).hasCause(refused);
    }

    @Test
    void failingOrDeletingAStreamClosesItsHoles() {
        for (Command command : List.of(Commands.end("a", StreamState.FAILED, null), new Command.Delete("a"))) {
            queue.withdraw(append("a"), refused);

            assertThat(admit(command)).isNull();
            assertThat(admit(Commands.end("a", StreamState.COMPLETED, null))).isNull();
        }
    }

    @Test
    void closingWaitsForTheWritesOfCallersButNotOfProducersAndRefusesMore() throws InterruptedException {
        append("a");
        List<Turn> out = queue.take(9);
        queue.add(new Write(Commands.append("pipe", Batch.text()), List.of(), false, new Deadline(SECOND)));

        Thread.currentThread().interrupt();
        assertThatThrownBy(queue::close).isInstanceOf(InterruptedException.class);
        queue.finish(out);
        queue.close();

        Write late = write("a", Batch.text("x"), Write.Mode.ASYNC);
        assertThat(queue.add(late)).isFalse();
        assertThat(error(late)).hasMessageContaining("shutting down");
    }

    private long readClock() {
        clockRead.countDown();
        return now;
    }

    /** Takes all the room that one stream gets. */
    private void fill(String stream) {
        append(stream, Batch.text("x".repeat(2 << 20)), Write.Mode.ASYNC);
    }

    private Write onAnotherThread(String stream) {
        return CompletableFuture.supplyAsync(() -> append(stream), task -> new Thread(task).start())
                .join();
    }

    private StreamException admit(Command command) {
        return queue.admit(new Write(command, List.of(), ContentKind.TEXT, Write.Mode.ASYNC, new Deadline(SECOND)));
    }

    private Write append(String stream) {
        return append(stream, Batch.text("x"), Write.Mode.ASYNC);
    }

    private Write append(String stream, Batch batch, Write.Mode mode) {
        Write write = write(stream, batch, mode);
        queue.add(write);
        return write;
    }

    private Write write(String stream, Batch batch, Write.Mode mode) {
        List<byte[]> chunks = List.of(((String) batch.values().get(0)).getBytes(UTF_8));
        return new Write(Commands.append(stream, batch), chunks, batch.kind(), mode, new Deadline(now + SECOND));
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

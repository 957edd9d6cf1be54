package dev.workflowstream.internal.writing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Plain writes. */
class LaneTest extends LaneBench {
    private static final String BEHIND_A_HOLE = "earlier async append failed";

    @Test
    void plainAppendsOfAStreamShareATurnWhileAnythingElseKeepsItsPlace() {
        Write first = async("a");
        now++;
        Write other = async("b");
        Write second = async("a");
        Write conditional = plain("a", Batch.text("x").at(2), true);
        Write last = async("a");

        assertThat(commit()).containsExactly(List.of(first, second), List.of(other));
        assertThat(commit()).containsExactly(List.of(conditional));
        assertThat(commit()).containsExactly(List.of(last));
        assertThat(commit()).isEmpty();
        assertThat(lanes.budget.used()).isZero();
    }

    @Test
    void writesThatShareATurnLearnTheirOwnIndexes() {
        List<Write> writes = List.of(plain("a", Batch.text("x", "y"), true), async("a"));

        commit();

        assertThat(writes).map(write -> write.outcome.join().nextIndex()).containsExactly(99L, 100L);
    }

    @Test
    void aLaneHasOneTurnOutAtATime() {
        async("a");
        Shipment out = take().get(0);
        Write behind = async("a");
        assertThat(take()).isEmpty();

        out.lane.stored(out, Outcome.appended(ID, 1, 1));

        assertThat(commit()).containsExactly(List.of(behind));
    }

    @Test
    void aTurnIsAnsweredOnlyOnce() {
        Write write = async("a");
        Shipment first = take().get(0);
        first.lane.putBack(first, each -> null);
        take();

        first.lane.failed(first, refused);

        assertThat(write.outcome).isNotDone();
        assertThat(take()).isEmpty();
    }

    @Test
    void theCommitterIsWokenForTheEarliestLaneOnly() {
        now = 5;
        async("a");
        now = 6;
        async("b");
        lanes.wakeForNext();

        assertThat(wakeUps).containsExactly(5L, 5L);
    }

    @Test
    void aTurnIsBounded() {
        Batch large = Batch.text("x".repeat(600_000));
        Write first = plain("a", large, true);
        plain("a", large, true);

        assertThat(commit()).containsExactly(List.of(first));
    }

    @Test
    void aGroupIsBounded() {
        IntStream.range(0, 300).forEach(i -> async("s" + i));

        assertThat(List.of(commit().size(), commit().size())).containsExactly(256, 44);
    }

    @Test
    void oneStreamGetsHalfOfTheRoom() {
        Batch half = Batch.text("x".repeat(4 << 20));
        plain("a", half, true);
        assertThat(List.of(lanes.hasRoom("a"), lanes.hasRoom("b"))).containsExactly(false, true);

        plain("b", half, true);
        assertThat(lanes.hasRoom("c")).isFalse();
    }

    @Test
    void aLockedLaneRestsWithoutHoldingUpOthers() {
        Write first = async("a");
        Shipment locked = take().get(0);
        locked.lane.busy(locked);
        Write second = async("a");
        Write other = async("b");
        assertThat(commit()).containsExactly(List.of(other));

        now += MILLI;

        assertThat(commit()).containsExactly(List.of(first, second));
    }

    @Test
    void aWriteThatTimesOutBehindALockSaysSo() {
        Write locked = async("a");
        Shipment turn = take().get(0);
        turn.lane.busy(turn);
        Write other = async("b");

        now = SECOND;
        lanes.expire();

        assertThat(error(locked)).hasMessageContaining("another transaction");
        assertThat(error(other)).hasMessageNotContaining("another transaction");
    }

    @Test
    void aWriteThatGotNoConnectionIsKnownNotStored() {
        Write write = blocking("a");
        Lane taken = lanes.takeDue().get(0);

        now = SECOND;
        lanes.expire();

        assertThat(error(write)).isInstanceOf(StreamUnavailableException.class);
        assertThat(taken.next()).isNull();
    }

    @Test
    void aLaneThatGotNoConnectionTriesAgainAfterAPause() {
        Write write = blocking("a");
        lanes.takeDue().forEach(Lane::postpone);
        assertThat(commit()).isEmpty();

        now += 20 * MILLI;

        assertThat(commit()).containsExactly(List.of(write));
    }

    @Test
    void aLaneThatASlowDatabaseHasPutOffTriesAgainSoon() {
        Write write = blocking("a");
        lanes.takeDue().forEach(Lane::postponeBriefly);
        assertThat(commit()).isEmpty();

        now += 10 * MILLI;

        assertThat(commit()).containsExactly(List.of(write));
    }

    @Test
    void aLaneCountsOnlyTheLocksThatItHasMetInARow() {
        blocking("a");
        Lane lane = findLocked();
        findLocked();
        assertThat(lane.misses()).isEqualTo(2);
        now += 50 * MILLI;
        commit();
        assertThat(lane.misses()).isZero();

        blocking("a");
        lane = findLocked();
        now += 50 * MILLI;
        lane.failed(take().get(0), refused);

        assertThat(lane.misses()).isZero();
    }

    @Test
    void aWriteTimesOutEvenBehindOneThatHasMoreTime() {
        now = 5 * SECOND;
        Write patient = blocking("a");
        Write hurried = new Write(patient.command, chunks(Batch.text("x")), patient.given, now, now + MILLI);
        lanes.add(hurried, null);

        now += MILLI;
        lanes.expire();

        assertThat(error(hurried)).isInstanceOf(StreamUnavailableException.class);
        assertThat(patient.outcome).isNotDone();
    }

    /** The clock's origin is arbitrary. */
    @Test
    void aWriteTimesOutWhileTheClockIsNegative() {
        now = -5 * SECOND;
        Write write = blocking("a");

        now += SECOND;
        lanes.expire();

        assertThat(error(write)).isInstanceOf(StreamUnavailableException.class);
    }

    @Test
    void aWriteThatTimesOutIsKnownNotStoredOnlyIfItWasNotSent() {
        Write sent = blocking("a");
        Shipment turn = take().get(0);
        Write waiting = blocking("b");

        now = SECOND - 1;
        lanes.expire();
        assertThat(waiting.outcome).isNotDone();
        now = SECOND;
        lanes.expire();
        assertThat(error(waiting)).isInstanceOf(StreamUnavailableException.class);
        assertThat(sent.outcome).isNotDone();
        now += Lane.GRACE;
        lanes.expire();
        assertThat(error(sent)).isInstanceOf(UnknownOutcomeException.class);

        turn.lane.putBack(turn, write -> null);
        assertThat(take()).as("it is not sent again").isEmpty();
        assertThat(lanes.budget.used()).isZero();
    }

    @Test
    void noErrorCallsAWriteThatIsOutNotStored() {
        Write sent = blocking("a");
        take();
        Write waiting = blocking("a");

        List.of(sent, waiting).forEach(write -> lanes.withdraw(write, same -> refused));

        assertThat(error(sent)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(error(waiting)).isSameAs(refused);
    }

    @Test
    void aPlainWriteThatGotNoAnswerIsNotRepeated() {
        Write write = blocking("a");
        Shipment turn = take().get(0);

        turn.lane.failed(turn, new UnknownOutcomeException("a", "cut", null));

        now += SECOND;
        assertThat(error(write)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(take()).isEmpty();
    }

    @Test
    void theAsyncWritesOfAStreamAreListedWhetherSentOrNot() {
        Write sent = async("a");
        take();
        blocking("a");
        Write waiting = async("a");

        assertThat(lanes.asyncWrites("a")).containsExactly(sent, waiting);
        assertThat(lanes.asyncWrites("b")).isEmpty();
    }

    @Test
    void aFailedAsyncAppendStopsWhatIsBehindItUntilItHasBeenSeen() {
        Write before = async("a");
        Write bad = async("a");
        Write behind = blocking("a");
        Shipment turn = take().get(0);

        turn.lane.putBack(turn, write -> write.equals(bad) ? refused : null);

        assertThat(error(behind)).hasMessageContainingAll(BEHIND_A_HOLE, "refused");
        assertThat(error(async("a"))).hasMessageContaining(BEHIND_A_HOLE);
        behind.hole.seen();
        Write afterwards = async("a");
        assertThat(commit()).containsExactly(List.of(before, afterwards));
    }

    @Test
    void aHoleStopsTheWritesThatAreOutWithIt() {
        Write bad = async("a");
        now = SECOND;
        Write behind = async("a");
        take();

        now += Lane.GRACE;
        lanes.expire();

        assertThat(List.of(error(bad), error(behind))).hasOnlyElementsOfType(UnknownOutcomeException.class);
    }

    @Test
    void aWriteAtAnIndexClosesAHole() {
        failAsync("a");

        Write exact = plain("a", Batch.text("x").at(0), true);
        Write plain = async("a");

        assertThat(List.of(exact.outcome, plain.outcome)).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aFailedBlockingWriteLeavesNoHole() {
        Write bad = blocking("a");
        Write behind = async("a");

        lanes.withdraw(bad, same -> refused);

        assertThat(commit()).containsExactly(List.of(behind));
    }

    @Test
    void noHoleIsForgottenHoweverManyThereAre() {
        IntStream.range(0, 20_000).forEach(i -> failAsync("s" + i));

        assertThat(refusal(Commands.end("s0", StreamState.COMPLETED, null))).hasMessageContaining(BEHIND_A_HOLE);
    }

    @Test
    void aStreamWithAHoleCannotCompleteButCanStillBeCreatedOrTrimmed() {
        failAsync("a");

        assertThat(refusal(Commands.append("a", Batch.text()))).isNull();
        assertThat(refusal(Commands.trim("a", 0))).isNull();
        assertThat(refusal(Commands.append("a", Batch.text().thenComplete()))).hasMessageContaining(BEHIND_A_HOLE);
        assertThat(refusal(Commands.end("a", StreamState.COMPLETED, null))).hasMessageContaining(BEHIND_A_HOLE);
    }

    @Test
    void failingOrDeletingAStreamClosesItsHole() {
        for (Command command : List.of(Commands.end("a", StreamState.FAILED, null), new Command.Delete("a"))) {
            failAsync("a");

            assertThat(refusal(command)).isNull();
            assertThat(refusal(Commands.end("a", StreamState.COMPLETED, null))).isNull();
        }
    }

    @Test
    void aCancelThatFailsLeavesTheHoleOpen() {
        failAsync("a");
        Write cancel = plain(Commands.end("a", StreamState.CANCELLED, null), List.of(), false);

        lanes.withdraw(cancel, same -> refused);

        assertThat(refusal(Commands.end("a", StreamState.COMPLETED, null))).hasMessageContaining(BEHIND_A_HOLE);
    }

    @Test
    void closingRefusesNewWritesButKeepsTheAcceptedOnes() {
        Write accepted = async("a");

        lanes.close();

        assertThat(error(async("b"))).hasMessageContaining("shutting down");
        assertThat(commit()).containsExactly(List.of(accepted));
    }

    private Lane findLocked() {
        now += 50 * MILLI;
        Shipment shipment = take().get(0);
        shipment.lane.busy(shipment);
        return shipment.lane;
    }

    private void failAsync(String stream) {
        lanes.withdraw(async(stream), same -> refused);
    }

    private Throwable refusal(Command command) {
        return error(plain(command, List.of(), false));
    }
}

package dev.workflowstream.internal.writing;

import static dev.workflowstream.StreamState.CANCELLED;
import static dev.workflowstream.StreamState.COMPLETED;
import static dev.workflowstream.StreamState.OPEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Answers;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A producer's writes. Each answer returns the command that it answered, in words. */
@SuppressWarnings("FutureReturnValueIgnored") // Most tests have room for what they gather.
class OwnershipTest extends LaneBench {
    private final StreamException cut = new UnknownOutcomeException("s", "cut", null);
    private final StreamException down = new StreamUnavailableException("s", "down", null);

    final Ownership producer = producer("s");

    @Test
    void theEndGoesBehindTheChunks() {
        claim();
        gather("a");
        Shipment out = next();
        gather("b");
        gather("c");
        producer.end(COMPLETED, null);
        out.lane.stored(out, Outcome.appended(ID, 1, 1));

        assertThat(List.of(store(3), answer(COMPLETED, 3))).containsExactly("bc at 1", "COMPLETED at 3");
        assertThat(producer.ended).isCompleted();
    }

    @Test
    void aWriteWithoutAnAnswerIsRepeatedAsItWas() {
        claim();
        add("a");
        add("b");
        assertThat(refuse(cut)).isEqualTo("ab at 0");
        add("c");
        gather("d");

        assertThat(refuse(down)).isEqualTo("ab at 0");
        assertThat(List.of(store(2), store(3), store(4))).containsExactly("ab at 0", "c at 2", "d at 3");
    }

    @Test
    void itsOwnRepeatIsNoRepeatToTheCaller() {
        claim();
        Write write = add("a");
        Shipment turn = next();

        turn.lane.stored(turn, Outcome.appended(ID, 1, 1).endingAt(1, Outcome.Verdict.REPEATED));

        assertThat(write.outcome.join().result().repeated()).isFalse();
    }

    @Test
    void whatTheDatabaseLostGoesAgainInOrderBeforeWhatIsNew() {
        write("a", "b", "c");
        gather("d");
        producer.end(COMPLETED, null);

        refuse(tailAt(1));

        assertThat(List.of(store(3), store(4), answer(COMPLETED, 4)))
                .containsExactly("bc at 1", "d at 3", "COMPLETED at 4");
    }

    @Test
    void aLongRepairGoesInFewTurnsInOrder() {
        write(("a".repeat(44) + "b".repeat(256)).split("", 300));
        gather("c");

        refuse(tailAt(0));

        assertThat(List.of(store(44), store(300), store(301)))
                .containsExactly("a".repeat(44) + " at 0", "b".repeat(256) + " at 44", "c at 300");
    }

    @Test
    void anOutageIsOverOnceTheDatabaseTakesAWrite() {
        claim();
        gather("a");
        producer.end(COMPLETED, null);
        now += 290 * SECOND;
        store(1);

        now += 290 * SECOND;
        lanes.expire();

        assertThat(producer.ended).isNotDone();
    }

    @Test
    void aProducerThatIsRepeatingTakesTurnsWithOthers() {
        claim();
        gather("a");
        refuse(down);
        blocking("s");
        refuse(refused);
        blocking("s");

        assertThat(store(1)).isEqualTo("a at 0");
    }

    @Test
    void aClaimThatIsRefusedAfterALostReplyGetsTheRealError() {
        producer.start();
        refuse(cut);
        StreamException taken = new StreamConflictException("s", Conflict.PRODUCER, 0, "taken");

        refuse(taken);

        assertThat(error(producer.claimed)).isSameAs(taken);
    }

    @Test
    void anAnswerThatWasRepackedAtItsEndIsRepairedFromAnyIndex() {
        write("abcdefghij".split("", 10));
        producer.end(COMPLETED, null);
        answer(COMPLETED, 10);

        producer.check();
        answer(OPEN, 7);
        assertThat(store(10)).isEqualTo("hij at 7");
        refuse(tailAt(2));

        assertThat(List.of(store(10), answer(COMPLETED, 10))).containsExactly("cdefghij at 2", "COMPLETED at 10");
    }

    @Test
    void anEndThatIsRepeatedStillBringsThePackedAnswer() {
        write("abcdefghij".split("", 10));
        producer.end(COMPLETED, null);
        refuse(down);

        assertThat(next().entry().segments()).singleElement().returns(10, Segment::count);
    }

    @Test
    void aCheckThatIsAskedForWhileTheEndIsOutIsStillMade() {
        write("a");
        producer.end(COMPLETED, null);
        Shipment end = next();
        producer.check();
        end.lane.stored(end, outcome(COMPLETED, 1));

        assertThat(List.of(answer(OPEN, 1), answer(COMPLETED, 1))).containsExactly("claim", "COMPLETED at 1");
    }

    @Test
    void aRepairThatIsRefusedFailsAStreamThatHadCompleted() {
        write("a", "b", "c");
        producer.end(COMPLETED, null);
        answer(COMPLETED, 3);
        producer.check();
        answer(OPEN, 1);

        refuse(refused);

        assertThat(describe(next())).isEqualTo("FAILED at 1");
    }

    @Test
    void aLossThatCannotBeRepairedFailsTheStreamWhereItNowEnds() {
        producer.start();
        answer(OPEN, 5);
        Write append = add("a");

        refuse(tailAt(2));

        assertThat(error(append)).hasMessageContaining("lost its chunks from index 2");
        assertThat(describe(next())).isEqualTo("FAILED at 2");
    }

    @Test
    void aCancelGoesAheadOfAProducerThatIsResting() {
        claim();
        gather("a");
        refuse(down);

        Write cancel = plain(Commands.end("s", CANCELLED, null), List.of(), false);

        assertThat(next().writes).containsExactly(cancel);
    }

    @Test
    void aDeleteGoesAheadOfAProducerThatIsRepairing() {
        write("a", "b", "c");
        gather("d");
        refuse(tailAt(0));

        Write delete = plain(new Command.Delete("s"), List.of(), false);

        assertThat(next().writes).containsExactly(delete);
    }

    @Test
    void aStreamThatSeemsGoneIsClaimedOnceMoreBeforeItIsGivenUp() {
        write("a");
        gather("b");

        refuse(new StreamNotFoundException("s"));
        assertThat(refuse(new StreamNotFoundException("s"))).isEqualTo("claim");

        assertThat(producer.claim().only()).isEqualTo(new Command.Claim.Succession(ID, 0, 0));
        assertThat(error(producer.ended)).isInstanceOf(StreamNotFoundException.class);
        assertThat(gather("c")).isCompletedExceptionally();
        assertThat(take()).isEmpty();
    }

    @Test
    void bytesThatDoNotFitTheStreamThatItFindsFailIt() {
        producer.start();
        gather("{");
        producer.end(COMPLETED, null);
        answer(OPEN, 0);
        Shipment turn = next();

        turn.lane.putBack(turn, write -> new Kinds().learn(write, ContentKind.JSON));

        assertThat(producer.broken.getNow(null)).hasMessageContaining("not valid JSON");
        assertThat(describe(next())).isEqualTo("FAILED at 0");
    }

    @Test
    void aPipeThatIsTooFarAheadWaitsUntilItsChunksAreStored() {
        claim();
        String large = "x".repeat(300_000);
        assertThat(gather(large)).isCompleted();
        CompletableFuture<?> room = gather(large);
        assertThat(room).isNotDone();

        store(2);

        assertThat(room).isCompleted();
        assertThat(producer.hasRoom()).isTrue();
    }

    @Test
    void aPipeTakesTheTokensOfAWholeOutageBeforeItHoldsItsSourceBack() {
        claim();
        for (int i = 0; i < 5 * 60 * 50; i++) {
            assertThat(gather("fifteen letters")).isCompleted();
        }

        assertThat(List.of(store(1024), store(2048)))
                .containsExactly("fifteen letters".repeat(1024) + " at 0", "fifteen letters".repeat(1024) + " at 1024");
    }

    @Test
    void oneProducersUnstoredChunksLeaveNoRoomForAnothers() {
        claim();
        producer.gather(List.of(new byte[32 << 20]), ContentKind.BINARY, null);
        Ownership other = producer("t");
        assertThat(other.gather(chunks(Batch.text("a")), ContentKind.BINARY, null))
                .isNotDone();

        producer.stop("enough");

        assertThat(other.gather(chunks(Batch.text("b")), ContentKind.BINARY, null))
                .isCompleted();
    }

    @Test
    void onABusyNodeOnlyAPipesFirstItemIsDueAtOnce() {
        claim();
        keepBusy(500);
        gather("first");
        assertThat(commit()).hasSize(1);
        gather("a");
        now += 30 * MILLI;
        gather("b");

        now += 20 * MILLI;
        assertThat(take()).isEmpty();
        now += 10 * MILLI;
        assertThat(take()).map(OwnershipTest::describe).containsExactly("ab at 1");
    }

    @Test
    void aGrowingChunkIsTakenByItsCommitOrByTheNextChunk() {
        claim();

        StringBuilder first = new StringBuilder("a");
        StringBuilder second = new StringBuilder("c");
        producer.gather(
                chunks(Batch.text("a")), producer.kind(), () -> first.toString().getBytes(UTF_8));
        first.append("b");
        producer.gather(
                chunks(Batch.text("c")),
                producer.kind(),
                () -> second.toString().getBytes(UTF_8));
        first.append("!");
        second.append("d");

        assertThat(refuse(cut)).isEqualTo("abcd at 0");
        second.append("!");
        assertThat(store(2)).isEqualTo("abcd at 0");
        producer.stop("over");

        assertThat(lanes.producerMemory.used()).isZero();
    }

    @Test
    void otherWritesGoAheadOfGatheredItemsWithoutStarvingThem() {
        write("first");
        keepBusy(1000);
        gather("a");
        now += SECOND;
        for (String stream : List.of("t", "u")) {
            now++;
            async(stream);
        }

        assertThat(take()).map(turn -> turn.lane.stream).containsExactly("t", "s", "u");
    }

    @Test
    void anEndTakesWhatIsGatheringAlongAtTheNextTick() {
        write("first");
        keepBusy(1000);
        gather("a");

        producer.end(COMPLETED, null);

        assertThat(take()).isEmpty();
        now += 10 * MILLI;
        assertThat(take()).map(OwnershipTest::describe).containsExactly("a at 1");
    }

    @Test
    void aQuarterOfAMegabyteDoesNotWaitForMore() {
        write("first");
        keepBusy(1000);
        gather("a");

        gather("x".repeat(256 * 1024));

        assertThat(take()).hasSize(1);
    }

    @Test
    void appendsLearnTheirOwnIndexesAfterThoseOfAnAdoptedStream() {
        producer.start();
        answer(OPEN, 5);
        List<Write> writes = List.of(add(Batch.text("a", "b")), add("c"));

        assertThat(store(8)).isEqualTo("abc at 5");
        assertThat(writes).map(write -> write.outcome.join().nextIndex()).containsExactly(7L, 8L);
    }

    @Test
    void anAppendWithAConditionGoesAloneInItsPlace() {
        claim();
        gather("a");
        add(Batch.text("b").at(1));
        gather("c");

        assertThat(List.of(store(1), store(2), store(3))).containsExactly("a at 0", "b at 1", "c at 2");
    }

    @Test
    void aRepeatOfChunksThatWereConfirmedAddsNone() {
        write("a");
        add(Batch.text("a").at(0));
        store(1);
        add("b");

        assertThat(store(2)).isEqualTo("b at 1");
    }

    @Test
    void aWrongIndexThatIsNoLossDropsTheAppendsBehindIt() {
        write("a");
        Write append = add(Batch.text("b").at(9));
        Write behind = add("c");
        StreamException gap = tailAt(1);

        refuse(gap);

        assertThat(List.of(error(append), error(behind))).containsOnly(gap);
        assertThat(take()).isEmpty();
    }

    @Test
    void nothingIsTakenAfterAnEndWasAskedFor() {
        claim();
        producer.end(COMPLETED, null);

        assertThat(error(add("a"))).hasMessageContaining("has ended it");
    }

    @Test
    void aProducerThatRefusesMoreStoresWhatItHasBeforeItFailsForTheFirstReason() {
        claim();
        gather("a");
        producer.refuseMore(refused);
        producer.refuseMore(new StreamException("s", "later", null));
        assertThat(error(add("b"))).isSameAs(refused);

        producer.end(COMPLETED, null);
        store(1);

        assertThat((Command.End) next().command)
                .returns(StreamState.FAILED, Command.End::state)
                .extracting(Command.End::reason)
                .asString()
                .contains("refused");
    }

    @Test
    void anEndFromElsewhereFailsEveryAppendThatWasNotStored() {
        claim();
        Write first = add("a");
        refuse(cut);
        Write behind = add("b");
        StreamInfo cancelled = outcome(CANCELLED, 0).requireInfo();

        refuse(new StreamEndedException(cancelled));

        assertThat(producer.ended).isCompletedWithValue(cancelled);
        assertThat(List.of(error(first), error(behind))).hasOnlyElementsOfType(StreamEndedException.class);
        assertThat(take()).isEmpty();
    }

    @Test
    void aStreamIsGivenUpBehindItsChunks() {
        claim();
        gather("a");
        producer.abandon("shutting down");
        store(1);

        assertThat(answer(OPEN, 1)).isEqualTo("Abandon");
        assertThat(error(producer.ended)).hasMessageContaining("handed over");
        assertThat(lanes.producerMemory.used()).isZero();
    }

    @Test
    void aClaimIsRepeatedUntilTheOutageHasLastedTooLong() {
        producer.start();
        assertThat(List.of(refuse(down), refuse(down))).containsOnly("claim");

        outlastTheOutage();

        assertThat(error(producer.claimed))
                .isInstanceOf(StreamUnavailableException.class)
                .hasMessageContaining("deadlines.outage");
        assertThat(take()).isEmpty();
    }

    @Test
    void aLostReplyStaysUnknownHoweverLongTheDatabaseIsAway() {
        claim();
        Write unanswered = add("a");
        refuse(cut);
        refuse(down);
        Write unsent = add("b");

        outlastTheOutage();

        assertThat(List.of(error(unanswered), error(producer.ended)))
                .hasOnlyElementsOfType(UnknownOutcomeException.class);
        assertThat(error(unsent)).isInstanceOf(StreamUnavailableException.class);
    }

    @Test
    void anUnansweredEndStaysUnknownBehindACheckThatNeverLeft() {
        claim();
        producer.end(COMPLETED, null);
        refuse(cut);
        producer.check();

        outlastTheOutage();

        assertThat(error(producer.ended)).isInstanceOf(UnknownOutcomeException.class);
    }

    @Test
    void aClaimThatWasTakenAsItsCallerGaveUpStands() {
        claim();

        producer.withdrawClaim("too late");

        assertThat(add("a").outcome).isNotDone();
    }

    @Test
    void aClaimThatItsCallerHasGivenUpIsNeverSent() {
        producer.start();

        producer.withdrawClaim("too late");

        assertThat(error(producer.claimed)).hasMessageContaining("too late");
        assertThat(take()).isEmpty();
    }

    @Test
    void aClaimTellsItsCallerWhereTheStreamStands() {
        producer.start();

        answer(OPEN, 5);

        assertThat(producer.claimed).isCompletedWithValueMatching(info -> info.nextIndex() == 5);
    }

    @Test
    void aProducerPausesBeforeItTriesADatabaseThatIsDownAgain() {
        claim();
        add("a");

        refuse(down);

        assertThat(take()).isEmpty();
        assertThat(store(1)).isEqualTo("a at 0");
    }

    @Test
    void checksThatWaitTogetherAreMadeOnce() {
        claim();
        producer.check();
        producer.check();
        Shipment first = next();
        producer.check(); // The one that is out may have been answered before the fault.
        first.lane.stored(first, outcome(OPEN, 0));

        assertThat(answer(OPEN, 0)).isEqualTo("claim");
        assertThat(take()).isEmpty();
    }

    @Test
    void anEndCarriesItsRiderWhichCountsAsMemory() {
        Rider rider = new Rider("x".repeat(1000));
        claim();
        long before = lanes.producerMemory.used();

        producer.endWith(COMPLETED, rider);

        assertThat(lanes.producerMemory.used() - before).isEqualTo(1000);
        producer.end(COMPLETED, null);
        Shipment end = next();
        assertThat(end.command.rider()).isEqualTo(rider);
        assertThat(end.bytes).isGreaterThan(1000);
    }

    @Test
    void aStreamThatHasDroppedChunksEndsWithoutItsRider() {
        claim();
        add("a");
        refuse(refused);

        producer.endWith(StreamState.FAILED, new Rider("the whole answer"));
        producer.end(StreamState.FAILED, "broken");

        assertThat(next().command.rider()).isNull();
    }

    @Test
    void aWriteAfterAnEndFromElsewhereIsToldOfThatEnd() {
        claim();
        producer.check();
        answer(CANCELLED, 0);

        assertThat(error(add("a"))).isInstanceOf(StreamEndedException.class);
    }

    @Test
    void aLostReplyStaysUnknownIfTheStreamIsTakenOver() {
        claim();
        Write unanswered = add("a");
        refuse(cut);
        StreamException takenOver = new StreamConflictException("s", Conflict.PRODUCER, 0, "taken");

        refuse(takenOver);
        refuse(takenOver);

        assertThat(error(unanswered)).isInstanceOf(UnknownOutcomeException.class);
    }

    @Test
    void aWriteThatTimesOutWhileItsRetryIsDueIsNeverSent() {
        claim();
        Write write = add("a");
        refuse(down);
        now += SECOND;
        Lane taken = lanes.takeDue().get(0);

        producer.withdraw(write, "too late");

        assertThat(error(write)).isInstanceOf(StreamUnavailableException.class);
        assertThat(taken.next()).isNull();
    }

    @Test
    void aWriteThatTimesOutWhileItIsOutLeavesTheEarlierOnesAlone() {
        claim();
        Write earlier = add("a");
        Write late = add("b");
        Shipment turn = next();

        producer.withdraw(late, "too late");
        turn.lane.failed(turn, cut);

        assertThat(error(late)).isInstanceOf(UnknownOutcomeException.class);
        assertThat(store(1)).isEqualTo("a at 0");
        assertThat(earlier.outcome).isCompleted();
    }

    @Test
    void theFirstAttemptGetsAThirdOfTheTime() {
        producer.start();
        Shipment first = next();
        assertThat(first.deadline - now).isEqualTo(10 * SECOND);

        first.lane.failed(first, cut);

        assertThat(next().deadline - now).isEqualTo(30 * SECOND);
    }

    @Test
    void itKeepsItsChunksUntilItHasEndedUnchecked() {
        write("a");
        assertThat(producer.retire()).isFalse();
        producer.end(COMPLETED, null);
        answer(COMPLETED, 1);
        producer.check();
        assertThat(producer.retire()).isFalse();

        refuse(new StreamEndedException(outcome(COMPLETED, 1).requireInfo()));

        assertThat(producer.retire()).isTrue();
        assertThat(lanes.producerMemory.used()).isZero();
    }

    private Ownership producer(String stream) {
        return new Ownership(lanes, Commands.claim(stream, StreamOptions.binary(), 3, Duration.ofSeconds(1)));
    }

    private void claim() {
        producer.start();
        answer(OPEN, 0);
    }

    private void write(String... chunks) {
        claim();
        for (int i = 0; i < chunks.length; i++) {
            gather(chunks[i]);
            store(i + 1);
        }
    }

    private CompletableFuture<?> gather(String chunk) {
        return producer.gather(chunks(Batch.text(chunk)), producer.kind(), null);
    }

    private Write add(String chunk) {
        return add(Batch.text(chunk));
    }

    private Write add(Batch texts) {
        return producer.add(Commands.append("s", texts), chunks(texts));
    }

    private void keepBusy(int pipes) {
        for (int i = 0; i < pipes; i++) {
            var unused = lanes.pacer.new Pace().due(now);
        }
    }

    private void outlastTheOutage() {
        now += settings.getDeadlines().getOutage().toNanos();
        lanes.expire();
    }

    /** The next turn, after any rest. */
    private Shipment next() {
        now += SECOND;
        List<Shipment> due = take();
        assertThat(due).hasSize(1);
        return due.get(0);
    }

    private String store(long nextIndex) {
        return answer(Outcome.appended(ID, 1, nextIndex));
    }

    private String answer(StreamState state, long nextIndex) {
        return answer(outcome(state, nextIndex));
    }

    private String answer(Outcome outcome) {
        Shipment turn = next();
        turn.lane.stored(turn, outcome);
        return describe(turn);
    }

    private String refuse(StreamException error) {
        Shipment turn = next();
        turn.lane.failed(turn, error);
        return describe(turn);
    }

    private static StreamException tailAt(long index) {
        return new StreamConflictException("s", Conflict.INDEX, index, "a gap");
    }

    private static String describe(Shipment turn) {
        if (turn.command instanceof Command.Append append) {
            return turn.entry().segments().stream()
                            .flatMap(segment -> segment.decode("s", 0).copies().stream())
                            .map(chunk -> new String(chunk, UTF_8))
                            .collect(Collectors.joining())
                    + " at " + append.at();
        }
        return turn.command instanceof Command.End end
                ? end.state() + " at " + end.at()
                : turn.command instanceof Command.Claim ? "claim" : "Abandon";
    }

    private static Outcome outcome(StreamState state, long nextIndex) {
        StreamInfo info = Answers.head(ID, 1, nextIndex, state).info();
        return new Outcome(Outcome.Verdict.DONE, null, ID, 1, nextIndex, info, -1, 0);
    }
}

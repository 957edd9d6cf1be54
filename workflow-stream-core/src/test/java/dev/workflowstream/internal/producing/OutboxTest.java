package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The test answers each command in the database's place, so a race is the order of two calls. */
class OutboxTest implements Outbox.Link {

    private static final long ID = 7;

    final Deque<Write> sent = new ArrayDeque<>();
    final Deque<Runnable> timers = new ArrayDeque<>();
    final StreamSettings settings = new StreamSettings();
    final ProducerMemory memory = new ProducerMemory(8 << 20);
    final Outbox outbox =
            new Outbox(settings, this, memory, Commands.claim("s", StreamOptions.binary(), 3, Duration.ofSeconds(1)));
    boolean withdrawable;

    @Test
    void theEndGoesBehindChunksThatWereStillGathering() {
        claim();
        gather("a");
        outbox.flush(false);
        gather("b");
        outbox.end(StreamState.COMPLETED, null);

        assertThat(List.of(store(1), store(2), finish(2)))
                .containsExactly("append at 0", "append at 1", "COMPLETED at 2");
        assertThat(outbox.ended).isCompleted();
    }

    @Test
    void aCommandWithoutAnAnswerIsRepeatedAsItWas() {
        claim();
        gather("a");
        outbox.flush(false);
        gather("b");
        outbox.end(StreamState.COMPLETED, null);

        assertThat(refuse(new UnknownOutcomeException("s", "cut", null))).isEqualTo("append at 0");
        assertThat(refuse(new StreamUnavailableException("s", "down", null))).isEqualTo("append at 0");
        assertThat(List.of(store(1), store(2))).containsExactly("append at 0", "append at 1");
    }

    @Test
    void anEndPastTheTailWaitsUntilTheLostChunksAreStoredAgain() {
        write("a", "b", "c");
        outbox.end(StreamState.COMPLETED, null);

        refuse(new StreamConflictException("s", Conflict.INDEX, 1, "a gap"));

        assertThat(List.of(store(2), store(3), finish(3)))
                .containsExactly("append at 1", "append at 2", "COMPLETED at 3");
    }

    @Test
    void anAnswerThatWasRepackedAtItsEndIsRepairedFromAnyIndex() {
        write("abcdefghij".split("", 10));
        outbox.end(StreamState.COMPLETED, null);
        finish(10);

        outbox.check();
        answer(info(StreamState.OPEN, ContentKind.BINARY, 7));
        assertThat(store(10)).isEqualTo("append at 7");
        refuse(new StreamConflictException("s", Conflict.INDEX, 2, "a gap"));

        assertThat(List.of(store(10), finish(10))).containsExactly("append at 2", "COMPLETED at 10");
    }

    @Test
    void aRepairThatIsRefusedFailsAStreamThatHadCompleted() {
        write("a", "b", "c");
        outbox.end(StreamState.COMPLETED, null);
        finish(3);

        outbox.check();
        assertThat(answer(info(StreamState.OPEN, ContentKind.BINARY, 1))).isEqualTo("claim");
        refuse(new StreamException("s", "a constraint", null));

        assertThat(describe(sent.element())).isEqualTo("FAILED at 1");
    }

    @Test
    void aStreamThatSeemsGoneIsClaimedOnceMoreAndThenGivenUp() {
        write("a");
        gather("b");
        outbox.flush(false);

        refuse(new StreamNotFoundException("s"));
        assertThat(((Command.Claim) sent.element().command()).only()).isEqualTo(new Command.Claim.Succession(ID, 0, 0));
        refuse(new StreamNotFoundException("s"));

        assertThat(sent).isEmpty();
        assertThat(outbox.ended).isCompletedExceptionally();
        assertThat(gather("c")).isEqualTo(Outbox.Next.STOP);
    }

    @Test
    void bytesThatCameBeforeTheClaimAreCheckedForTheStreamThatItFinds() {
        outbox.flush(false);
        gather("{");
        outbox.end(StreamState.COMPLETED, null);

        answer(info(StreamState.OPEN, ContentKind.JSON, 0));

        assertThat(outbox.broken.getNow(null)).hasMessageContaining("not valid JSON");
        assertThat(describe(sent.element())).isEqualTo("FAILED at 0");
    }

    @Test
    void bytesThatComeAfterTheClaimAreCheckedAtOnce() {
        assertThat(outbox.kind()).isEqualTo(ContentKind.BINARY);
        outbox.flush(false);
        answer(info(StreamState.OPEN, ContentKind.JSON, 0));

        assertThat(outbox.kind()).isEqualTo(ContentKind.JSON);
        assertThatThrownBy(() -> gather("{")).hasMessageContaining("not valid JSON");
    }

    @Test
    void aPipeIsToldToFlushAFullStepAndThenToWaitUntilThatIsStored() {
        claim();
        String large = "x".repeat(300_000);

        assertThat(List.of(gather("a"), gather(large), gather(large)))
                .containsExactly(Outbox.Next.GO_ON, Outbox.Next.FLUSH, Outbox.Next.WAIT);
        assertThat(outbox.hasRoom()).isFalse();
        outbox.flushPaced();
        store(2);
        assertThat(outbox.hasRoom()).isTrue();
    }

    @Test
    void onlyChunksThatNobodyWaitsForGiveWayToOtherWrites() {
        write("urgent");
        gather("gathered");
        outbox.flushPaced();
        assertThat(sent.element()).hasFieldOrPropertyWithValue("paced", true);

        gather("urgent");
        outbox.flush(false);
        store(2);
        assertThat(sent.element()).hasFieldOrPropertyWithValue("paced", false);

        gather("last");
        outbox.end(StreamState.COMPLETED, null);
        store(3);
        assertThat(sent.element()).hasFieldOrPropertyWithValue("paced", false);
    }

    @Test
    void allStoredWaitsForTheLastChunk() {
        claim();
        assertThat(outbox.allStored()).isCompleted();
        gather("a");
        outbox.flush(false);
        var first = outbox.allStored();
        gather("b");
        var both = outbox.allStored();
        outbox.flush(false);
        assertThat(first).isNotDone();

        store(1);
        assertThat(first).isCompleted();
        assertThat(both).isNotDone();
        store(2);
        assertThat(both).isCompleted();
    }

    @Test
    void appendsThatShareAStepLearnTheirOwnIndexesAfterThoseOfAnAdoptedStream() {
        outbox.flush(false);
        answer(info(StreamState.OPEN, ContentKind.BINARY, 5));
        var first = add(Batch.text("a", "b"));
        var second = add(Batch.text("c"));
        outbox.flush(false);

        assertThat(store(8)).isEqualTo("append at 5");
        assertThat(List.of(first, second))
                .map(result -> result.getNow(null).nextIndex())
                .containsExactly(7L, 8L);
    }

    @Test
    void anAppendWithAConditionGoesAloneInItsPlaceAndTakesRoom() {
        claim();
        gather("a");
        var conditional = add(Batch.text("x".repeat(600_000)).at(1));
        gather("c");
        outbox.flush(false);

        assertThat(outbox.hasRoom()).isFalse();
        assertThat(List.of(store(1), store(2), store(3))).containsExactly("append at 0", "append at 1", "append at 2");
        assertThat(conditional.getNow(null).nextIndex()).isEqualTo(2);
    }

    @Test
    void nothingIsTakenAfterAnEndWasAskedFor() {
        claim();
        outbox.end(StreamState.COMPLETED, null);

        assertThat(error(add(Batch.text("a")))).hasMessageContaining("has ended it");
    }

    @Test
    void anOutboxThatRefusesMoreStoresWhatItHasAndFailsForTheFirstReason() {
        claim();
        gather("a");
        StreamException first = new StreamException("s", "too much", null);
        outbox.refuseMore(first);
        outbox.refuseMore(new StreamException("s", "later", null));

        assertThat(error(add(Batch.text("b")))).isSameAs(first);
        outbox.end(StreamState.COMPLETED, null);
        store(1);
        assertThat(describe(sent.element())).isEqualTo("FAILED at 1");
        assertThat(((Command.End) sent.element().command()).reason()).contains("too much");
    }

    @Test
    void anEndFromElsewhereFailsEveryAppendThatWasNotStored() {
        claim();
        var out = add(Batch.text("a"));
        outbox.flush(false);
        var gathering = add(Batch.text("b"));
        StreamInfo cancelled =
                info(StreamState.CANCELLED, ContentKind.BINARY, 0).requireInfo();

        refuse(new StreamEndedException(cancelled));

        assertThat(outbox.ended).isCompletedWithValue(cancelled);
        assertThat(List.of(error(out), error(gathering))).hasOnlyElementsOfType(StreamEndedException.class);
        assertThat(sent).isEmpty();
    }

    @Test
    void aStreamIsGivenUpBehindItsChunks() {
        claim();
        gather("a");
        outbox.abandon("shutting down");
        store(1);

        assertThat(sent.element().command()).isEqualTo(new Command.Abandon("s", "shutting down", 3, null));
        answer(info(StreamState.OPEN, ContentKind.BINARY, 1));
        assertThat(error(outbox.ended)).hasMessageContaining("handed over");
        assertThat(memory.used()).isZero();
    }

    @Test
    void aClaimIsRepeatedUntilTheOutageHasLastedTooLong() {
        outbox.flush(false);
        refuse(new StreamUnavailableException("s", "down", null));
        assertThat(answer(info(StreamState.OPEN, ContentKind.BINARY, 0))).isEqualTo("claim");

        settings.getDeadlines().setOutage(Duration.ZERO);
        outbox.end(StreamState.COMPLETED, null);
        refuse(new StreamUnavailableException("s", "down", null));

        assertThat(error(outbox.ended)).hasMessageContaining("deadlines.outage");
        assertThat(sent).isEmpty();
    }

    @Test
    void withdrawingSaysWhetherAnyAttemptMayHaveBeenStored() {
        claim();
        assertThat(outbox.withdraw()).as("nothing is out").isFalse();
        gather("a");
        outbox.flush(false);
        assertThat(outbox.withdraw()).as("it is on its way").isTrue();

        withdrawable = true;
        refuse(new StreamUnavailableException("s", "down", null));
        assertThat(outbox.withdraw()).as("it never left").isFalse();
        refuse(new UnknownOutcomeException("s", "cut", null));
        refuse(new StreamUnavailableException("s", "down", null));
        assertThat(outbox.withdraw()).as("an earlier attempt had no answer").isTrue();
    }

    @Test
    void aLossThatCannotBeRepairedFailsTheStreamWhereItNowEnds() {
        outbox.flush(false);
        answer(info(StreamState.OPEN, ContentKind.BINARY, 5));
        var append = add(Batch.text("a"));
        outbox.flush(false);

        refuse(new StreamConflictException("s", Conflict.INDEX, 2, "a gap"));

        assertThat(error(append)).hasMessageContaining("lost its chunks from index 2");
        assertThat(describe(sent.element())).isEqualTo("FAILED at 2");
    }

    @Test
    void aWrongIndexThatIsNoLossBreaksItOff() {
        write("a");
        var append = add(Batch.text("b").at(9));
        outbox.flush(false);
        StreamException gap = new StreamConflictException("s", Conflict.INDEX, 1, "a gap");

        refuse(gap);

        assertThat(error(append)).isSameAs(gap);
        assertThat(sent).isEmpty();
    }

    @Test
    void itKeepsItsChunksUntilItHasEndedAndIsNotBeingChecked() {
        write("a");
        assertThat(outbox.retire()).isFalse();
        outbox.end(StreamState.COMPLETED, null);
        finish(1);
        outbox.check();
        assertThat(outbox.retire()).isFalse();

        finish(1);

        assertThat(outbox.retire()).isTrue();
        assertThat(memory.used()).isZero();
    }

    @Override
    public void send(Write write, boolean waiting) {
        assertThat(sent).as("one command at a time").isEmpty();
        sent.add(write);
    }

    @Override
    public boolean withdraw(Write write) {
        return withdrawable;
    }

    @Override
    public void after(Duration pause, Runnable task) {
        timers.add(task);
    }

    private void claim() {
        outbox.flush(false);
        answer(info(StreamState.OPEN, ContentKind.BINARY, 0));
    }

    private void write(String... chunks) {
        claim();
        for (int i = 0; i < chunks.length; i++) {
            gather(chunks[i]);
            outbox.flush(false);
            store(i + 1);
        }
    }

    private Outbox.Next gather(String chunk) {
        return outbox.gather(List.of(chunk.getBytes(UTF_8)), ContentKind.BINARY);
    }

    private CompletableFuture<Outcome> add(Batch texts) {
        return outbox.add(
                Commands.append("s", texts),
                texts.values().stream()
                        .map(text -> ((String) text).getBytes(UTF_8))
                        .toList());
    }

    private static Throwable error(CompletableFuture<?> result) {
        return result.isDone() ? catchThrowable(result::join).getCause() : null;
    }

    private String store(long nextIndex) {
        return answer(Outcome.appended(ID, 1, nextIndex));
    }

    private String finish(long nextIndex) {
        return answer(info(StreamState.COMPLETED, ContentKind.BINARY, nextIndex));
    }

    private String answer(Outcome outcome) {
        Write write = sent.remove();
        write.outcome().complete(outcome);
        return describe(write);
    }

    private String refuse(StreamException error) {
        Write write = sent.remove();
        write.outcome().completeExceptionally(error);
        while (!timers.isEmpty()) {
            timers.remove().run();
        }
        return describe(write);
    }

    private static String describe(Write write) {
        return write.command() instanceof Command.Append append
                ? "append at " + append.at()
                : write.command() instanceof Command.End end ? end.state() + " at " + end.at() : "claim";
    }

    private static Outcome info(StreamState state, ContentKind kind, long nextIndex) {
        StreamInfo info = new StreamInfo(
                ID,
                "s",
                "any/type",
                kind,
                state,
                null,
                nextIndex - 1,
                0,
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                null,
                null,
                1,
                0);
        return new Outcome(Outcome.Verdict.DONE, null, ID, 1, nextIndex, info, -1, 0);
    }
}

package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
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
import org.junit.jupiter.api.Test;

/** The test answers each command in the database's place, so a race is the order of two calls. */
class OutboxTest implements Outbox.Link {

    private static final long ID = 7;

    final Deque<Write> sent = new ArrayDeque<>();
    final Deque<Runnable> timers = new ArrayDeque<>();
    final Outbox outbox = new Outbox(
            new StreamSettings(),
            this,
            new ProducerMemory(1 << 20),
            Commands.claim("s", StreamOptions.binary(), 3, Duration.ofSeconds(1)));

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

    @Override
    public void send(Write write, boolean waiting) {
        assertThat(sent).as("one command at a time").isEmpty();
        sent.add(write);
    }

    @Override
    public boolean withdraw(Write write) {
        return false;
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
                null);
        return new Outcome(Outcome.Verdict.DONE, null, ID, 1, nextIndex, info, -1, 0);
    }
}

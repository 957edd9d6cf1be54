package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.support.Retries;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Contents;
import dev.workflowstream.internal.writing.Write;
import dev.workflowstream.internal.writing.Writes;
import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOffExecution;

/**
 * Gets one producer's claim, chunks and end into the database, in that order and one command at a time. Each names the
 * producer's token and the index where it belongs, so it is safe to repeat. It is repeated until the database answers,
 * and whatever the database turns out to have lost is sent again.
 *
 * <p>Any thread may call. Nothing here blocks, and no future is completed under the lock.
 */
final class Outbox {

    private static final Log log = LogFactory.getLog(Outbox.class);

    /** The way to the database, and a timer. */
    interface Link {

        /** See {@link Writes#submit}. */
        void send(Write write, boolean waiting);

        boolean withdraw(Write write);

        void after(Duration pause, Runnable task);
    }

    enum Next {
        GO_ON,
        /** Enough has gathered that waiting for more would gain nothing. */
        FLUSH,
        /** Too much is unstored. */
        WAIT,
        STOP
    }

    /** The stream as the producer found it. */
    final CompletableFuture<StreamInfo> claimed = new CompletableFuture<>();

    /** Why chunks were dropped. From then on the stream cannot be completed. */
    final CompletableFuture<StreamException> broken = new CompletableFuture<>();

    /** The end that won. It fails if the stream is no longer this producer's. */
    final CompletableFuture<StreamInfo> ended = new CompletableFuture<>();

    private final StreamSettings settings;
    private final Link link;
    private final Backlog backlog;
    private Command.Claim claim;
    private boolean mustClaim = true;
    private boolean mustFlush;
    private boolean urgent;

    /** Null until the stream is claimed. Bytes that a pipe gathers before that are checked then. */
    private volatile @Nullable ContentKind kind;

    private final List<byte[]> early = new ArrayList<>(0);

    /** An {@code End} without its index, or an {@code Abandon}. */
    private @Nullable Command end;

    /** Why it takes no more chunks. */
    private @Nullable StreamException refusal;

    /** Why it has dropped some, so that the stream must not be completed. */
    private @Nullable StreamException loss;

    private boolean endIsStored;
    private boolean stopped;

    /** The command that is out, or resting before its next attempt. */
    private @Nullable Write current;

    private @Nullable Trouble trouble;
    private volatile long lastHeard = System.nanoTime();

    /** Attempts that have failed in a row. */
    private record Trouble(Deadline giveUp, BackOffExecution pauses, boolean uncertain) {}

    Outbox(StreamSettings settings, Link link, ProducerMemory memory, Command.Claim claim) {
        this.settings = settings;
        this.link = link;
        this.claim = claim;
        this.backlog = new Backlog(claim.stream(), memory);
    }

    synchronized Command.Claim claim() {
        return claim;
    }

    /** The stream's kind, or until it is claimed the kind that it would be created with. */
    ContentKind kind() {
        ContentKind known = kind;
        return known != null ? known : claim().creation().kind();
    }

    /** When the database last took one of its commands, by {@link System#nanoTime()}. */
    long lastHeard() {
        return lastHeard;
    }

    /** Adds a pipe's chunks, which wait for {@link #flush}, and says what the pipe should do next. */
    synchronized Next gather(List<byte[]> chunks, ContentKind checkedFor) {
        if (refusal != null || end != null) {
            return Next.STOP;
        }
        if (kind == null) {
            early.addAll(chunks);
        } else {
            Contents.convert(claim.stream(), chunks, checkedFor, kind);
        }
        var unused = backlog.add(chunks);
        return !backlog.hasRoom() ? Next.WAIT : backlog.looseChunks() == 0 ? Next.FLUSH : Next.GO_ON;
    }

    /** Completes when all that has been added is stored. */
    synchronized CompletableFuture<?> allStored() {
        return backlog.allStored();
    }

    /** Adds an append, which waits for {@link #flush}. */
    synchronized CompletableFuture<Outcome> add(Command.Append command, List<byte[]> chunks) {
        if (refusal != null || end != null) {
            return CompletableFuture.failedFuture(requireNonNullElseGet(
                    refusal, () -> new StreamException(claim.stream(), "this producer has ended it", null)));
        }
        if (!command.isPlain() || command.requiredType() != null || chunks.isEmpty()) {
            return backlog.add(command, chunks).thenApply(Backlog.Stored::outcome);
        }
        long endInStep = (long) backlog.looseChunks() + chunks.size();
        return backlog.add(chunks)
                .thenApply(step -> step.outcome().endingAt(step.firstIndex() + endInStep, Outcome.Verdict.DONE));
    }

    synchronized boolean hasRoom() {
        return backlog.hasRoom();
    }

    /** Sends what has been added. A caller that is {@code waiting} for it may be the one to commit it. */
    void flush(boolean waiting) {
        synchronized (this) {
            mustFlush = true;
            urgent = true;
        }
        sendNext(waiting);
    }

    /** Sends what a pipe has gathered for a while. It gives way to writes that have not waited. */
    void flushPaced() {
        synchronized (this) {
            mustFlush = true;
        }
        sendNext(false);
    }

    /** Ends the stream behind its chunks, unless another end was asked for first. */
    void end(StreamState state, @Nullable String reason) {
        Command.Claim own = claim();
        end(new Command.End(own.stream(), state, Commands.storable(reason), own.token(), Command.AT_TAIL));
    }

    /** The same for a completion, which waits for {@link #flush}. */
    synchronized void completeAtFlush() {
        if (end == null) {
            end = new Command.End(claim.stream(), StreamState.COMPLETED, null, claim.token(), Command.AT_TAIL);
        }
    }

    /** Gives the stream up behind its chunks, to be handed over or else to fail. */
    void abandon(String reason) {
        Command.Claim own = claim();
        end(new Command.Abandon(own.stream(), reason, own.token(), null));
    }

    private void end(Command command) {
        synchronized (this) {
            end = end == null ? command : end;
        }
        sendNext(false);
    }

    /** Asks the database how the stream stands, and mends it if it can. */
    void check() {
        synchronized (this) {
            mustClaim = true;
        }
        sendNext(false);
    }

    synchronized void trim() {
        backlog.kept().trim();
    }

    /** Takes back the command that is out, if it can. Returns whether any attempt at it may have been stored. */
    boolean withdraw() {
        Write write;
        synchronized (this) {
            write = current;
        }
        boolean out = write != null && !write.outcome().isDone() && !link.withdraw(write);
        synchronized (this) {
            return out || (trouble != null && trouble.uncertain());
        }
    }

    /** Takes no more chunks, and still stores those that it has. */
    void refuseMore(StreamException error) {
        synchronized (this) {
            refusal = refusal == null ? error : refusal;
            loss = loss == null ? error : loss;
        }
        broken.complete(error);
    }

    /** Drops the chunks that are not stored, and takes no more. */
    void breakOff(StreamException error) {
        drop(error, true);
        broken.complete(error);
    }

    /** Sends nothing more, and lets go of its memory. Unless the stream has ended, its lease will run out. */
    void stop(StreamException error) {
        synchronized (this) {
            stopped = true;
            backlog.kept().release();
        }
        claimed.completeExceptionally(error);
        ended.completeExceptionally(error);
        drop(error, false);
    }

    /** Stops an outbox whose stream has ended, unless it is being repaired. Returns whether it is stopped. */
    synchronized boolean retire() {
        if (endIsStored && current == null) {
            stopped = true;
            backlog.kept().release();
        }
        return stopped;
    }

    private void drop(StreamException error, boolean isLoss) {
        List<CompletableFuture<?>> dropped;
        synchronized (this) {
            refusal = refusal == null ? error : refusal;
            loss = isLoss && loss == null ? error : loss;
            dropped = backlog.drop();
        }
        dropped.forEach(result -> result.completeExceptionally(error));
    }

    private void sendNext(boolean waiting) {
        Write write;
        Backlog.Step step;
        synchronized (this) {
            if (current != null || stopped) {
                return;
            }
            if ((mustFlush || end != null) && backlog.first() == null) {
                mustFlush = false;
                backlog.seal();
            }
            step = mustClaim ? null : backlog.first();
            Command command = step == null ? claimOrEnd() : step.command().by(claim.token(), backlog.confirmed());
            if (command == null) {
                return;
            }
            write = new Write(
                    command,
                    step == null ? packedFor(command) : step.segments(),
                    step != null && end == null && !urgent,
                    attemptDeadline());
            urgent &= mustFlush;
            current = write;
        }
        var unused = write.outcome().whenComplete((outcome, error) -> {
            if (error == null) {
                succeeded(write.command(), step, outcome);
            } else { // Not under the queue's lock.
                link.after(Duration.ZERO, () -> failed(write.command(), (StreamException) error));
            }
        });
        link.send(write, waiting);
    }

    private @Nullable Command claimOrEnd() {
        if (mustClaim) {
            mustClaim = false;
            return claim;
        }
        if (endIsStored || !(end instanceof Command.End wanted)) {
            return endIsStored ? null : end;
        }
        boolean holed = wanted.state() == StreamState.COMPLETED && loss != null;
        return new Command.End(
                claim.stream(),
                holed ? StreamState.FAILED : wanted.state(),
                holed ? Commands.storable(describe(requireNonNull(loss))) : wanted.reason(),
                claim.token(),
                backlog.confirmed());
    }

    /** A short answer is still in memory at its end, so it is compacted then, without being read back. */
    private List<Segment> packedFor(Command command) {
        return command instanceof Command.End && settings.getCompaction().isEnabled()
                ? backlog.kept().repack(backlog.confirmed())
                : List.of();
    }

    /** The first attempt gets a third of the time, which leaves room to leave a silent connection for another. */
    private Deadline attemptDeadline() {
        Duration limit = settings.getDeadlines().getAppend();
        return trouble == null
                ? Deadline.after(limit.dividedBy(3))
                : trouble.giveUp().orSooner(limit);
    }

    private void succeeded(Command command, Backlog.@Nullable Step step, Outcome outcome) {
        lastHeard = System.nanoTime();
        long firstIndex;
        synchronized (this) {
            trouble = null;
            firstIndex = backlog.confirmed();
            if (step != null) {
                backlog.confirm(step, outcome.nextIndex());
            } else if (command instanceof Command.Claim) {
                endIsStored = false;
                if (!claimed.isDone()) {
                    claim = claim.of(
                            new Command.Claim.Succession(outcome.streamId(), outcome.displaced(), outcome.nextIndex()));
                    backlog.startAt(outcome.nextIndex());
                }
            }
        }
        StreamInfo info = outcome.info();
        boolean over = info != null && info.state() != StreamState.OPEN;
        if (over) {
            finish(outcome.requireInfo());
        }
        if (step != null) {
            goOn(); // First, so that the caller's next write finds nothing out.
            step.stored().complete(new Backlog.Stored(firstIndex, outcome));
            return;
        }
        if (command instanceof Command.Claim) {
            checkEarlyChunks(outcome.requireInfo().kind());
            claimed.complete(outcome.requireInfo());
            repair(outcome.nextIndex());
        } else if (!over) {
            stop(new StreamUnavailableException(
                    command.stream(), "this producer has given it up, to be handed over", null));
        }
        goOn();
    }

    private void checkEarlyChunks(ContentKind stored) {
        try {
            synchronized (this) {
                List<byte[]> chunks = List.copyOf(early);
                early.clear();
                kind = stored;
                Contents.convert(claim.stream(), chunks, claim.creation().kind(), stored);
            }
        } catch (StreamException e) {
            breakOff(e);
        }
    }

    private void failed(Command command, StreamException error) {
        boolean isClaim = command instanceof Command.Claim;
        Conflict conflict = error instanceof StreamConflictException refused ? refused.conflict() : null;
        if (error instanceof StreamUnavailableException || error instanceof UnknownOutcomeException) {
            retry(isClaim, error);
            return;
        }
        synchronized (this) {
            trouble = null;
        }
        if (error instanceof StreamEndedException over && claimed.isDone()) {
            finish(over.info());
        } else if (!isClaim && (error instanceof StreamNotFoundException || conflict == Conflict.PRODUCER)) {
            check(); // It was deleted or taken over, unless the database has lost the claim.
        } else if (conflict == Conflict.INDEX && repair(((StreamConflictException) error).expected())) {
            log.debug("Repairing stream '" + command.stream() + "'");
        } else if (command instanceof Command.Append) {
            breakOff(error);
        } else {
            stop(error);
        }
        goOn();
    }

    private void retry(boolean isClaim, StreamException error) {
        Duration outage = settings.getDeadlines().getOutage();
        Trouble now;
        synchronized (this) {
            mustClaim |= isClaim;
            now = trouble == null ? new Trouble(Deadline.after(outage), Retries.start(), false) : trouble;
            trouble = new Trouble(
                    now.giveUp(), now.pauses(), now.uncertain() || error instanceof UnknownOutcomeException);
        }
        if (now.giveUp().passed()) {
            stop(new StreamUnavailableException(
                    error.stream(), "the database took no write within " + Deadline.property("outage", outage), error));
        } else {
            link.after(Duration.ofMillis(now.pauses().nextBackOff()), this::goOn);
        }
    }

    /** Returns whether the database, whose tail is at this index, has lost chunks. */
    private boolean repair(long tail) {
        synchronized (this) {
            if (tail >= backlog.confirmed()) {
                return false;
            }
            if (backlog.rewindTo(tail)) {
                return true;
            }
        }
        StreamException error = new StreamException(
                claim().stream(),
                "the database has lost its chunks from index " + tail + " on, and its producer no longer has them all",
                null);
        log.warn(error.getMessage());
        breakOff(error);
        end(StreamState.FAILED, describe(error));
        return true;
    }

    private void finish(StreamInfo info) {
        synchronized (this) {
            end = new Command.End(info.name(), info.state(), info.reason(), claim.token(), Command.AT_TAIL);
            endIsStored = true;
        }
        ended.complete(info);
        drop(new StreamEndedException(info), false);
    }

    private void goOn() {
        synchronized (this) {
            current = null;
        }
        sendNext(false);
    }

    /** An error as a stream's reason for failing. */
    static String describe(Throwable error) {
        return error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
    }
}

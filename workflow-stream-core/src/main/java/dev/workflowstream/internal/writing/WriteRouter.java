package dev.workflowstream.internal.writing;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;

/** The one way in for every write: into the caller's transaction, or into its stream's lane. Any thread may call. */
public final class WriteRouter {
    private final Context context;
    private final Duration limit;
    private final Contents contents;
    private final Kinds kinds = new Kinds();
    private final Lanes lanes;
    private final JoinedWrites joined;

    /** {@code commits} hears of each commit before its caller does, and must not block. */
    public WriteRouter(Context context, WriteStore store, Consumer<Commit> commits) {
        this.context = context;
        limit = context.settings().getDeadlines().getAppend();
        contents = new Contents(context.settings(), context.mapper());
        lanes = new Committer(context, store, kinds, commits).lanes;
        joined = new JoinedWrites(context, store, lanes, kinds, commits);
    }

    /** Waits for a write, which joins the caller's transaction if there is one. */
    public Outcome joining(Command command, Batch batch) {
        boolean joins = context.transaction().joins(command.stream());
        Write write = prepare(command, batch, false);
        try {
            if (joins) {
                return joined.write(write);
            }
            requireUnlocked(command.stream());
            lanes.add(write, null);
            return Futures.await(
                    write.outcome,
                    Futures.FOR_EVER,
                    () -> lanes.withdraw(write, same -> write.cutShort(Refusals.INTERRUPTED, null)));
        } catch (StreamException e) {
            Holes.Hole hole = write.hole;
            if (hole != null) {
                hole.seen();
            }
            var unused = lanes.holes.reopen(write);
            throw e;
        }
    }

    /** Queues a write for a caller of the API, waiting only for room. */
    public <T> CompletableFuture<T> async(Command command, Batch batch, Function<Outcome, T> view) {
        Write write = prepare(command, batch, true);
        CompletableFuture<T> result = forCaller(write, view);
        StreamException noRoom = null;
        if (!new Deadline(write.deadline).await(() -> lanes.hasRoom(write.stream()))) {
            noRoom = Thread.currentThread().isInterrupted()
                    ? write.cutShort(Refusals.INTERRUPTED, null)
                    : write.cutShort(lanes.overdue("room in workflow.stream.memory.appends"), lanes.cause());
        }
        lanes.add(write, noRoom);
        return result;
    }

    /** Queues a command of the node's own, whose outcome nobody needs. */
    public void submit(Command command, Duration patience) {
        long now = lanes.now();
        lanes.add(new Write(command, List.of(), ContentKind.BINARY, now, now + patience.toNanos()), null);
    }

    /** A producer's part in its stream's lane, which is yet to be started. */
    public Ownership own(Command.Claim claim) {
        return new Ownership(lanes, claim);
    }

    /** The future to hand to a caller of the API. */
    public <T> CompletableFuture<T> forCaller(Write write, Function<Outcome, T> view) {
        return AsyncResult.of(write, view, context.threads().callbacks(), this::failIfLockedByCaller);
    }

    /** A batch's chunks, as copies that are checked for a stream of this kind. */
    public List<byte[]> encode(String stream, Batch batch, ContentKind kind) {
        List<byte[]> chunks = contents.encode(stream, batch, true);
        Contents.convert(stream, chunks, batch.kind(), kind);
        return chunks;
    }

    /** Throws if a write with its own commit could only wait for a transaction of this very thread. */
    public void requireUnlocked(String stream) {
        if (joined.isLockedByCaller(stream)) {
            throw Refusals.ownLock(stream);
        }
    }

    /** Why a caller has stopped waiting for a write after {@code deadlines.append}, or sooner for an interrupt. */
    public String whyCutShort() {
        return Thread.currentThread().isInterrupted() ? Refusals.INTERRUPTED : lanes.overdue("the database");
    }

    public long queuedBytes() {
        return lanes.budget.used();
    }

    public boolean isOverloaded() {
        return ThreadLocalRandom.current().nextDouble() < lanes.excess();
    }

    public long producerBytes() {
        return lanes.producerMemory.used();
    }

    /** How long a pipe gathers items at present. */
    public Duration pacing() {
        return Duration.ofNanos(lanes.pacer.delay(lanes.now()));
    }

    /** Whether the chunks that are kept of ended streams should go, before those of open ones have to. */
    public boolean isKeepingTooMuch() {
        return lanes.producerMemory.isNearlyFull();
    }

    /** Refuses further plain writes, and waits until the accepted ones are settled, as their deadlines ensure. */
    public void close() {
        lanes.close();
        Deadline.after(Futures.FOR_EVER).await(() -> queuedBytes() == 0);
    }

    private Write prepare(Command command, Batch batch, boolean async) {
        List<byte[]> chunks = contents.encode(command.stream(), batch, async);
        long now = lanes.now();
        Write write = new Write(command, chunks, batch.kind(), now, now + limit.toNanos());
        write.async = async;
        if (command instanceof Command.Append append && append.creation() != null) {
            write.allow(append.creation().kind());
        }
        kinds.guess(write);
        return write;
    }

    /** A write that cannot get its lock fails as soon as it is back from trying. */
    private void failIfLockedByCaller(Write write) {
        if (write.async && joined.isLockedByCaller(write.stream())) {
            new Deadline(write.deadline).await(() -> {
                lanes.withdraw(write, same -> write.out ? null : Refusals.ownLock(write.stream()));
                return write.outcome.isDone();
            });
        }
    }
}

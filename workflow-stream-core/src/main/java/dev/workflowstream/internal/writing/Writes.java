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
import java.util.function.Consumer;
import java.util.function.Function;

/** The one way in for every write: into the caller's transaction, or into the queue. Any thread may call. */
public final class Writes {

    private final Context context;
    private final Duration limit;
    private final Contents contents;
    private final Kinds kinds = new Kinds();
    private final Outage outage = new Outage();
    private final WriteQueue queue;
    private final Committer committer;
    private final JoinedWrites joined;
    private final AsyncResult.Hooks hooks;

    /** {@code commits} hears of each commit before its caller does, and must neither block nor throw. */
    public Writes(Context context, WriteStore store, Consumer<Commit> commits) {
        this.context = context;
        limit = context.settings().getDeadlines().getAppend();
        contents = new Contents(context.settings(), context.mapper());
        queue = new WriteQueue(context.settings().getMemory().getAppends().toBytes(), System::nanoTime, this::overdue);
        Gathering gathering = new Gathering();
        GroupSender sender = new GroupSender(context, store, queue, kinds, gathering, outage, commits);
        committer = new Committer(context, queue, sender, gathering, outage);
        joined = new JoinedWrites(context, store, queue, kinds, commits);
        hooks = new AsyncResult.Hooks(context.threads().callbacks(), this::failIfLockedByCaller, queue::forgetFailure);
    }

    /** Waits for a write, which joins the caller's transaction if there is one. */
    public Outcome joining(Command command, Batch batch) {
        if (context.transaction().joins(command.stream())) {
            return joined.write(prepare(command, batch, Write.Mode.BLOCKING));
        }
        requireUnlocked(command.stream());
        Write write = prepare(command, batch, Write.Mode.BLOCKING);
        committer.commit(write);
        return Futures.await(write.outcome, () -> Refusals.interrupted(write.stream(), !withdraw(write)));
    }

    /** Queues a write for a caller of the API, waiting only for room. */
    public <T> CompletableFuture<T> async(Command command, Batch batch, Function<Outcome, T> view) {
        Write write = prepare(command, batch, Write.Mode.ASYNC);
        CompletableFuture<T> result = AsyncResult.of(write, view, hooks);
        queue.addWhenRoom(write);
        committer.wake();
        return result;
    }

    /** Queues a managed write, whose owner bounds its memory. If this thread will wait anyway, it may commit it. */
    public void submit(Write write, boolean waiting) {
        if (waiting) {
            committer.commit(write);
        } else {
            queue.add(write);
            committer.wake();
        }
    }

    /** Runs a task whose managed writes should share a commit. It must not block. */
    public void together(Runnable task) {
        committer.together(task);
    }

    /** What to hand a caller of the API for a managed write, so that its callbacks stay off the thread that commits. */
    public <T> CompletableFuture<T> forCaller(CompletableFuture<Outcome> outcome, Function<Outcome, T> view) {
        return AsyncResult.of(outcome, view, hooks.callbacks());
    }

    /** Fails a write unless it has been sent or settled. Returns whether it did. */
    public boolean withdraw(Write write) {
        return queue.withdraw(write, Refusals.unavailable(write.stream(), "its caller stopped waiting", null));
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

    /** The error for a write that has missed {@code deadlines.append}. */
    public StreamException overdue(String stream, boolean sent, String waitedFor) {
        context.measurements().missedDeadline("append");
        Throwable cause = outage.cause();
        return Refusals.cutShort(
                stream, sent, Refusals.overdue(cause == null || sent ? waitedFor : "the database", limit), cause);
    }

    public long queuedBytes() {
        return queue.bytes();
    }

    /** Refuses further writes and settles the accepted ones. */
    public void close() throws InterruptedException {
        queue.close();
    }

    private Write prepare(Command command, Batch batch, Write.Mode mode) {
        List<byte[]> chunks = contents.encode(command.stream(), batch, mode == Write.Mode.ASYNC);
        Write write = new Write(command, chunks, batch.kind(), mode, Deadline.after(limit));
        if (command instanceof Command.Append append && append.creation() != null) {
            write.allow(append.creation().kind());
        }
        kinds.guess(write);
        return write;
    }

    private void failIfLockedByCaller(Write write) {
        try {
            if (joined.isLockedByCaller(write.stream())) {
                queue.withdrawSoon(write, Refusals.ownLock(write.stream()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

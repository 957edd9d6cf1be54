package dev.workflowstream.internal.writing;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** The one way in for every write: into the caller's transaction, or into the group commit. Any thread may call. */
public final class Writes {

    private final Context context;
    private final Contents contents;
    private final Kinds kinds = new Kinds();
    private final WriteQueue queue;
    private final GroupCommit group;
    private final JoinedWrites joined;
    private final AsyncResult.Hooks hooks;

    /** {@code commits} hears of each commit before its caller does, and must not block. */
    public Writes(Context context, WriteStore store, Consumer<Commit> commits) {
        this.context = context;
        this.contents = new Contents(context.settings(), context.mapper());
        this.queue = new WriteQueue(context);
        this.group = new GroupCommit(context, store, queue, kinds, commits);
        this.joined = new JoinedWrites(context, store, queue, kinds, commits);
        this.hooks =
                new AsyncResult.Hooks(context.threads().callbacks(), this::failIfLockedByCaller, queue::forgetFailure);
    }

    /** Waits for a write, which joins the caller's transaction if there is one. */
    public Written joining(Command command, Batch batch) {
        return context.transaction().joins(command.stream)
                ? joined.write(prepare(command, batch, false))
                : detached(command, batch);
    }

    /** Waits for a write that has its own commit. */
    public Written detached(Command command, Batch batch) {
        if (joined.isLockedByCaller(command.stream)) {
            throw JoinedWrites.ownLock(command.stream);
        }
        Write write = prepare(command, batch, false);
        group.commit(write);
        return Futures.await(write.outcome, () -> interrupted(write));
    }

    /** Queues a write for a caller of the API, waiting only for room. */
    public <T> CompletableFuture<T> async(Command command, Batch batch, Function<Written, T> view) {
        Write write = prepare(command, batch, true);
        CompletableFuture<T> result = AsyncResult.of(write, view, hooks);
        queue.addWhenRoom(write);
        group.wake();
        return result;
    }

    /** Queues a write without waiting at all. The caller must hold back while {@link #isFull()}. */
    public Write submit(Command command, Batch batch) {
        Write write = prepare(command, batch, true);
        queue.add(write);
        group.wake();
        return write;
    }

    public boolean isFull() {
        return queue.isFull();
    }

    public long queuedBytes() {
        return queue.bytes();
    }

    /** Refuses further writes and settles the accepted ones. */
    public void close() throws InterruptedException {
        queue.close();
    }

    private Write prepare(Command command, Batch batch, boolean async) {
        List<byte[]> chunks = contents.encode(command.stream, batch, async);
        Deadline deadline = Deadline.after(context.settings().getDeadlines().getAppend());
        Write write =
                new Write(command, chunks, command.lease == null ? batch.kind() : command.createKind, async, deadline);
        if (command.options != null) {
            write.allow(command.createKind);
        }
        kinds.guess(write);
        return write;
    }

    private void failIfLockedByCaller(Write write) {
        if (joined.isLockedByCaller(write.command.stream)) {
            queue.withdrawSoon(write, JoinedWrites.ownLock(write.command.stream));
        }
    }

    private StreamException interrupted(Write write) {
        String stream = write.command.stream;
        StreamException notStored = Verdicts.interrupted(stream);
        return queue.withdraw(write, notStored)
                ? notStored
                : new UnknownOutcomeException(stream, "the writing thread was interrupted", null);
    }
}

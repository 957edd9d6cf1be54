package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.spi.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads history from its own pages and then waits at the stream's shared {@link Tail}. It goes back to pages whenever
 * the tail no longer has its index, so there is no hand-off to get wrong. If the database has lost chunks that it has
 * seen, it waits while their producer may still store them again.
 */
final class Follower extends StreamFeed {

    /** Whom it feeds. */
    enum Use {
        CALLER,
        TRANSPORT,
        /** The follower of a run, which one quiet stream must not stop. */
        RUN
    }

    /** Where it looks for its next chunk. */
    private enum State {
        /** It has not looked yet. */
        NEW,
        /** It waits for the page at its index, and the head that comes with it. */
        ASKING,
        /** It knows a head, and reads its page. */
        READING,
        /** It has read all that it knows of, and waits at the shared tail for more, or for the stream's creation. */
        AT_TAIL,
        /** Its stream is gone, and it waits to hear whether it was deleted or lost. */
        MISSING
    }

    final Use use;
    private final PageFetcher pages;
    private final TailRegistry tails;
    private final Consumer<Follower> onRelease;
    private State state = State.NEW;
    private @Nullable Tail tail;
    private Tail.@Nullable Cached cached;

    private boolean reached;
    private volatile boolean opened;

    private volatile boolean leased;

    /** Set while the stream that it is pinned to is missing: whether it was lost, and so may be created again. */
    private @Nullable CompletableFuture<Boolean> lost;

    private @Nullable Wait wait;

    /** A wait for the stream to grow past {@code nextIndex}, or to be created if that is -1. */
    private record Wait(long nextIndex, Deadline deadline) {}

    private @Nullable Future<?> timer;

    Follower(
            Context context,
            Queries queries,
            PageFetcher pages,
            Pager.Source source,
            TailRegistry tails,
            Consumer<Follower> onRelease,
            StreamPosition start,
            Use use,
            ReentrantLock lock) {
        super(context, queries, source, start, false, () -> false, lock);
        this.use = use;
        this.pages = pages;
        this.tails = tails;
        this.onRelease = onRelease;
        this.reached = start.reached();
    }

    @Override
    @Nullable
    Chunk find() {
        while (true) {
            switch (state) {
                case NEW -> state = joinClaimed() ? State.AT_TAIL : State.ASKING;
                case ASKING -> {
                    PageFetcher.Arrival arrival = seekPage();
                    if (arrival == null) {
                        return null;
                    }
                    state = takeIn(arrival.head());
                }
                case READING -> {
                    Chunk chunk = pager.held(index);
                    if (chunk != null || finishIfEnded()) {
                        return chunk;
                    }
                    state = isBehind() ? State.ASKING : joinTail();
                }
                case AT_TAIL -> {
                    Chunk chunk = fromTail(requireNonNull(tail));
                    if (chunk != null) {
                        return chunk;
                    } else if (state != State.AT_TAIL) {
                        continue;
                    } else if (finishIfEnded() || !isOverdue()) {
                        return null;
                    }
                    leaveTailFor(State.ASKING); // Only a fresh head can say that nothing came and no lease is held.
                }
                case MISSING -> {
                    if (!requireNonNull(lost).isDone()) {
                        return null;
                    } else if (!lost.join()) {
                        throw vanish();
                    }
                    state = State.READING;
                }
            }
        }
    }

    /** The usual follower starts with the answer, on the node that has just begun it, and needs no page. */
    private boolean joinClaimed() {
        boolean fromStart = index == 0 || index == StreamPosition.FIRST_KEPT;
        tail = streamId == 0 && fromStart ? tails.joinClaimed(stream, signal) : null;
        StreamInfo found = tail == null ? null : tail.view().info();
        if (found == null || found.firstIndex() > 0) {
            leaveTail();
            return false;
        }
        index = 0;
        info = found;
        streamId = found.id();
        era = found.era();
        reached = true;
        leased = true;
        opened = true;
        return true;
    }

    /** Acts on a page's head, which is null if there is no such stream. */
    private State takeIn(@Nullable Head head) {
        lost = null;
        if (head == null && streamId != 0) {
            lost = pages.wasLost(streamId);
            var unused = lost.whenComplete((answer, error) -> signal.raise());
            return State.MISSING;
        }
        leased = head != null && head.leased();
        opened = true;
        if (info == null) {
            index = Math.max(0, index); // It has no chunks as it is opened, so any negative start means 0.
        } else {
            reached |= index <= info.nextIndex();
        }
        return State.READING;
    }

    private boolean isBehind() {
        StreamInfo found = found();
        return found != null && index < found.nextIndex();
    }

    /** Returns whether it has passed the end of a completed stream, and throws at any other end. */
    private boolean finishIfEnded() {
        StreamInfo found = found();
        if (found == null || found.state() == StreamState.OPEN || index < found.nextIndex()) {
            return false;
        } else if (knownChunks() > found.nextIndex()) {
            throw lost(position(), found.nextIndex());
        } else if (found.state() != StreamState.COMPLETED) {
            throw new StreamEndedException(found);
        }
        finish();
        return true;
    }

    private State joinTail() {
        failIfOverdue();
        pager.release();
        StreamInfo found = found();
        tail = tails.join(stream, found, found == null ? 0 : era, signal);
        return State.AT_TAIL;
    }

    /** Null if it has to wait there, or has left because the tail is of no more use. */
    private @Nullable Chunk fromTail(Tail shared) {
        Tail.View view = shared.view();
        if (view.ending() != null) {
            RuntimeException error = view.ending().errorFor(position());
            if (error != null && !(error instanceof StreamGoneException && leased)) {
                throw error instanceof StreamGoneException ? vanish() : error;
            }
            leaveTailFor(State.ASKING);
            return null;
        }
        if (info != null && view.info() != null && view.info().nextIndex() >= info.nextIndex()) {
            info = view.info();
            reached |= index <= info.nextIndex();
        }
        if (index >= view.nextIndex()) {
            return null;
        }
        cached = shared.find(index, cached);
        Chunk chunk = cached == null ? null : cached.chunk(index, context.mapper());
        if (chunk == null) {
            leaveTailFor(State.READING);
        }
        return chunk;
    }

    /** In a run, only a stream that was lost has a deadline, so the others need no timer. */
    private boolean isOverdue() {
        if (use == Use.RUN && lost == null) {
            wait = null;
            cancelTimer();
            return false;
        }
        return currentWait().deadline().passed();
    }

    /** Starts the clock if the stream has moved, and makes sure that the signal is raised when the time is up. */
    private Wait currentWait() {
        StreamInfo found = found();
        long nextIndex = found == null ? -1 : found.nextIndex();
        if (wait == null || wait.nextIndex() != nextIndex) {
            if (wait != null && (wait.nextIndex() == -1 || nextIndex == -1)) {
                cancelTimer();
            }
            wait = new Wait(
                    nextIndex,
                    Deadline.after(
                            found == null
                                    ? deadlines().getCreation()
                                    : deadlines().getIdle()));
        }
        if (timer == null || timer.isDone()) {
            // Later waits end later, so one timer serves many. It is done before it raises, so no raise is missed.
            CompletableFuture<Boolean> rung = new CompletableFuture<>();
            Future<?> scheduled = context.threads().at(wait.deadline(), () -> {
                rung.complete(true);
                signal.raise();
            });
            var unused = rung.whenComplete((done, cancelled) -> scheduled.cancel(false));
            timer = rung;
        }
        return wait;
    }

    private void failIfOverdue() {
        if (!isOverdue()) {
            return;
        }
        if (lost != null) {
            throw lost(position(), 0);
        } else if (leased) {
            wait = null;
        } else if (info == null) {
            context.measurements().missedDeadline("creation");
            throw new StreamNotFoundException(
                    stream,
                    "it was not created within "
                            + Deadline.property("creation", deadlines().getCreation()));
        } else {
            context.measurements().missedDeadline("idle");
            throw new StreamUnavailableException(
                    position(),
                    "no chunk came within "
                            + Deadline.property("idle", deadlines().getIdle()) + ", and no producer holds a lease",
                    null);
        }
    }

    /** The stream as it last saw it, or null while there is none. */
    private @Nullable StreamInfo found() {
        return lost == null ? info : null;
    }

    @Override
    boolean awaitsRepair(@Nullable Head head) {
        return head == null ? leased || info == null : head.mayBeRepaired(era);
    }

    private StreamSettings.Deadlines deadlines() {
        return context.settings().getDeadlines();
    }

    private void leaveTailFor(State next) {
        leaveTail();
        state = next;
    }

    private void leaveTail() {
        if (tail != null) {
            tails.leave(tail, signal);
            tail = null;
            cached = null;
        }
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    /** Whether it feeds a transport from a stream that had a producer when it last asked, or has yet to ask. */
    boolean servesAnAnswer() {
        return use == Use.TRANSPORT && (!opened || leased);
    }

    /** Whether it holds no page and awaits none. */
    boolean isAtTail() {
        return tail != null;
    }

    /** Whether its next chunk is stored, but not in the page that it holds. */
    boolean needsPage() {
        return tail == null && info != null && index < info.nextIndex() && pager.held(index) == null;
    }

    /** How many stored chunks it has yet to deliver. Only roughly right on another thread. */
    long lag() {
        Tail shared = tail;
        StreamInfo seen = info;
        return Math.max(
                0,
                Math.max(shared == null ? 0 : shared.view().nextIndex(), seen == null ? 0 : seen.nextIndex())
                        - Math.max(0, index));
    }

    @Override
    public boolean isOpened() {
        return opened;
    }

    @Override
    long knownChunks() {
        return reached ? index : 0;
    }

    @Override
    void release() {
        super.release();
        leaveTail();
        cancelTimer();
        onRelease.accept(this);
    }
}

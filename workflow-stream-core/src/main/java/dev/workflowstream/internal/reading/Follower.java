package dev.workflowstream.internal.reading;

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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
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

    private final Use use;
    private final PageFetcher pages;
    private final TailRegistry tails;
    private final Set<Follower> registry;
    private @Nullable Tail tail;
    private Tail.@Nullable Cached cached;
    private boolean began;
    private boolean reached;
    private volatile boolean opened;
    private boolean mustAsk = true;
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
            Set<Follower> registry,
            StreamPosition start,
            Use use) {
        super(context, queries, source, start, false, () -> false);
        this.use = use;
        this.pages = pages;
        this.tails = tails;
        this.registry = registry;
        this.reached = start.reached();
    }

    @Override
    @Nullable
    Chunk find() {
        if (!began) {
            began = true;
            joinClaimed();
        }
        while (true) {
            Chunk chunk = tail == null ? pager.held(index) : fromTail(tail);
            if (chunk != null) {
                return chunk;
            }
            StreamInfo found = found();
            if (lost != null && !lost.isDone()) {
                return null;
            } else if (lost != null && !lost.join()) {
                throw vanish();
            } else if (tail == null && (mustAsk || (found != null && index < found.nextIndex()))) {
                if (!ask()) {
                    return null;
                }
            } else if (found != null && found.state() != StreamState.OPEN && index >= found.nextIndex()) {
                if (knownChunks() > found.nextIndex()) {
                    throw lost(position(), found.nextIndex());
                }
                if (found.state() != StreamState.COMPLETED) {
                    throw new StreamEndedException(found);
                }
                finish();
                return null;
            } else if (tail == null) {
                failIfOverdue();
                pager.release();
                tail = tails.join(stream, found, found == null ? 0 : era, signal);
            } else if (currentWait().deadline().passed()) {
                leaveTail();
                mustAsk = true; // Only a fresh head can say that nothing came and no lease is held.
            } else {
                return null;
            }
        }
    }

    /** The usual follower starts with the answer, on the node that has just begun it, and needs no page. */
    private void joinClaimed() {
        boolean fromStart = index == 0 || index == StreamPosition.FIRST_KEPT;
        tail = streamId == 0 && fromStart ? tails.joinClaimed(stream, signal) : null;
        StreamInfo found = tail == null ? null : tail.view().info();
        if (found == null || found.firstIndex() > 0) {
            leaveTail();
            return;
        }
        index = 0;
        info = found;
        streamId = found.id();
        era = found.era();
        mustAsk = false;
        reached = true;
        leased = true;
        opened = true;
    }

    private boolean ask() {
        PageFetcher.Arrival arrival = turnPage();
        if (arrival == null) {
            return false;
        }
        mustAsk = false;
        lost = null;
        if (arrival.head() == null && streamId != 0) {
            lost = pages.wasLost(streamId);
            var unused = lost.whenComplete((answer, error) -> signal.raise());
            return true;
        }
        leased = arrival.head() != null && arrival.head().leased();
        opened = true;
        if (info == null) {
            index = Math.max(0, index); // It has no chunks as it is opened, so any negative start means 0.
        } else {
            reached |= index <= info.nextIndex();
        }
        return true;
    }

    private @Nullable Chunk fromTail(Tail shared) {
        Tail.View view = shared.view();
        if (view.ending() != null) {
            RuntimeException error = view.ending().errorFor(position());
            if (error != null && !(error instanceof StreamGoneException && leased)) {
                throw error instanceof StreamGoneException ? vanish() : error;
            }
            leaveTail();
            mustAsk = true;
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
            leaveTail();
        }
        return chunk;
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
        if (!currentWait().deadline().passed()) {
            return;
        }
        if (lost != null) {
            throw lost(position(), 0);
        } else if (leased || use == Use.RUN) {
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
        registry.remove(this);
    }
}

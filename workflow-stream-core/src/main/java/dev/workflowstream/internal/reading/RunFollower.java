package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.RunEvent;
import dev.workflowstream.RunFeed;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.reading.RunPosition.Progress;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.RunStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Follows a run with a {@link Follower} for each stream in progress, its members. A stream becomes one as the mark
 * passes it, and stops being one as its end is delivered, so the mark and the members' indexes always say what was
 * delivered.
 *
 * <p>Only a member with one of a few seats may hold pages, which keeps all of them within one reader's budget. Seated
 * members deliver one stint each, and give the seat up after a page if another wants it. A member is in one place at a time:
 * current, {@code ready}, {@code standing}, or asleep until its own signal puts it in {@code woken}.
 *
 * <p>One thread at a time reads; any thread may stop it. The lock guards everything but a chunk from the current page.
 */
final class RunFollower implements RunFeed, Feed<RunEvent> {

    /** Each stream in progress takes about eight characters of a position, which must fit in a request's header. */
    static final int MOST_OPEN = 256;

    private static final int MOST_ENDED = 16;
    static final int MOST_IN_PROGRESS = MOST_OPEN + MOST_ENDED;
    private static final int SEATS = 4;
    private static final int STINT = 256;

    /** Makes the follower of one stream. */
    @FunctionalInterface
    interface Followers {
        Follower open(StreamPosition position, Pager.Source pages, ReentrantLock lock);
    }

    private static final class Member {
        final Follower feed;
        final boolean wasOpen;
        boolean seated;
        boolean usedSeat;

        /** As of the resumption, until the feed has found the stream. */
        @Nullable
        StreamInfo resumed;

        Member(Follower feed, boolean wasOpen) {
            this.feed = feed;
            this.wasOpen = wasOpen;
        }

        boolean isOpen() {
            return feed.info == null ? wasOpen : feed.info.state() == StreamState.OPEN;
        }
    }

    final RunListing listing;
    private final Signal signal = new Signal();
    private final RunPosition start;
    private final RunWatcher runs;
    private final Queries queries;
    private final Executor callbacks;
    private final SeatPages share;
    private final FollowerMemory memory;
    private final Followers followers;
    private final ReentrantLock lock = new ReentrantLock();
    private final List<Member> members = new ArrayList<>();
    private final Queue<Member> ready = new ArrayDeque<>();
    private final Queue<Member> standing = new ArrayDeque<>();
    private final Queue<Member> woken = new ConcurrentLinkedQueue<>();
    private RunStore.Mark mark;
    private long since;
    private boolean opened;

    /** Whether it has yet to wait with nothing listed, which is when it has all the members that it came for. */
    private boolean newcomer = true;

    /** What it has counted in {@link #memory}, apart from its members. */
    private long counted;

    private int seated;
    private int seatedSinceAdmission;
    private @Nullable Member current;
    private int stintLeft;

    /** The current member's last event, whose type {@link #advance()} acts on. It holds no chunk. */
    private @Nullable LazyRunEvent last;

    /** Whether {@link #peek()} has returned an event that is not yet passed. */
    private boolean offered;

    private @Nullable RuntimeException failure;

    RunFollower(
            RunPosition start,
            RunWatcher runs,
            Queries queries,
            PageFetcher pages,
            FollowerMemory memory,
            Executor callbacks,
            Followers followers) {
        this.start = start;
        this.runs = runs;
        this.queries = queries;
        this.memory = memory;
        this.callbacks = callbacks;
        this.followers = followers;
        share = new SeatPages(pages, SEATS, this::isSeatWanted);
        listing = new RunListing(runs, start, signal);
        mark = start.mark();
        since = start.since();
    }

    @Override
    public @Nullable RunEvent peek() {
        Member member = current;
        LazyRunEvent like = last;
        Chunk chunk = member == null ? null : member.feed.pager.held(member.feed.index);
        if (chunk != null && like != null) {
            offered = true;
            return new LazyRunEvent(RunEvent.Type.CHUNK, like.info(), chunk, like.origin());
        }
        lock.lock();
        try {
            if (failure != null) {
                throw failure;
            }
            return find();
        } catch (CompletionException e) {
            throw fail(queries.explain(whole(), requireNonNull(e.getCause())));
        } catch (StreamException e) {
            throw fail(e);
        } finally {
            lock.unlock();
        }
    }

    private @Nullable RunEvent find() {
        if (counted == 0) {
            requireRoom(); // Before its first query.
        }
        RunStore.Listing answer = listing.refresh();
        if (answer != null) {
            requireRoom();
            if (!opened) {
                open(answer);
            }
        }
        while (current != null || nextStint()) {
            Member member = requireNonNull(current);
            if (!offered && member.usedSeat && member.feed.needsPage() && isSeatWanted()) {
                standUp(member);
                continue;
            }
            LazyRunEvent event = eventOf(member);
            if (event == null && offered) {
                member.feed.signal.onRaise(signal::raise); // Its page was taken back, and the caller may be half-way.
                return null;
            } else if (event == null) {
                sleep(member);
            } else {
                offered = true;
                member.usedSeat = true;
                last = new LazyRunEvent(event.type(), event.info(), null, event.origin());
                return event;
            }
        }
        listing.askIfDue();
        newcomer &= !listing.isExhausted();
        return null;
    }

    /** Counts what it holds now, and fails if the node has no room for that. */
    private void requireRoom() {
        count(FollowerMemory.RUN + (long) listing.next.size() * FollowerMemory.LISTED);
        memory.requireRoom(listing.run, newcomer);
    }

    private void count(long bytes) {
        memory.add(bytes - counted);
        counted = bytes;
    }

    /** Refuses a position here if it can, since a transport can then still answer with a status. */
    private void open(RunStore.Listing answer) {
        for (Progress progress : start.streams()) {
            Head head = answer.resumed().get(progress.id());
            if (head == null && progress.index() > 0) {
                throw new StreamGoneException(
                        listing.run, "a stream of this run was deleted or has expired while it was partly delivered");
            } else if (head != null) {
                StreamPosition position = progress.in(head.info().name());
                long kept = head.chunksKeptFrom(progress.era());
                if (kept < progress.index() && !head.mayBeRepaired(progress.era())) {
                    throw StreamFeed.lost(position, kept);
                }
                StreamFeed.requireKept(position, head.info());
                Member member = join(progress, position.stream(), head.info().state() == StreamState.OPEN);
                member.resumed = head.info();
                standing.add(member);
            }
        }
        since = since < 0 ? answer.newestId() : since;
        opened = true;
    }

    /** Null if it has nothing now. If it has nothing ever, and nobody has heard of it, it has left. */
    private @Nullable LazyRunEvent eventOf(Member member) {
        Follower feed = member.feed;
        try {
            Chunk chunk = feed.peek();
            if (feed.info != null) {
                member.resumed = null;
            }
            return chunk == null && !feed.finished()
                    ? null
                    : new LazyRunEvent(
                            chunk == null ? RunEvent.Type.END : RunEvent.Type.CHUNK,
                            requireNonNull(feed.info),
                            chunk,
                            now());
        } catch (StreamEndedException e) {
            return new LazyRunEvent(RunEvent.Type.END, e.info(), null, now());
        } catch (StreamGoneException e) {
            if (!feed.vanished) {
                throw e;
            }
            StreamInfo seen = feed.info == null ? member.resumed : feed.info;
            if (seen != null && (offered || feed.index > 0)) {
                return new LazyRunEvent(RunEvent.Type.DELETED, seen, null, now());
            }
            members.remove(member);
            return null;
        }
    }

    /** Fills the seats, with one new stream for each round of those that are standing, and picks the current member. */
    private boolean nextStint() {
        for (Member member; (member = woken.poll()) != null; ) {
            (member.seated ? ready : standing).add(member);
        }
        while (seated < SEATS) {
            Member member = seatedSinceAdmission >= standing.size() && canAdmit() ? admit() : standing.poll();
            if (member == null) {
                break;
            }
            member.seated = true;
            member.usedSeat = false;
            seated++;
            seatedSinceAdmission++;
            ready.add(member);
        }
        current = ready.poll();
        stintLeft = STINT;
        return current != null;
    }

    /** A name that is used again waits until its earlier stream is known to be gone. */
    private boolean canAdmit() {
        RunStore.Listed next = listing.next.peek();
        if (next == null || members.size() >= MOST_IN_PROGRESS) {
            return false;
        }
        int ended = 0;
        for (Member member : members) {
            if (member.feed.stream.equals(next.stream())) {
                return false;
            }
            ended += member.isOpen() ? 0 : 1;
        }
        return next.open() || ended < MOST_ENDED;
    }

    private Member admit() {
        RunStore.Listed next = listing.next.remove();
        long id = next.mark().streamId();
        Member member =
                join(new Progress(id, id <= since ? StreamPosition.FIRST_KEPT : 0, 0), next.stream(), next.open());
        mark = next.mark(); // Only now, or the position of a follower that is refused would skip the stream.
        seatedSinceAdmission = -1;
        return member;
    }

    /** The run's followers share one copy of the name. */
    private Member join(Progress progress, String stream, boolean open) {
        requireRoom();
        Member member = new Member(followers.open(progress.in(stream.intern()), share, lock), open);
        members.add(member);
        return member;
    }

    private boolean isSeatWanted() {
        return seated == SEATS
                && !(standing.isEmpty() && woken.stream().allMatch(member -> member.seated) && !canAdmit());
    }

    private void sleep(Member member) {
        boolean left = member.feed.vanished;
        endStint(member, left || member.feed.isAtTail());
        if (!left) {
            member.feed.signal.onRaise(() -> {
                woken.add(member);
                signal.raise();
            });
        }
    }

    private void standUp(Member member) {
        member.feed.pager.release();
        endStint(member, true);
        standing.add(member);
    }

    private void endStint(Member member, boolean leavesSeat) {
        current = null;
        last = null;
        if (leavesSeat) {
            member.seated = false;
            seated--;
        }
    }

    @Override
    public void advance() {
        Member member = requireNonNull(current);
        boolean over = requireNonNull(last).type() != RunEvent.Type.CHUNK;
        offered = false;
        if (!over) {
            member.feed.advance();
            if (--stintLeft > 0) {
                return;
            }
        }
        lock.lock();
        try {
            endStint(member, over || member.feed.isAtTail());
            if (over) {
                members.remove(member);
            } else {
                (member.seated ? ready : standing).add(member);
            }
        } finally {
            lock.unlock();
        }
    }

    private RunPosition now() {
        List<Progress> streams = new ArrayList<>(members.size());
        for (Member member : members) {
            streams.add(new Progress(member.feed.streamId, member.feed.index, member.feed.era));
        }
        return new RunPosition(listing.run, since, mark, streams);
    }

    @Override
    public String position() {
        return (opened ? now() : start).text();
    }

    /** The run, as the errors of queries name it. */
    StreamPosition whole() {
        return StreamPosition.start(listing.run, 0);
    }

    /** Makes every later {@link #peek()} throw, unless this follower has failed already. */
    RuntimeException fail(RuntimeException error) {
        lock.lock();
        try {
            if (failure == null) {
                failure = error;
                members.forEach(member -> member.feed.close());
                listing.release();
                count(0);
                runs.remove(this);
            }
        } finally {
            lock.unlock();
        }
        signal.raise();
        return error;
    }

    @Override
    public boolean finished() {
        return false;
    }

    @Override
    public boolean isOpened() {
        return opened;
    }

    @Override
    public Signal signal() {
        return signal;
    }

    @Override
    public void whenReady(Runnable action) {
        signal.onRaise(() -> callbacks.execute(action));
    }

    @Override
    public RuntimeException interrupt() {
        return fail(Queries.interrupted(whole()));
    }

    @Override
    public void close() {
        var unused = fail(new StreamException(listing.run, "the reader was closed", null));
    }
}

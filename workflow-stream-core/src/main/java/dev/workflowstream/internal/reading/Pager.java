package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Page;
import dev.workflowstream.internal.storage.ReadStore;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * One reader's pages, of which it has two at most: the one that it reads and the next, or while it waits, the next and
 * the one after. The first page is one segment, so that the first chunk comes at once, and each later one may be eight
 * times the last. The reader's lock guards all but {@link #held}.
 */
final class Pager {

    /** Where pages come from, and how large they may be. */
    interface Source {

        PageFetcher.Fetch fetch(ReadStore.Range range, boolean joined);

        long maxBytes();

        int maxChunks();

        /** Whether a reader's second query would take neither a connection nor room that another page needs. */
        boolean canAffordGuess();

        /** Whether the reader will get to use a page that is fetched before it is needed. */
        default boolean readsAhead() {
            return true;
        }
    }

    /** What it has for the index that it has moved to. */
    private enum State {
        /** It still holds the page before, or one that was taken back. */
        LEAVING,
        /** It has asked for nothing. */
        EMPTY,
        /** The page is on its way. */
        WAITING,
        /** The page is here, or has failed. */
        ARRIVED
    }

    private static final int GROWTH = 8;

    /** A guess repeats the last segment of the page before it, which must be a small part of that page. */
    private static final int FEWEST_SEGMENTS_TO_GUESS = 8;

    private final Source pages;
    private final String stream;
    private final long direction;
    private final BooleanSupplier joined;
    private final Signal signal;
    private final ObjectMapper mapper;
    private volatile PageFetcher.@Nullable Fetch current;
    private PageFetcher.@Nullable Fetch next;

    /** Starts where {@link #next} will end if it gets all the chunks that it asked for. */
    private PageFetcher.@Nullable Fetch afterNext;

    /** The head of the last page, while pages are worth reading ahead. */
    private @Nullable Head ahead;

    private int segments = 1;
    private int chunks = 1;

    Pager(Source pages, String stream, boolean backwards, BooleanSupplier joined, Signal signal, ObjectMapper mapper) {
        this.pages = pages;
        this.stream = stream;
        this.direction = backwards ? -1 : 1;
        this.joined = joined;
        this.signal = signal;
        this.mapper = mapper;
    }

    @Nullable
    Chunk held(long index) {
        PageFetcher.Fetch fetch = current;
        Page page = fetch == null ? null : fetch.slot().page();
        return page != null && page.holds(index) ? page.chunk(index, mapper) : null;
    }

    /**
     * Moves to the page at an index, or returns null and raises the signal when it is worth asking again.
     *
     * @param end nothing is read ahead from here on
     * @throws CompletionException if the page failed
     */
    PageFetcher.@Nullable Arrival moveTo(long index, long end) {
        while (true) {
            switch (state()) {
                case LEAVING -> leave(requireNonNull(current), index);
                case EMPTY -> next = fetch(index, chunks, false);
                case WAITING -> {
                    guessAfter(requireNonNull(next).range(), end);
                    return null;
                }
                case ARRIVED -> {
                    PageFetcher.Arrival arrival = enter(requireNonNull(next), index, end);
                    if (arrival != null) {
                        return arrival;
                    }
                }
            }
        }
    }

    private State state() {
        if (current != null) {
            return State.LEAVING;
        } else if (next == null) {
            return State.EMPTY;
        }
        return next.arrival().isDone() ? State.ARRIVED : State.WAITING;
    }

    /** The database is the slower side, so it gets the page after to work on while this one travels. */
    private void guessAfter(ReadStore.Range awaited, long end) {
        boolean manySegments = segments / GROWTH >= FEWEST_SEGMENTS_TO_GUESS;
        if (afterNext == null && manySegments && !joined.getAsBoolean() && pages.canAffordGuess()) {
            afterNext = readAhead(awaited.start() + direction * awaited.maxChunks(), end, true);
        }
    }

    /** Makes a page the current one. Null if it was a wrong guess, which leaves the pager empty. */
    private PageFetcher.@Nullable Arrival enter(PageFetcher.Fetch arrived, long index, long end) {
        current = arrived;
        next = afterNext;
        afterNext = null;
        PageFetcher.Arrival arrival = arrived.arrival().join();
        Page page = arrived.slot().page();
        if (arrived.range().guess() && !fits(page, index)) {
            release();
            return null;
        }
        if (page != null && page.segmentCount() > 0) {
            planAfter(page, end);
        }
        return arrival;
    }

    /** Sizes the pages after this one, and asks for the next if it is worth reading ahead. */
    private void planAfter(Page page, long end) {
        boolean first = segments == 1;
        ahead = leavesRoom(page) && pages.readsAhead() && !joined.getAsBoolean() ? page.head() : null;
        segments = page.segmentCount() * GROWTH;
        chunks = (int) Math.min((page.endIndex() - page.firstIndex()) * GROWTH, chunksThatFit(page));
        if (ahead == null && next != null) {
            next.release();
            next = null;
        } else if (next == null && !first) { // A reader that wants only the first chunks should not pay for more.
            next = readAhead(direction < 0 ? page.firstIndex() - 1 : page.endIndex(), end, false);
        }
    }

    void release() {
        Stream.of(current, next, afterNext).filter(Objects::nonNull).forEach(PageFetcher.Fetch::release);
        current = null;
        next = null;
        afterNext = null;
        ahead = null;
    }

    /** Lets go of the current page, and makes sure that the next, if there is one, does not start beyond the index. */
    private void leave(PageFetcher.Fetch finished, long index) {
        boolean takenBack = finished.slot().page() == null;
        if (takenBack) {
            segments = 1;
            ahead = null;
        }
        finished.release();
        current = null;
        if (next == null) {
            return;
        }
        long gap = direction * (next.range().start() - index);
        // A read-ahead that failed while nobody waited says nothing about the database now.
        if ((takenBack && gap != 0) || next.arrival().isCompletedExceptionally()) {
            release();
        } else if (gap > 0) {
            afterNext = next;
            next = fetch(index, (int) Math.min(gap, chunks), false);
        }
    }

    /** Whether a reader that holds this page may hold the next as well. */
    private boolean leavesRoom(Page page) {
        return page.segmentCount() > 1 || page.memory() <= pages.maxBytes();
    }

    /** How many chunks a full page will hold if they are like this page's, with a margin for larger ones. */
    private long chunksThatFit(Page like) {
        long fit = (like.endIndex() - like.firstIndex()) * (pages.maxBytes() * 15 / 16) / Math.max(1, like.size());
        return Math.max(1, Math.min(pages.maxChunks(), fit));
    }

    /** A guess ran beside the page before it, so it may be from an earlier snapshot, or be no use. */
    private boolean fits(@Nullable Page page, long index) {
        return page != null && page.holds(index) && ahead != null && page.head().follows(ahead);
    }

    private PageFetcher.@Nullable Fetch readAhead(long index, long end, boolean guess) {
        return ahead != null && index >= 0 && index < Math.min(end, ahead.info().nextIndex())
                ? fetch(index, chunks, guess)
                : null;
    }

    private PageFetcher.Fetch fetch(long index, int maxChunks, boolean guess) {
        PageFetcher.Fetch fetch = pages.fetch(
                new ReadStore.Range(
                        stream,
                        index,
                        direction < 0,
                        Math.min(segments, maxChunks),
                        maxChunks,
                        pages.maxBytes(),
                        guess),
                joined.getAsBoolean());
        var unused = fetch.arrival().whenComplete((arrival, error) -> {
            if (error != null) {
                fetch.slot().release(); // Only a page can be taken back, so room that is reserved for none must go.
            }
            signal.raise();
        });
        return fetch;
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.internal.storage.Page;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * One reader's current page and the one it reads ahead. The first page is one segment, so that the first chunk comes at
 * once, and each later one may be eight times the last. The reader's lock guards all but {@link #held}.
 */
final class Pager {

    private static final int GROWTH = 8;

    private final Pages pages;
    private final String stream;
    private final boolean backwards;
    private final BooleanSupplier joined;
    private final Signal signal;
    private final ObjectMapper mapper;
    private volatile Pages.@Nullable Fetch current;
    private Pages.@Nullable Fetch next;
    private int segments = 1;

    Pager(Pages pages, String stream, boolean backwards, BooleanSupplier joined, Signal signal, ObjectMapper mapper) {
        this.pages = pages;
        this.stream = stream;
        this.backwards = backwards;
        this.joined = joined;
        this.signal = signal;
        this.mapper = mapper;
    }

    @Nullable
    Chunk held(long index) {
        Pages.Fetch fetch = current;
        Page page = fetch == null ? null : fetch.slot().page();
        return page != null && page.holds(index) ? page.chunk(index, mapper) : null;
    }

    /**
     * Moves to the page at an index, or returns null and raises the signal when it is worth asking again.
     *
     * @param end nothing is read ahead from here on
     * @throws CompletionException if the page failed
     */
    Pages.@Nullable Arrival turnTo(long index, long end) {
        if (current != null) {
            if (current.slot().page() == null) {
                segments = 1; // The budget took it back.
            }
            current.release();
            current = null;
            // A read-ahead that failed while nobody waited says nothing about the database now.
            if (next != null && (next.start() != index || next.arrival().isCompletedExceptionally())) {
                release();
            }
        }
        if (next == null) {
            next = fetch(index);
        }
        if (!next.arrival().isDone()) {
            return null;
        }
        Pages.Fetch arrived = next;
        current = arrived;
        next = null;
        Pages.Arrival arrival = arrived.arrival().join();
        Page page = arrived.slot().page();
        if (page != null && page.segmentCount() > 0) {
            // A reader that wants only the first chunks should not pay for more.
            boolean readAhead = segments > 1 && pages.leavesRoom(page) && !joined.getAsBoolean();
            segments = page.segmentCount() * GROWTH;
            long following = backwards ? page.firstIndex() - 1 : page.endIndex();
            if (readAhead
                    && following >= 0
                    && following < Math.min(end, page.head().info().nextIndex())) {
                next = fetch(following);
            }
        }
        return arrival;
    }

    void release() {
        if (current != null) {
            current.release();
        }
        if (next != null) {
            next.release();
        }
        current = null;
        next = null;
    }

    private Pages.Fetch fetch(long index) {
        Pages.Fetch fetch = pages.fetch(stream, index, backwards, segments, joined.getAsBoolean());
        var unused = fetch.arrival().whenComplete((arrival, error) -> {
            if (error != null) {
                fetch.slot().release(); // Only a page can be taken back, so room that is reserved for none must go.
            }
            signal.raise();
        });
        return fetch;
    }
}

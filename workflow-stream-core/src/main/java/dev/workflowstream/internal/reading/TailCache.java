package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.MemoryBudget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The segments of all tails, of which it drops the oldest to stay within a limit. They are linked to each other,
 * because a busy node adds and drops one for every row that it commits. Guarded by the lock of {@link TailRegistry}.
 */
final class TailCache {

    private final MemoryBudget budget;
    private Tail.@Nullable Cached oldest;
    private Tail.@Nullable Cached newest;

    TailCache(long limit) {
        budget = new MemoryBudget(limit);
    }

    /** Adds the segments that come next in a tail, and returns the index after them. */
    long add(Tail tail, List<Segment> segments) {
        long next = tail.view().nextIndex();
        for (Segment segment : segments) {
            Tail.Cached added = tail.add(next, segment);
            link(newest, added);
            link(added, null);
            budget.add(added.memory);
            next += segment.count();
        }
        while (budget.isExceeded()) {
            forget(requireNonNull(requireNonNull(oldest).tail().evictOldest()));
        }
        return next;
    }

    void remove(Tail tail) {
        for (Tail.Cached evicted; (evicted = tail.evictOldest()) != null; ) {
            forget(evicted);
        }
    }

    long used() {
        return budget.used();
    }

    private void forget(Tail.Cached evicted) {
        link(evicted.older, evicted.newer);
        evicted.older = null;
        evicted.newer = null;
        budget.add(-evicted.memory);
    }

    private void link(Tail.@Nullable Cached older, Tail.@Nullable Cached newer) {
        if (older == null) {
            oldest = newer;
        } else {
            older.newer = newer;
        }
        if (newer == null) {
            newest = older;
        } else {
            newer.older = older;
        }
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.storage.Segment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The segments of all tails, of which it drops the oldest to stay within a limit. Guarded by the lock of {@link Tails}.
 */
final class TailCache {

    private final long limit;
    private final Set<Tail.Cached> oldestFirst = new LinkedHashSet<>();
    private long used;

    TailCache(long limit) {
        this.limit = limit;
    }

    /** Adds the segments that come next in a tail, and returns the index after them. */
    long add(Tail tail, List<Segment> segments) {
        long next = tail.view().nextIndex();
        for (Segment segment : segments) {
            Tail.Cached entry = tail.new Cached(next, segment);
            tail.segments.put(next, entry);
            oldestFirst.add(entry);
            used += entry.memory();
            next += segment.count();
        }
        while (used > limit) {
            evict(oldestFirst.iterator().next());
        }
        return next;
    }

    void remove(Tail tail) {
        tail.segments.values().forEach(this::evict);
    }

    long used() {
        return used;
    }

    private void evict(Tail.Cached entry) {
        oldestFirst.remove(entry);
        used -= entry.memory();
        entry.evict();
    }
}

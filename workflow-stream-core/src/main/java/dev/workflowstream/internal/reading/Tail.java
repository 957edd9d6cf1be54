package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.Deadline;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * The live end of one stream on this node: its latest committed segments, which all its followers share. Followers read
 * it without a lock. Everything else happens under the lock of {@link TailRegistry}.
 */
final class Tail {

    /** An id of 0 stands for a stream that does not exist yet. */
    record Key(String stream, long id) {}

    /**
     * What followers see.
     *
     * @param nextIndex the index after the last segment that was cached, which may lag behind the info
     * @param ending set once this tail is of no more use
     */
    record View(
            @Nullable StreamInfo info,
            long nextIndex,
            @Nullable Ending ending) {}

    /** Why followers must leave. */
    @FunctionalInterface
    interface Ending {

        Ending ASK_AGAIN = position -> null;

        /** The error for a follower, or null if it should ask for its own page. */
        @Nullable
        RuntimeException errorFor(StreamPosition position);
    }

    final Key key;
    final long era;

    /** It has no object for each entry. */
    final Set<Signal> followers = Collections.newSetFromMap(new IdentityHashMap<>(1));

    /** The most chunks that this node has seen in the stream. A head with fewer means that some were lost. */
    long knownChunks;

    /** Set while a producer on this node has just written the stream, and nothing has hinted at any other change. */
    @Nullable
    Deadline currentUntil;

    /** Set while the database cannot say how the stream stands: how long its followers wait for that. */
    @Nullable
    Deadline answerDue;

    private volatile View view;
    private volatile @Nullable Cached oldest;
    private volatile @Nullable Cached newest;

    Tail(Key key, @Nullable StreamInfo info, long era) {
        this.key = key;
        this.era = era;
        this.view = new View(info, info == null ? 0 : info.nextIndex(), null);
    }

    boolean isKnownCurrent() {
        return currentUntil != null && !currentUntil.passed();
    }

    View view() {
        return view;
    }

    void show(View newView) {
        view = newView;
    }

    /** The cached segment that would hold an index. A follower passes the one it last got, which spares the search. */
    @Nullable
    Cached find(long index, @Nullable Cached lastFound) {
        Cached found = newest;
        if (found == null || found.firstIndex > index) {
            found = lastFound != null && lastFound.segment != null ? lastFound : oldest;
        }
        for (Cached next; found != null && (next = found.next) != null && next.firstIndex <= index; ) {
            found = next;
        }
        return found;
    }

    Cached add(long firstIndex, Segment segment) {
        Cached added = new Cached(firstIndex, segment);
        if (newest == null) {
            oldest = added;
        } else {
            newest.next = added;
        }
        newest = added;
        return added;
    }

    /** Null if it has none. A follower that still has the one returned holds no chunks through it. */
    @Nullable
    Cached evictOldest() {
        Cached evicted = oldest;
        if (evicted != null) {
            oldest = evicted.next;
            newest = oldest == null ? null : newest;
            evicted.segment = null;
            evicted.decoded = null;
            evicted.next = null;
        }
        return evicted;
    }

    /** A segment in the cache, decoded by the first follower that needs it. */
    final class Cached {

        final long memory;

        /** Its neighbours in age among the segments of all tails, which are {@link TailCache}'s to set. */
        @Nullable
        Cached older;

        @Nullable
        Cached newer;

        private final long firstIndex;
        private volatile @Nullable Segment segment;
        private volatile Segment.@Nullable Decoded decoded;
        private volatile @Nullable Cached next;

        private Cached(long firstIndex, Segment segment) {
            this.firstIndex = firstIndex;
            this.segment = segment;
            this.memory = segment.memory() + segment.length() + 160;
        }

        Tail tail() {
            return Tail.this;
        }

        /** Null if it does not hold that index, or has been evicted. */
        @Nullable
        Chunk chunk(long index, ObjectMapper mapper) {
            Segment.Decoded chunks = decoded;
            Segment stored = segment;
            if (chunks == null && stored != null) {
                chunks = stored.decode(key.stream(), firstIndex);
                decoded = chunks;
                if (segment == null) {
                    decoded = null; // Evicted meanwhile.
                }
            }
            return chunks != null && chunks.holds(index) ? chunks.chunk(index, mapper) : null;
        }
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.support.Deadline;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * The live end of one stream on this node: its latest committed segments, which all its followers share. Followers read
 * it without a lock. Everything else happens under the lock of {@link Tails}.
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
    final Set<Signal> followers = new HashSet<>();
    final ConcurrentSkipListMap<Long, Cached> segments = new ConcurrentSkipListMap<>();

    /** The most chunks that this node has seen in the stream. A head with fewer means that some were lost. */
    long knownChunks;

    /** Set while a producer on this node has just written the stream, and nothing has hinted at any other change. */
    @Nullable
    Deadline currentUntil;

    private volatile View view;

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

    @Nullable
    Chunk chunk(long index, ObjectMapper mapper) {
        Map.Entry<Long, Cached> entry = segments.floorEntry(index);
        Segment.Decoded decoded = entry == null ? null : entry.getValue().decoded();
        return decoded != null && decoded.holds(index) ? decoded.chunk(index, mapper) : null;
    }

    /** A segment in the cache, decoded by the first follower that needs it. */
    final class Cached {

        final long firstIndex;
        private final Segment segment;
        private volatile Segment.@Nullable Decoded decoded;

        Cached(long firstIndex, Segment segment) {
            this.firstIndex = firstIndex;
            this.segment = segment;
        }

        long memory() {
            return segment.memory() + segment.length() + 160;
        }

        void evict() {
            segments.remove(firstIndex);
        }

        private Segment.Decoded decoded() {
            Segment.Decoded result = decoded;
            if (result == null) {
                result = segment.decode(key.stream(), firstIndex);
                decoded = result;
            }
            return result;
        }
    }
}

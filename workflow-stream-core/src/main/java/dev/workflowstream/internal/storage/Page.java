package dev.workflowstream.internal.storage;

import dev.workflowstream.Chunk;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * A head and consecutive segments from one snapshot. Segments stay compressed until a chunk is asked for, and only the
 * one in use is kept decoded. One thread at a time may ask for chunks.
 */
public final class Page {

    private final Head head;
    private final long start;
    private final List<Segment> segments;
    /** The first index of each segment, and the index after the last. */
    private final long[] bounds;

    private final long memory;
    private int current;
    private Segment.@Nullable Decoded decoded;

    Page(Head head, long start, long firstIndex, List<Segment> segments) {
        this.head = head;
        this.start = start;
        this.segments = segments;
        this.bounds = new long[segments.size() + 1];
        bounds[0] = firstIndex;
        long total = 0;
        for (int i = 0; i < segments.size(); i++) {
            bounds[i + 1] = bounds[i] + segments.get(i).count();
            total += segments.get(i).memory();
        }
        this.memory = total;
    }

    public Head head() {
        return head;
    }

    /** The index that was asked for, resolved if it was negative. */
    public long start() {
        return start;
    }

    public long firstIndex() {
        return bounds[0];
    }

    /** The index after its last chunk. */
    public long endIndex() {
        return bounds[bounds.length - 1];
    }

    public int segmentCount() {
        return segments.size();
    }

    public long memory() {
        return memory;
    }

    public boolean holds(long index) {
        return index >= firstIndex() && index < endIndex();
    }

    /** The chunk at an index that it holds. */
    public Chunk chunk(long index, ObjectMapper mapper) {
        Segment.Decoded segment = decoded;
        if (segment == null || !segment.holds(index)) {
            while (index >= bounds[current + 1]) {
                current++;
            }
            while (index < bounds[current]) {
                current--;
            }
            segment = segments.get(current).decode(head.info().name(), bounds[current]);
            decoded = segment;
        }
        return segment.chunk(index, mapper);
    }
}

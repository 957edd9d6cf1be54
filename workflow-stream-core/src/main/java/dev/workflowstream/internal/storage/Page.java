package dev.workflowstream.internal.storage;

import dev.workflowstream.Chunk;
import java.util.List;
import tools.jackson.databind.ObjectMapper;

/**
 * A head and consecutive segments from one snapshot. The thread that fetched them has decompressed them, while the
 * reader was busy with the page before. One thread at a time may ask for chunks.
 */
public final class Page {

    private final Head head;
    private final long start;
    private final long firstIndex;
    private final long firstKept;
    private final long endIndex;
    private final Segment.Decoded[] segments;
    private long size;
    private long memory;
    private int current;

    Page(Head head, long start, long firstIndex, List<Segment> stored) {
        this.head = head;
        this.start = start;
        this.firstIndex = firstIndex;
        this.firstKept = Math.max(firstIndex, head.info().firstIndex());
        this.segments = new Segment.Decoded[stored.size()];
        long index = firstIndex;
        for (int i = 0; i < segments.length; i++) {
            Segment segment = stored.get(i);
            segments[i] = segment.decode(head.info().name(), index);
            index += segment.count();
            size += segment.size();
            memory += segment.memory();
        }
        this.endIndex = index;
    }

    public Head head() {
        return head;
    }

    /** The index that was asked for, resolved if it was negative. */
    public long start() {
        return start;
    }

    public long firstIndex() {
        return firstIndex;
    }

    /** The index after its last chunk. */
    public long endIndex() {
        return endIndex;
    }

    public int segmentCount() {
        return segments.length;
    }

    /** The bytes in its chunks. */
    public long size() {
        return size;
    }

    public long memory() {
        return memory;
    }

    /** Its first segment may begin with trimmed chunks, which do not count. */
    public boolean holds(long index) {
        return index >= firstKept && index < endIndex;
    }

    /** The chunk at an index that it holds. */
    public Chunk chunk(long index, ObjectMapper mapper) {
        while (!segments[current].holds(index)) {
            current += index < segments[current].firstIndex() ? -1 : 1;
        }
        return segments[current].chunk(index, mapper);
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.MemoryBudget;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/**
 * Keeps a node's producers within {@code memory.producers}, give or take one item each. Half is for chunks that are not
 * stored yet, and half for stored ones that are kept in case the database loses them. Any thread may call.
 */
final class ProducerMemory {

    /** What a segment takes besides its stored form. */
    private static final int OVERHEAD = 56;

    private static final int FEWEST_TO_REPACK = 8;
    private static final long MOST_TO_REPACK = 256 * 1024;
    private static final long SMALL = 4096;

    private final MemoryBudget unstored;
    private final MemoryBudget kept;
    private final AtomicInteger keepers = new AtomicInteger();

    /** Without a setting, it is a quarter of the heap, up to 64 MB. */
    ProducerMemory(@Nullable DataSize setting) {
        long limit = setting == null ? Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 4) : setting.toBytes();
        unstored = new MemoryBudget(limit / 2);
        kept = new MemoryBudget(limit / 2);
    }

    long used() {
        return unstored.used() + kept.used();
    }

    /** Counts bytes that are not stored yet, and returns whether there is room for more. */
    boolean addUnstored(long bytes) {
        unstored.add(bytes);
        return !unstored.isFull();
    }

    /** Whether the chunks of ended streams should go, before those of open ones have to. */
    boolean isNearlyFull() {
        return kept.used() > kept.limit() / 4 * 3;
    }

    /** The last segments that one producer has stored. Guarded by the lock of its lane. */
    final class Kept {

        /** What the producer itself takes. */
        private static final int BASE = 768;

        private final Deque<Segment> segments = new ArrayDeque<>(4);
        private long bytes;
        private long fixedBytes;
        private boolean released;

        /** How many segments the database had when they were repacked here. It has them until it takes the end. */
        private int repackedFrom;

        Kept() {
            keepers.incrementAndGet();
            count(BASE);
        }

        void add(List<Segment> stored) {
            if (!released) {
                segments.addAll(stored);
                count(weight(stored));
                trim();
            }
        }

        /** Counts what the producer must keep until it is released, whatever its share is. */
        void addFixed(long size) {
            if (!released) {
                fixedBytes += size;
                kept.add(size);
            }
        }

        /** Drops the oldest while it has more than its share. A quarter is the most that one producer gets. */
        void trim() {
            while (!segments.isEmpty()
                    && (bytes > kept.limit() / 4 || (kept.isExceeded() && bytes > kept.limit() / keepers.get()))) {
                count(-weight(List.of(segments.removeFirst())));
            }
        }

        /** Removes so many last chunks and returns them. Null if it lacks any. */
        @Nullable
        List<Segment> takeLast(long chunks) {
            List<Segment> taken = new ArrayList<>();
            while (chunks > 0 && !segments.isEmpty()) {
                if (segments.getLast().count() > chunks) {
                    splitLast((int) chunks);
                }
                chunks -= segments.getLast().count();
                taken.add(segments.removeLast());
            }
            count(-weight(taken));
            Collections.reverse(taken);
            return chunks == 0 ? taken : null;
        }

        /** The database may have kept only a part of a segment that was repacked. */
        private void splitLast(int lastChunks) {
            Segment whole = segments.removeLast();
            List<byte[]> all = whole.decode("", 0).copies();
            List<Segment> parts = new ArrayList<>(Segment.pack(all.subList(0, all.size() - lastChunks)));
            parts.addAll(Segment.pack(all.subList(all.size() - lastChunks, all.size())));
            segments.addAll(parts);
            count(weight(parts) - weight(List.of(whole)));
        }

        /**
         * Packs its chunks anew and returns them, if it has exactly so many, they are few enough and in enough
         * segments. Otherwise returns nothing.
         */
        List<Segment> repack(long chunks) {
            List<Segment> small = List.copyOf(segments);
            int rows = Math.max(small.size(), repackedFrom);
            if (rows < FEWEST_TO_REPACK
                    || Segment.count(small) != chunks
                    || chunks > MOST_TO_REPACK // Empty ones have no size.
                    || small.stream().mapToLong(Segment::size).sum() > Math.min(MOST_TO_REPACK, rows * SMALL)) {
                return List.of();
            }
            repackedFrom = rows;
            List<byte[]> all = new ArrayList<>((int) chunks);
            small.forEach(segment -> all.addAll(segment.decode("", 0).copies()));
            List<Segment> packed = Segment.pack(all);
            segments.clear();
            segments.addAll(packed);
            count(weight(packed) - weight(small));
            return packed;
        }

        void release() {
            if (!released) {
                released = true;
                segments.clear();
                count(-bytes);
                kept.add(-fixedBytes);
                keepers.decrementAndGet();
            }
        }

        private void count(long change) {
            bytes += change;
            kept.add(change);
        }
    }

    private static long weight(List<Segment> segments) {
        return Segment.length(segments) + (long) OVERHEAD * segments.size();
    }
}

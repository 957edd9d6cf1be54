package dev.workflowstream.protocol;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pages of responses that are being sent. They stay within a limit, give or take one page, because the oldest are
 * taken back to make room; a response that loses its page reads the rest again. So clients that have stopped reading
 * hold a bounded amount together, and slow nobody else. Any thread may call.
 */
final class HeldPages {

    private static final int CHUNK_OVERHEAD = 40;

    /** A page keeps the whole of its first and last segments. */
    private static final int PAGE_OVERHEAD = 128 * 1024;

    private final long limit;
    private final Set<Held> held = new LinkedHashSet<>();
    private long used;

    HeldPages(long limit) {
        this.limit = limit;
    }

    synchronized Held hold(ChunkPage page, long bytes) {
        Held added =
                new Held(page, bytes + (long) CHUNK_OVERHEAD * page.chunks().size() + PAGE_OVERHEAD);
        while (!held.isEmpty() && used + added.weight > limit) {
            held.iterator().next().release();
        }
        held.add(added);
        used += added.weight;
        return added;
    }

    /** One page, which can vanish at any moment. */
    final class Held {

        private final StreamInfo info;
        private final long weight;
        private volatile @Nullable ChunkPage page;

        private Held(ChunkPage page, long weight) {
            this.info = page.info();
            this.page = page;
            this.weight = weight;
        }

        ChunkFeed feed(StreamReader reader, StreamPosition start) {
            return new PrefetchedFeed(this, reader, start);
        }

        StreamInfo info() {
            return info;
        }

        /** Null past the page's end, and once the page has been taken back. */
        @Nullable
        Chunk chunk(long index) {
            ChunkPage current = page;
            return current == null || index >= current.nextIndex()
                    ? null
                    : current.chunks()
                            .get((int) (index - current.chunks().get(0).index()));
        }

        void release() {
            synchronized (HeldPages.this) {
                page = null;
                if (held.remove(this)) {
                    used -= weight;
                }
            }
        }
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.Context;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads the chunks that a stream had at the first page, in either direction. */
final class HistoryFeed extends StreamFeed {

    /** The first index that was kept then, or -1 until that is known. */
    private long first = -1;

    HistoryFeed(
            Context context,
            Queries queries,
            PageFetcher pages,
            StreamPosition start,
            boolean backwards,
            BooleanSupplier joined) {
        super(context, queries, pages, start, backwards, joined, new ReentrantLock());
    }

    @Override
    @Nullable
    Chunk find() {
        while (info == null || (index >= first && index < end)) {
            Chunk chunk = pager.held(index);
            if (chunk != null || seekPage() == null) {
                return chunk;
            }
            if (info == null) {
                throw new StreamNotFoundException(stream);
            }
            first = first < 0 ? info.firstIndex() : first;
            end = Math.min(end, info.nextIndex());
        }
        finish();
        return null;
    }

    @Override
    long knownChunks() {
        return info == null ? 0 : end;
    }
}

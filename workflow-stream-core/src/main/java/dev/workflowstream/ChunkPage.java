package dev.workflowstream;

import java.util.List;

/**
 * Consecutive chunks, and their stream as of the same moment.
 *
 * @param info the stream
 * @param chunks in order; empty only at or past the tail
 * @param nextIndex where the next page starts
 */
public record ChunkPage(StreamInfo info, List<Chunk> chunks, long nextIndex) {

    /** Whether more chunks were stored already. An open stream may get more either way. */
    public boolean hasMore() {
        return nextIndex < info.nextIndex();
    }

    /** The stream's state. */
    public StreamState state() {
        return info.state();
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import java.time.Duration;
import java.util.Optional;

/** The cursor over one stream. */
final class StreamCursor extends Cursor<Chunk> implements ChunkCursor {

    private final StreamFeed feed;

    StreamCursor(StreamFeed feed) {
        super(feed);
        this.feed = feed;
    }

    @Override
    public Poll poll(Duration timeout) {
        Optional<Chunk> chunk = nextWithin(timeout);
        return new Poll(chunk, chunk.isEmpty() && feed.finished());
    }

    @Override
    public StreamState state() {
        return feed.info().map(StreamInfo::state).orElse(StreamState.OPEN);
    }

    @Override
    public StreamPosition position() {
        return feed.position();
    }
}

package dev.workflowstream.web.spi;

import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.function.BiFunction;

/** What to do with a request: answer it at once, or follow a stream. */
public sealed interface Plan permits Reply, Plan.Follow {

    /** Follow from a position, in a wire format, with the feed that {@code source} opens. */
    record Follow(StreamPosition position, Framing framing, BiFunction<StreamReader, StreamPosition, ChunkFeed> source)
            implements Plan {

        public Follow(StreamPosition position, Framing framing) {
            this(position, framing, StreamReader::feed);
        }
    }
}

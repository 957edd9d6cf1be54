package dev.workflowstream.web.spi;

import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What to do with a request: answer it at once, or follow a stream, a run or a module's feed. */
public sealed interface Plan permits Reply, Plan.Follow, Plan.FollowRun, Plan.Relay {

    /** Send {@code head}, and then a module's own frames, to a client that comes back by itself. */
    record Relay(Reply head, FrameFeed feed) implements Plan {}

    /**
     * Send {@code head}, and then a run's server-sent events from a position, or from its beginning if that is null.
     */
    record FollowRun(String run, @Nullable String position, boolean showsReason, Reply head) implements Plan {}

    /** Follow from a position, in a wire format, with the feed that {@code source} opens. */
    record Follow(StreamPosition position, Framing framing, BiFunction<StreamReader, StreamPosition, ChunkFeed> source)
            implements Plan {

        public Follow(StreamPosition position, Framing framing) {
            this(position, framing, StreamReader::feed);
        }
    }
}

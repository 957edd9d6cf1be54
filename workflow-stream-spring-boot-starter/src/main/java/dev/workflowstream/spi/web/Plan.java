package dev.workflowstream.spi.web;

import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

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

    /** The body of a response that is more than one stream. One thread at a time calls it, and it never blocks. */
    interface FrameFeed {

        /**
         * Comes first, and only if the response is sent.
         *
         * @param wake for any thread to run, whenever {@link #next()} is worth calling again
         */
        void start(Runnable wake);

        /**
         * Whole frames, or null if none are at hand. It is called once the last ones have been sent, and before each
         * heartbeat.
         */
        @Nullable
        Frames next();

        /** Whether the response ends, now that {@link #next()} has returned null. */
        boolean finished();

        void close();
    }

    /**
     * The id of the event that a request resumes after. The header comes first: a browser sends the newest id in it, and
     * keeps the URL that it began with.
     */
    static @Nullable String lastEventId(
            Function<String, @Nullable String> headers, Function<String, @Nullable String> parameters) {
        String header = headers.apply("Last-Event-ID");
        String id = StringUtils.hasText(header) ? header : parameters.apply("lastEventId");
        return StringUtils.hasText(id) ? id.strip() : null;
    }
}

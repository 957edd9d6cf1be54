package dev.workflowstream.spi.web;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.web.Frames.Encoding;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The wire format of one response. One thread at a time calls it, and it never blocks. */
public interface Framing {

    /**
     * The response's head and first frames, once the stream is found. May throw to refuse the stream, or return null to
     * be asked again when the stream has moved or {@link #timeIsUp()}.
     */
    @Nullable
    Reply open(StreamInfo info, StreamPosition position);

    /**
     * A head that can go out before the stream is found, so that heartbeats can follow, or null if there is none. After
     * it only the frames of {@link #open} are sent, and an error goes to {@link #interrupt}.
     */
    default @Nullable Reply earlyHead() {
        return null;
    }

    /** The whole response, if the stream could not be opened. */
    Reply refuse(RuntimeException error);

    /** The chunks from this position on are of its {@link StreamPosition#era()}. Comes before the first chunk, too. */
    default void enterEra(StreamPosition position) {}

    /** Whether the client comes back by itself. If not, a node that is shutting down serves it while it drains. */
    default boolean isResumable() {
        return true;
    }

    /** Starts a chunk's frame, and says how its bytes go in. */
    Encoding beginChunk(long index, Frames out);

    void endChunk(long index, Frames out);

    /** No chunk is at hand, so whatever was held back for the next one must go out now. */
    default void pause(StreamInfo info, Frames out) {}

    /** Adds what keeps clients and proxies from closing a quiet response. */
    default void heartbeat(Frames out) {
        out.addHeartbeat();
    }

    /** Whether the response ends before this chunk, although the stream may go on. */
    default boolean endsBefore(long index) {
        return false;
    }

    /** How long after the response begins {@link #timeIsUp()} is called, or null for never. */
    default @Nullable Duration timeLimit() {
        return null;
    }

    /** Called once. The framing is then asked again what it was asked last. */
    default void timeIsUp() {}

    /** The last frames: after the last chunk of a stream that ended in any way, or where {@link #endsBefore} says. */
    void end(StreamInfo info, Frames out);

    /** The last frames of a response that cannot go on. Returns false to cut the connection after them. */
    boolean interrupt(RuntimeException error, Frames out);
}

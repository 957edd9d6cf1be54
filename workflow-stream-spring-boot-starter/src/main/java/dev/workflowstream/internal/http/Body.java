package dev.workflowstream.internal.http;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.web.spi.Encoding;
import dev.workflowstream.web.spi.Frames;
import dev.workflowstream.web.spi.Framing;
import dev.workflowstream.web.spi.Reply;
import java.lang.ref.SoftReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Turns a feed into frames. Between calls it keeps how far into a chunk it is, and a large chunk only softly, so a
 * client that has stopped reading holds nothing that the node cannot take back. One thread at a time.
 */
final class Body {

    enum State {
        OPEN,
        ENDED,
        CUT
    }

    /** A smaller chunk is soon sent, and would keep its neighbours in memory. */
    private static final int LARGE_CHUNK = 256 * 1024;

    private final ChunkFeed feed;
    private final Framing framing;
    private State state = State.OPEN;
    private @Nullable Encoding encoding;
    private int offset;
    private long era;

    /** The feed's page may be taken back many times while a slow client takes one large chunk. */
    private @Nullable SoftReference<Chunk> halfSent;

    private volatile @Nullable Deadline limit;

    Body(ChunkFeed feed, Framing framing) {
        this.feed = feed;
        this.framing = framing;
        Duration timeLimit = framing.timeLimit();
        this.limit = timeLimit == null ? null : Deadline.after(timeLimit);
    }

    /** The head of the response, or null while the stream has not been found. */
    @Nullable
    Reply open(@Nullable RuntimeException stop) {
        tellIfTimeIsUp();
        try {
            if (stop != null) {
                throw stop;
            }
            try {
                var unused = feed.peek();
            } catch (StreamEndedException ended) {
                // It opened well enough. The next peek says this again.
            }
            return feed.info().map(info -> framing.open(info, feed.position())).orElse(null);
        } catch (RuntimeException e) {
            state = State.ENDED;
            return framing.refuse(e);
        }
    }

    /** Adds what is at hand, until there are about {@code size} bytes. */
    void fill(Frames out, int size) {
        tellIfTimeIsUp();
        try {
            while (state == State.OPEN && out.size() < size) {
                if (encoding == null && framing.endsBefore(feed.position().index())) {
                    end(feed.info().orElseThrow(), out);
                    return;
                }
                Chunk chunk = current();
                if (chunk != null) {
                    addSlice(chunk, out, size);
                } else if (feed.finished()) {
                    end(feed.info().orElseThrow(), out);
                } else {
                    if (encoding == null) {
                        framing.pause(feed.info().orElseThrow(), out);
                    }
                    return;
                }
            }
        } catch (StreamEndedException e) {
            end(e.info(), out);
        } catch (RuntimeException e) {
            interrupt(e, out);
        }
    }

    void interrupt(RuntimeException error, Frames out) {
        if (state == State.OPEN) {
            // Any frame now would end the one that is half sent, and the client would take it for a whole chunk.
            state = encoding == null && framing.interrupt(error, out) ? State.ENDED : State.CUT;
        }
    }

    void heartbeat(Frames out) {
        if (state == State.OPEN && encoding == null) {
            framing.heartbeat(out);
        }
    }

    /** Any thread may call this one. */
    boolean isDue() {
        Deadline current = limit;
        return current != null && current.passed();
    }

    State state() {
        return state;
    }

    ChunkFeed feed() {
        return feed;
    }

    private @Nullable Chunk current() {
        Chunk kept = halfSent == null ? null : halfSent.get();
        return kept != null ? kept : feed.peek();
    }

    private void tellIfTimeIsUp() {
        if (isDue()) {
            limit = null;
            framing.timeIsUp();
        }
    }

    private void addSlice(Chunk chunk, Frames out, int size) {
        if (encoding == null) {
            StreamPosition position = feed.position();
            if (position.era() != era) {
                era = position.era();
                framing.enterEra(position);
            }
            encoding = framing.beginChunk(chunk.index(), out);
            halfSent = chunk.size() > LARGE_CHUNK ? new SoftReference<>(chunk) : null;
        }
        byte[] slice = new byte[Math.min(chunk.size() - offset, Math.max(256, size - out.size()))];
        chunk.buffer().get(offset, slice);
        offset += encoding.encode(slice, offset + slice.length < chunk.size(), out);
        if (offset == chunk.size()) {
            framing.endChunk(chunk.index(), out);
            feed.advance();
            encoding = null;
            halfSent = null;
            offset = 0;
        }
    }

    private void end(StreamInfo info, Frames out) {
        framing.end(info, out);
        state = State.ENDED;
    }
}

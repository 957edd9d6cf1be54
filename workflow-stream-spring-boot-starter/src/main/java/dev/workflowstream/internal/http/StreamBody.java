package dev.workflowstream.internal.http;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Framing;
import dev.workflowstream.spi.web.Reply;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;

/** The body that follows one stream, in any framing. */
final class StreamBody extends Body {

    private final ChunkFeed feed;
    private final Framing framing;
    private final ConcurrentLruCache<String, Boolean> missed;
    private long era;

    private volatile @Nullable Deadline limit;

    StreamBody(ChunkFeed feed, Framing framing, ConcurrentLruCache<String, Boolean> missed) {
        this.missed = missed;
        this.feed = real(feed);
        this.framing = framing;
        Duration timeLimit = framing.timeLimit();
        this.limit = timeLimit == null ? null : Deadline.after(timeLimit);
    }

    @Override
    @Nullable
    Reply tryToOpen() {
        tellIfTimeIsUp();
        try {
            var unused = feed.peek();
        } catch (StreamEndedException ended) {
            // It opened well enough. The next peek says this again.
        }
        feed.info().map(StreamInfo::name).filter(missed::contains).ifPresent(missed::remove);
        return feed.info().map(info -> framing.open(info, feed.position())).orElse(null);
    }

    @Override
    Reply refuse(RuntimeException error) {
        return framing.refuse(error);
    }

    /** Only a status stops a client from coming back, so the head waits for a stream that has been missed before. */
    @Override
    @Nullable
    Reply earlyHead() {
        return missed.contains(feed.position().stream()) ? null : framing.earlyHead();
    }

    @Override
    void fill(Frames out, int size) {
        tellIfTimeIsUp();
        try {
            while (state == State.OPEN && finishOpening(out) && out.size() < size) {
                if (!isMidChunk() && framing.endsBefore(feed.position().index())) {
                    end(feed.info().orElseThrow(), out);
                    return;
                }
                Chunk chunk = current();
                if (chunk != null) {
                    addChunk(chunk, out, size);
                } else if (feed.finished()) {
                    end(feed.info().orElseThrow(), out);
                } else {
                    if (!isMidChunk()) {
                        framing.pause(feed.info().orElseThrow(), out);
                    }
                    return;
                }
            }
        } catch (StreamEndedException e) {
            end(e.info(), out);
        } catch (StreamNotFoundException e) {
            var unused = missed.get(feed.position().stream());
            interrupt(e, out);
        } catch (RuntimeException e) {
            interrupt(e, out);
        }
    }

    @Override
    boolean addInterruption(RuntimeException error, Frames out) {
        return framing.interrupt(error, out);
    }

    @Override
    void addHeartbeat(Frames out) {
        framing.heartbeat(out);
    }

    @Override
    boolean isDue() {
        Deadline current = limit;
        return current != null && current.passed();
    }

    @Override
    StreamPosition position() {
        return feed.position();
    }

    @Override
    void whenReady(Runnable action) {
        feed.whenReady(action);
    }

    @Override
    void close() {
        feed.close();
    }

    private @Nullable Chunk current() {
        Chunk kept = halfSent();
        return kept != null ? kept : feed.peek();
    }

    private void tellIfTimeIsUp() {
        if (isDue()) {
            limit = null;
            framing.timeIsUp();
        }
    }

    private void addChunk(Chunk chunk, Frames out, int size) {
        if (!isMidChunk()) {
            StreamPosition position = feed.position();
            if (position.era() != era) {
                era = position.era();
                framing.enterEra(position);
            }
            begin(chunk, framing.beginChunk(chunk.index(), out));
        }
        if (addSlice(chunk, out, size)) {
            framing.endChunk(chunk.index(), out);
            feed.advance();
        }
    }

    private void end(StreamInfo info, Frames out) {
        framing.end(info, out);
        state = State.ENDED;
    }
}

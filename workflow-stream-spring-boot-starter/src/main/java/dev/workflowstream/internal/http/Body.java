package dev.workflowstream.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;
import dev.workflowstream.spi.web.Reply;
import java.lang.ref.SoftReference;
import org.jspecify.annotations.Nullable;

/**
 * Turns a feed into frames. Between calls it keeps how far into a chunk it is, and a large chunk only softly, so a
 * client that has stopped reading holds nothing that the node cannot take back. One thread at a time.
 */
abstract class Body {

    enum State {
        OPEN,
        ENDED,
        CUT
    }

    /** A smaller chunk is soon sent, and would keep its neighbours in memory. */
    private static final int LARGE_CHUNK = 256 * 1024;

    State state = State.OPEN;
    private boolean opened;
    private @Nullable Encoding encoding;
    private int offset;

    /** The feed's page may be taken back many times while a slow client takes one large chunk. */
    private @Nullable SoftReference<Chunk> halfSent;

    /** Only a mock returns null, and its response would never end. */
    static <F> F real(@Nullable F feed) {
        return requireNonNull(feed, "A mock cannot serve a stream. Use @AutoConfigureStreams for a real reader.");
    }

    /** The head and the first frames, or null while those are not known. Throws if there is nothing to follow. */
    abstract @Nullable Reply tryToOpen();

    /** The whole response, if it could not be opened. */
    abstract Reply refuse(RuntimeException error);

    /** A head without frames that need not wait for {@link #tryToOpen}, or null if there is none. */
    abstract @Nullable Reply earlyHead();

    /** Adds what is at hand, until there are about {@code size} bytes. */
    abstract void fill(Frames out, int size);

    /** Adds the last frames of a response that cannot go on. Returns false to cut the connection after them. */
    abstract boolean addInterruption(RuntimeException error, Frames out);

    abstract void addHeartbeat(Frames out);

    /** What an error should name. */
    abstract StreamPosition position();

    abstract void whenReady(Runnable action);

    abstract void close();

    /** Whether a time limit has passed. Any thread may call this one. */
    boolean isDue() {
        return false;
    }

    /** The head of the response, or null while that is not known. If it is {@code overdue}, an early one will do. */
    final @Nullable Reply open(@Nullable RuntimeException stop, boolean overdue) {
        try {
            if (stop != null) {
                throw stop;
            }
            Reply reply = tryToOpen();
            opened = reply != null;
            return opened || !overdue ? reply : earlyHead();
        } catch (RuntimeException e) {
            state = State.ENDED;
            return refuse(e);
        }
    }

    /** Returns whether chunks may follow. After an early head it first adds the first frames, once they are known. */
    final boolean finishOpening(Frames out) {
        Reply late = opened ? null : tryToOpen();
        if (late != null) {
            opened = true;
            out.add(late.body().array(), 0, late.body().size());
        }
        return opened;
    }

    final void interrupt(RuntimeException error, Frames out) {
        if (state == State.OPEN) {
            // Any frame now would end the one that is half sent, and the client would take it for a whole chunk.
            state = !isMidChunk() && addInterruption(error, out) ? State.ENDED : State.CUT;
        }
    }

    final void heartbeat(Frames out) {
        if (state == State.OPEN && !isMidChunk()) {
            addHeartbeat(out);
        }
    }

    final boolean isMidChunk() {
        return encoding != null;
    }

    /** The chunk that was begun, if it is large and still in memory. */
    final @Nullable Chunk halfSent() {
        return halfSent == null ? null : halfSent.get();
    }

    final void begin(Chunk chunk, Encoding itsEncoding) {
        encoding = itsEncoding;
        halfSent = chunk.size() > LARGE_CHUNK ? new SoftReference<>(chunk) : null;
    }

    /** Adds more of the chunk that was begun, and returns whether that was all of it. */
    final boolean addSlice(Chunk chunk, Frames out, int size) {
        byte[] slice = new byte[Math.min(chunk.size() - offset, Math.max(256, size - out.size()))];
        chunk.buffer().get(offset, slice);
        offset += requireNonNull(encoding).encode(slice, offset + slice.length < chunk.size(), out);
        if (offset < chunk.size()) {
            return false;
        }
        encoding = null;
        halfSent = null;
        offset = 0;
        return true;
    }
}

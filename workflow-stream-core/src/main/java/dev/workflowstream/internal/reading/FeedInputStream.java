package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A followed stream's chunks, end to end. It returns -1 only at the end of a completed stream: an error is thrown after
 * the bytes before it, and from then on. One thread at a time reads, and any thread may close.
 */
final class FeedInputStream extends InputStream {

    private final StreamFeed feed;
    private final StreamCursor cursor;
    private ByteBuffer rest = ByteBuffer.allocate(0);
    private boolean owesNewline;
    private @Nullable StreamException failure;
    private volatile boolean closed;

    FeedInputStream(StreamFeed feed) {
        this.feed = feed;
        cursor = new StreamCursor(feed);
    }

    @Override
    public int read() throws IOException {
        return awaitBytes() ? Byte.toUnsignedInt(rest.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        if (length > 0 && !awaitBytes()) {
            return -1;
        }
        int read = 0;
        while (read < length && hasBytes(false)) {
            int part = Math.min(length - read, rest.remaining());
            rest.get(target, offset + read, part);
            read += part;
        }
        return read;
    }

    @Override
    public int available() {
        return hasBytes(false) ? rest.remaining() : 0;
    }

    private boolean awaitBytes() throws IOException {
        if (closed) {
            throw new IOException("This input stream is closed");
        }
        boolean hasBytes = hasBytes(true);
        if (!hasBytes && failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
        return hasBytes;
    }

    private boolean hasBytes(boolean wait) {
        while (!rest.hasRemaining()) {
            if (owesNewline) { // Or the values 1 and 2 would read as 12.
                owesNewline = false;
                rest = ByteBuffer.wrap(new byte[] {'\n'});
            } else {
                Chunk chunk = failure == null ? nextChunk(wait) : null;
                if (chunk == null) {
                    return false;
                }
                rest = chunk.buffer();
                owesNewline =
                        feed.info().orElseThrow().kind() == ContentKind.JSON && rest.get(rest.limit() - 1) != '\n';
            }
        }
        return true;
    }

    private @Nullable Chunk nextChunk(boolean wait) {
        try {
            Chunk atHand = feed.peek();
            if (atHand != null) {
                feed.advance();
                return atHand;
            }
            return wait && cursor.hasNext() ? cursor.next() : null;
        } catch (StreamException e) {
            failure = e;
            return null;
        }
    }

    @Override
    public void close() {
        closed = true;
        cursor.close();
    }
}

package dev.workflowstream.internal.input;

import dev.workflowstream.Batch;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.internal.input.Input.Unit;
import dev.workflowstream.spi.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.CodingErrorAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into chunks of whole characters which, joined, are the text again without its byte order mark. No batch is
 * over the limit in UTF-8. It never waits for input while it has a finished chunk.
 */
final class TextCutter implements Input.Cutter {

    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final Duration LINE_FEED_WAIT = Duration.ofMillis(20);

    private final InputStream source;
    private final CharsetDecoder decoder;
    private final Unit unit;
    private final long limit;
    private final ByteBuffer undecoded = ByteBuffer.allocate(8192).flip();
    private final char[] buffer = new char[8192];
    private int position;
    private int end;

    /** What earlier reads have brought of the next chunk. */
    private final StringBuilder begun = new StringBuilder();

    private long chunkBytes;
    private long line = 1;
    private char previous;
    private boolean atStart = true;
    private boolean drained;
    private boolean over;
    private @Nullable IOException failure;

    TextCutter(InputStream source, SourceOptions options, Unit unit, long limit) {
        CodingErrorAction action =
                options.replacesMalformedBytes() ? CodingErrorAction.REPLACE : CodingErrorAction.REPORT;
        this.source = source;
        this.decoder = options.charset().newDecoder().onMalformedInput(action).onUnmappableCharacter(action);
        this.unit = unit;
        this.limit = limit;
    }

    @Override
    public @Nullable Batch next() throws IOException {
        List<String> chunks = new ArrayList<>();
        while (chunks.isEmpty() && !over) {
            if (position == end && previous == '\r' && !begun.isEmpty() && !moreIsComing()) {
                cut(position, chunks);
            } else if (position < end || fill()) {
                scan(chunks);
            } else {
                over = true;
                cut(position, chunks);
            }
        }
        if (chunks.isEmpty() && failure != null) {
            throw failure;
        }
        return chunks.isEmpty() ? null : Batch.text(chunks);
    }

    /** A read that ends in CR is either a progress line, which must be shown now, or has parted a CRLF. */
    private boolean moreIsComing() {
        return Deadline.after(LINE_FEED_WAIT).await(() -> {
            try {
                return source.available() > 0;
            } catch (IOException theReadWillTell) {
                return true;
            }
        });
    }

    /** A failure waits until the unfinished line before it has gone out. */
    private boolean fill() {
        position = 0;
        try {
            end = decode();
        } catch (IOException e) {
            failure = e;
            end = 0;
        }
        if (atStart && buffer[0] == BYTE_ORDER_MARK) {
            position = 1;
        }
        atStart = false;
        return end > 0;
    }

    /** Returns 0 at the end. An {@code InputStreamReader} would drop the text that it read along with a bad byte. */
    private int decode() throws IOException {
        CharBuffer text = CharBuffer.wrap(buffer);
        CoderResult result = decoder.decode(undecoded, text, drained);
        while (text.position() == 0 && result.isUnderflow() && !drained) {
            undecoded.compact();
            int length = source.read(undecoded.array(), undecoded.position(), undecoded.remaining());
            drained = length < 0;
            undecoded.position(undecoded.position() + Math.max(0, length)).flip();
            result = decoder.decode(undecoded, text, drained);
        }
        if (text.position() == 0 && result.isError()) {
            throw new IOException("Line " + line + " is not valid " + decoder.charset()
                    + ". Name the source's charset with SourceOptions.of, or use replacingMalformedBytes()");
        }
        return text.position();
    }

    private void scan(List<String> chunks) {
        int from = position;
        long batchBytes = chunkBytes;
        while (position < end) {
            char next = buffer[position];
            if (previous == '\r' && next != '\n' && unit == Unit.LINES) {
                from = cut(from, chunks);
            }
            int bytes = utf8Length(next);
            if (bytes > 0 && batchBytes > 0 && batchBytes + bytes > limit) {
                if (batchBytes == chunkBytes || unit == Unit.READS) {
                    from = cut(from, chunks);
                }
                break;
            }
            if (next == '\r' || (next == '\n' && previous != '\r')) {
                line++;
            }
            position++;
            previous = next;
            chunkBytes += bytes;
            batchBytes += bytes;
            if (unit == Unit.READS ? position == end : next == '\n') {
                from = cut(from, chunks);
            }
        }
        begun.append(buffer, from, position - from);
    }

    /** Ends the chunk here, and returns where the next begins. */
    private int cut(int from, List<String> chunks) {
        String chunk = new String(buffer, from, position - from);
        if (!begun.isEmpty()) {
            chunk = begun.append(chunk).toString();
            begun.setLength(0);
            begun.trimToSize();
        }
        if (!chunk.isEmpty()) {
            chunks.add(chunk);
        }
        chunkBytes = 0;
        return position;
    }

    /** A pair counts at its first half, so it is never parted. */
    private static int utf8Length(char unit) {
        if (Character.isSurrogate(unit)) {
            return Character.isHighSurrogate(unit) ? 4 : 0;
        }
        return unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    }
}

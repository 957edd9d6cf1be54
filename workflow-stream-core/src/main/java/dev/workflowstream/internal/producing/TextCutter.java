package dev.workflowstream.internal.producing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts UTF-8 into chunks of whole characters which, joined, are the text again. Malformed bytes become U+FFFD. Only a
 * value can be over the limit for a chunk or batch. It never waits for input while it has a finished chunk.
 */
final class TextCutter implements Input.Cutter {

    enum Unit {
        /** Whatever has arrived. */
        READS,
        /** A line with its ending. */
        LINES,
        /** A line that is not blank, in a batch of its own, so that one which is refused takes no other with it. */
        VALUES
    }

    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final Reader source;
    private final Unit unit;
    private final long limit;
    private final char[] buffer = new char[8192];
    private int position;
    private int end;

    /** What earlier reads have brought of the next chunk. */
    private final StringBuilder begun = new StringBuilder();

    private long chunkBytes;
    private char previous;
    private boolean atStart = true;
    private boolean over;
    private @Nullable IOException failure;

    TextCutter(InputStream source, Unit unit, long limit) {
        // A decoder reads on while more seems to be available, which a decompressing stream always claims.
        InputStream readByRead = new FilterInputStream(source) {
            @Override
            public int available() {
                return 0;
            }
        };
        this.source = new InputStreamReader(readByRead, UTF_8);
        this.unit = unit;
        // A value cannot be split, so it may run a character over, and is then refused for its size.
        this.limit = unit == Unit.VALUES ? limit + 4 : limit;
    }

    @Override
    public @Nullable Batch next() throws IOException {
        List<String> chunks = new ArrayList<>();
        while (chunks.isEmpty() && !over) {
            if (position < end || fill()) {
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

    /** A failure waits until the unfinished line before it has gone out. */
    private boolean fill() {
        position = 0;
        try {
            end = Math.max(0, source.read(buffer));
        } catch (IOException e) {
            failure = e;
            end = 0;
        }
        if (atStart && unit == Unit.VALUES && buffer[0] == BYTE_ORDER_MARK) {
            position = 1; // Windows programs write one, and it is no part of the first value.
        }
        atStart = false;
        return end > 0;
    }

    private void scan(List<String> chunks) {
        int from = position;
        long batchBytes = chunkBytes;
        while (position < end && (unit != Unit.VALUES || chunks.isEmpty())) {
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
        if (unit == Unit.VALUES ? !chunk.isBlank() : !chunk.isEmpty()) {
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

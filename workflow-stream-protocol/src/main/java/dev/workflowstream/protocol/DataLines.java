package dev.workflowstream.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Frames.Encoding;

/**
 * Text as the {@code data} lines of events. An event cannot hold a CR, so CR and CRLF become LF, also where a slice or
 * a chunk ends between the two. One thread at a time.
 */
final class DataLines implements Encoding {

    private static final byte[] NEXT_LINE = "\ndata:".getBytes(UTF_8);
    private static final byte[] SPACE = {' '};

    private boolean atLineStart;
    private boolean afterCr;

    /** The caller has written an event's first {@code data:} and nothing after it. */
    void beginEvent() {
        atLineStart = true;
    }

    @Override
    public int encode(byte[] slice, boolean more, Frames out) {
        int from = 0;
        for (int i = 0; i < slice.length; i++) {
            byte next = slice[i];
            if (next == '\n' || next == '\r') {
                out.add(slice, from, i - from);
                from = i + 1;
                if (next == '\r' || !afterCr) {
                    out.add(NEXT_LINE);
                    atLineStart = true;
                }
            } else if (atLineStart) {
                atLineStart = false;
                if (next == ' ') {
                    out.add(SPACE); // A client drops one space after the colon.
                }
            }
            afterCr = next == '\r';
        }
        out.add(slice, from, slice.length - from);
        return slice.length;
    }
}

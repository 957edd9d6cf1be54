package dev.workflowstream.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import org.springframework.http.HttpStatus;

/** A request's body as a stream that keeps what has been read, and refuses to go past a limit. One thread at a time. */
final class Upload extends InputStream {

    /** What Windows tools put before UTF-8. */
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final PushbackInputStream source;
    private final Uploads.Share room;
    private final long declared;
    private final int limit;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private int dropped;

    Upload(HttpServletRequest request, Uploads uploads) throws IOException {
        this.declared = request.getContentLengthLong();
        this.room = uploads.newShare();
        this.limit = uploads.maxBody();
        this.source = new PushbackInputStream(request.getInputStream(), BYTE_ORDER_MARK.length);
        check(declared);
    }

    /** Whether no byte was sent. Ask before reading. */
    boolean isEmpty() throws IOException {
        if (declared >= 0) {
            return declared == 0;
        }
        int first = source.read();
        if (first >= 0) {
            source.unread(first);
        }
        return first < 0;
    }

    /** Leaves a byte order mark out, if the body starts with one. Call before reading. */
    void dropByteOrderMark() throws IOException {
        byte[] first = source.readNBytes(BYTE_ORDER_MARK.length);
        if (Arrays.equals(first, BYTE_ORDER_MARK)) {
            dropped = first.length;
        } else {
            source.unread(first);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = source.read(into, offset, length);
        if (count > 0) {
            check((long) kept.size() + count);
            room.growTo((long) kept.size() + count);
            kept.write(into, offset, count);
        }
        return count;
    }

    /** Reads what is left, and returns the whole body. */
    byte[] bytes() throws IOException {
        for (byte[] buffer = new byte[4096]; read(buffer, 0, buffer.length) >= 0; ) {
            // Reading keeps it.
        }
        if (kept.size() + dropped < declared) {
            throw new IllegalStateException("A servlet filter has consumed the body of a Durable Streams request");
        }
        return kept.toByteArray();
    }

    private void check(long size) {
        if (size > limit) {
            throw new Refusal(HttpStatus.CONTENT_TOO_LARGE, "A body has at most " + limit + " bytes.");
        }
    }

    /** Gives its room back, once what was read from it is stored. */
    @Override
    public void close() {
        room.release();
    }
}

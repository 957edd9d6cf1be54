package dev.workflowstream.internal.protocol;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;

/** A request's body as a stream that keeps what has been read, and refuses to go past a limit. One thread at a time. */
final class Upload extends InputStream {

    private final PushbackInputStream source;
    private final boolean mayBeConsumed;
    private final long declared;
    private final int limit;
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

    Upload(HttpServletRequest request, int limit) throws IOException {
        this.declared = request.getContentLengthLong();
        this.limit = limit;
        check(declared);
        this.source = new PushbackInputStream(request.getInputStream());
        this.mayBeConsumed = request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null
                && WriteHeaders.isForm(request.getContentType());
    }

    /** Whether no byte was sent. Ask before reading. A form that seems empty may have been read by the container. */
    boolean isEmpty() throws IOException {
        if (declared >= 0) {
            return declared == 0;
        }
        int first = source.read();
        if (first >= 0) {
            source.unread(first);
        }
        return first < 0 && !mayBeConsumed;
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
            kept.write(into, offset, count);
        }
        return count;
    }

    /** Reads what is left, and returns the whole body. */
    byte[] bytes() throws IOException {
        for (byte[] buffer = new byte[1024]; read(buffer, 0, buffer.length) >= 0; ) {
            // Reading keeps it.
        }
        if (kept.size() < declared) {
            throw new IllegalStateException("A servlet filter has consumed the body of a Durable Streams request");
        }
        return kept.toByteArray();
    }

    private void check(long size) {
        if (size > limit) {
            throw new Refusal(HttpStatus.CONTENT_TOO_LARGE, "A body has at most " + limit + " bytes.");
        }
    }
}

package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.util.FastByteArrayOutputStream;
import tools.jackson.databind.node.ObjectNode;

/** A request's body, which is read only when a route asks. One thread at a time, which may block. */
final class RequestBody {

    /** A body up to this size is read without a reservation. */
    static final int SMALL = 64 * 1024;

    private final InputStream in;
    private final HttpHeaders headers;
    private final Room.Lease lease;
    private long memory;

    RequestBody(InputStream in, HttpHeaders headers, Room.Lease lease) {
        this.in = in;
        this.headers = headers;
        this.lease = lease;
    }

    /** What its JSON takes as a tree. */
    long memory() {
        return memory;
    }

    /**
     * Reads a JSON object. Another site's form cannot send that type.
     *
     * @param beforeLarge gets the bytes so far, when a body turns out to be large and again when that has all come. It
     *     returns true if it has admitted the caller, and throws to refuse
     */
    ObjectNode json(long limit, Predicate<byte[]> beforeLarge) {
        if (!MediaType.APPLICATION_JSON.equalsTypeAndSubtype(type())) {
            throw new Refusal(HttpStatus.UNSUPPORTED_MEDIA_TYPE, "The Content-Type must be application/json.");
        }
        try {
            InputStream limited = limitedTo(
                    limit,
                    "The body is over " + limit + " bytes. Only a chat's last message need be sent, "
                            + "and a large file can be uploaded by itself.");
            byte[] bytes = limited.readNBytes(SMALL);
            if (bytes.length == SMALL) {
                boolean admitted = beforeLarge.test(bytes);
                bytes = withRest(bytes, limited);
                if (!admitted) {
                    var unused = beforeLarge.test(bytes);
                }
            }
            memory = Room.COPIES * Json.weight(bytes);
            if (!lease.couldTake(memory)) {
                throw Refusal.tooLarge("The body has too many values to fit in the server's memory.");
            }
            lease.take(memory);
            return Json.parse(bytes);
        } catch (IOException e) {
            throw unreadable();
        }
    }

    /** The bytes as they come. It throws a {@link Refusal} with this detail once there are too many. */
    InputStream limitedTo(long limit, String detail) {
        if (headers.getContentLength() > limit) {
            throw Refusal.tooLarge(detail);
        }
        return new InputStream() {
            private long count;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] target, int offset, int length) {
                int read;
                try {
                    read = in.read(target, offset, length);
                } catch (IOException | RuntimeException e) {
                    throw unreadable();
                }
                count += Math.max(0, read);
                if (count > limit) {
                    throw Refusal.tooLarge(detail);
                }
                return read;
            }
        };
    }

    /** A client that is cut off while it sends never sees the refusal, so up to so much is read and dropped. */
    void discard(long patience) {
        try {
            limitedTo(patience, "").transferTo(OutputStream.nullOutputStream());
        } catch (IOException | Refusal givenUp) {
            // The server closes the connection after the response.
        }
    }

    /** Null if it has none that can be read. */
    @Nullable
    MediaType type() {
        try {
            return headers.getContentType();
        } catch (InvalidMediaTypeException e) {
            return null;
        }
    }

    /** It holds memory only for the bytes that have come. */
    private byte[] withRest(byte[] head, InputStream rest) throws IOException {
        FastByteArrayOutputStream all = new FastByteArrayOutputStream(SMALL);
        for (byte[] slice = head; slice.length > 0; slice = rest.readNBytes(SMALL)) {
            lease.take(slice.length);
            all.write(slice);
        }
        return all.toByteArrayUnsafe();
    }

    private static Refusal unreadable() {
        return Refusal.malformed("The body broke off.");
    }
}

package dev.workflowstream.spi.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.json.JsonMapper;

/** The bytes of the next write. One thread at a time. */
public final class Frames {

    /** Enough for a slice and the frame that ends it. */
    private static final int MOST_KEPT = 128 * 1024;

    private byte[] bytes = new byte[256];
    private int size;

    /** Adds text that the library wrote, never a user's. */
    public Frames add(String text) {
        return add(text.getBytes(UTF_8));
    }

    public Frames add(byte[] source) {
        return add(source, 0, source.length);
    }

    public Frames add(byte[] source, int offset, int length) {
        if (size + length > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + length));
        }
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    /** Adds an event's {@code data} line, which is JSON on one line, and ends the event. */
    public Frames addData(Object value) {
        return add("data: ").add(JsonMapper.shared().writeValueAsBytes(value)).add("\n\n");
    }

    /** Adds a comment line. A blank line after it would be an empty message to some clients. */
    public Frames addHeartbeat() {
        return add(":\n");
    }

    /** Adds the event that tells a client to reconnect. The jitter spreads clients that were all sent away at once. */
    public Frames addInterruption(String reason) {
        return add("event: interrupted\nretry: " + ThreadLocalRandom.current().nextInt(500, 3000) + "\n")
                .addData(Map.of("reason", reason));
    }

    public int size() {
        return size;
    }

    /** The frames are its first {@link #size()} bytes. */
    public byte[] array() {
        return bytes;
    }

    /** Leaves the array to whoever was given it, and goes on with an empty one. */
    public void abandonArray() {
        bytes = new byte[Math.min(bytes.length, MOST_KEPT)];
        size = 0;
    }

    /** Empties it, and gives back the room that one large frame took. */
    public void clear() {
        if (bytes.length > MOST_KEPT) {
            abandonArray();
        }
        size = 0;
    }

    /** How a chunk's bytes go into a frame, a slice at a time, so that none of them can end the frame. */
    @FunctionalInterface
    public interface Encoding {

        /** A JSON value on one line. It can have a CR or an LF only as white space, so they are left out. */
        Encoding JSON_LINE = (slice, more, out) -> {
            // The JVM searches a string many bytes at a time, and a byte array only one.
            String bytes = new String(slice, ISO_8859_1);
            if (bytes.indexOf('\r') >= 0) {
                bytes = bytes.replace('\r', '\n');
            }
            int from = 0;
            for (int lineEnd; (lineEnd = bytes.indexOf('\n', from)) >= 0; from = lineEnd + 1) {
                out.add(slice, from, lineEnd - from);
            }
            out.add(slice, from, slice.length - from);
            return slice.length;
        };

        /** UTF-8 as the inside of a JSON string. */
        Encoding JSON_STRING = (slice, more, out) -> {
            int length = slice.length;
            if (more) {
                // The last character may be cut, so it is left for the next slice.
                do {
                    length--;
                } while ((slice[length] & 0xC0) == 0x80);
            }
            out.add(JsonStringEncoder.getInstance().quoteAsUTF8(new String(slice, 0, length, UTF_8)));
            return length;
        };

        Encoding BASE64 = (slice, more, out) -> {
            int length = more ? slice.length - slice.length % 3 : slice.length;
            out.add(Base64.getEncoder().encode(Arrays.copyOf(slice, length)));
            return length;
        };

        /**
         * Encodes a slice, or all but its last few bytes.
         *
         * @param more whether the chunk goes on after the slice, which then has many bytes
         * @return how many bytes it used
         */
        int encode(byte[] slice, boolean more, Frames out);
    }
}

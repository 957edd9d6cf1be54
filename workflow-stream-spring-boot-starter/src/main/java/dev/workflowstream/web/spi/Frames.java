package dev.workflowstream.web.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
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
}

package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.answering.Refusal;
import java.io.ByteArrayOutputStream;

/** A request's body, which holds memory only for the bytes that have come. One thread at a time. */
final class Upload {

    /** A client that is cut off while it sends never sees the 413, so this many times the limit is read and dropped. */
    private static final int PATIENCE = 8;

    private final long limit;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private long size;

    Upload(long limit) {
        this.limit = limit;
    }

    /** Returns whether to read on. */
    boolean add(byte[] source, int length) {
        size += length;
        if (size <= limit) {
            bytes.write(source, 0, length);
        }
        return size <= PATIENCE * limit;
    }

    byte[] bytes() {
        if (size > limit) {
            throw Refusal.tooLarge("The body is over " + limit + " bytes. Only a chat's last message need be sent.");
        }
        return bytes.toByteArray();
    }
}

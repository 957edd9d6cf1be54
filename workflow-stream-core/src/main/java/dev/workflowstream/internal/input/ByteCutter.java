package dev.workflowstream.internal.input;

import dev.workflowstream.Batch;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes a chunk of each read. */
final class ByteCutter implements Input.Cutter {

    static final int LARGEST = 64 * 1024;

    private final InputStream source;
    private final byte[] buffer;

    ByteCutter(InputStream source, long limit) {
        this.source = source;
        this.buffer = new byte[(int) Math.min(LARGEST, limit)];
    }

    /** The pipe copies a chunk before it asks for the next, so a full buffer goes as it is. */
    @Override
    public @Nullable Batch next() throws IOException {
        int length = source.read(buffer);
        return length < 0 ? null : Batch.bytes(length == buffer.length ? buffer : Arrays.copyOf(buffer, length));
    }
}

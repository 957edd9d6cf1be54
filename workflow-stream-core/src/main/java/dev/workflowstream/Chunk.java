package dev.workflowstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/**
 * One immutable item of a stream. Keeping it keeps its neighbours in memory, up to 64 KB; {@link #bytes()} does not.
 */
public final class Chunk {

    private final long index;
    private final byte[] source;
    private final int offset;
    private final int size;
    private final ObjectMapper mapper;

    /** A view of part of an array, which must not change afterwards. Apps need this only in tests. */
    public Chunk(long index, byte[] source, int offset, int size, ObjectMapper mapper) {
        this.index = index;
        this.source = source;
        this.offset = Objects.checkFromIndexSize(offset, size, source.length);
        this.size = size;
        this.mapper = mapper;
    }

    /** Its place in the stream, from 0. */
    public long index() {
        return index;
    }

    /** Its length in bytes. */
    public int size() {
        return size;
    }

    /** A copy of its bytes. */
    public byte[] bytes() {
        return Arrays.copyOfRange(source, offset, offset + size);
    }

    /** A read-only view of its bytes, without a copy. */
    public ByteBuffer buffer() {
        return ByteBuffer.wrap(source).slice(offset, size).asReadOnlyBuffer();
    }

    /** Its bytes decoded as UTF-8. */
    public String text() {
        return new String(source, offset, size, UTF_8);
    }

    /** Decodes it as a JSON tree. */
    public JsonNode json() {
        return mapper.readTree(source, offset, size);
    }

    /** Decodes it with the app's JSON mapper. */
    public <T> T json(Class<T> type) {
        return mapper.readValue(source, offset, size, type);
    }

    /** Decodes it as a generic type with the app's JSON mapper. */
    public <T> T json(TypeReference<T> type) {
        return mapper.readValue(source, offset, size, type);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Chunk chunk && index == chunk.index && buffer().equals(chunk.buffer());
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(index) + size;
    }

    @Override
    public String toString() {
        return "Chunk[index=" + index + ", size=" + size + "]";
    }
}

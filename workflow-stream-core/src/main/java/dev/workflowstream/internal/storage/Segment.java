package dev.workflowstream.internal.storage;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;

/**
 * Consecutive chunks in their stored form. Immutable. Numbers are 32 bits, big-endian:
 *
 * <pre>
 * CRC-32C of all that follows | codec (one byte: 0 none, 1 LZ4) | chunk count | bytes in all chunks |
 * bytes in the body | body
 * body, before the codec:       the chunks | the length of each chunk but the last
 * </pre>
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here wraps an array from its start.
public final class Segment {

    /** The most that a segment of several chunks weighs. A chunk weighs its length and four bytes. */
    public static final int TARGET_WEIGHT = 64 * 1024;

    private static final int HEADER = 17;
    private static final int WORTH_COMPRESSING = 256;
    private static final int MAX_LZ4_RATIO = 255;
    private static final LZ4Factory LZ4 = Lz4.fastest();

    /** A chunk of this size is never copied whole, so that one of 16 MB can be written in a small heap. */
    public static final int HUGE = 4 << 20;

    /** The stored form; of a huge chunk that is being written, only the header. */
    private final byte[] stored;

    private final @Nullable ByteBuffer hugeBody;
    private final int count;
    private final int size;

    private Segment(byte[] stored, @Nullable ByteBuffer hugeBody, int count, int size) {
        this.hugeBody = hugeBody;
        this.stored = stored;
        this.count = count;
        this.size = size;
    }

    /**
     * Packs chunks into as few segments as the target weight allows, favouring speed. It may keep a huge chunk's array.
     */
    public static List<Segment> pack(List<byte[]> chunks) {
        List<Segment> segments = new ArrayList<>(1);
        int from = 0;
        long weight = 0;
        for (int i = 0; i < chunks.size(); i++) {
            long added = chunks.get(i).length + 4L;
            if (i > from && weight + added > TARGET_WEIGHT) {
                segments.add(encode(chunks.subList(from, i), LZ4.fastCompressor()));
                from = i;
                weight = 0;
            }
            weight += added;
        }
        if (from < chunks.size()) {
            segments.add(encode(chunks.subList(from, chunks.size()), LZ4.fastCompressor()));
        }
        return segments;
    }

    /** Makes one segment, favouring size. It is read as fast as any other. */
    public static Segment packTightly(List<byte[]> chunks) {
        return encode(chunks, LZ4.highCompressor(6));
    }

    private static Segment encode(List<byte[]> chunks, LZ4Compressor compressor) {
        int size = 0;
        for (byte[] chunk : chunks) {
            size += chunk.length;
        }
        int bodyLength = size + 4 * (chunks.size() - 1);
        byte[] body = chunks.get(0);
        if (chunks.size() > 1) {
            ByteBuffer joined = ByteBuffer.allocate(bodyLength);
            chunks.forEach(joined::put);
            chunks.subList(0, chunks.size() - 1).forEach(chunk -> joined.putInt(chunk.length));
            body = joined.array();
        }
        ByteBuffer packed = bodyLength < WORTH_COMPRESSING ? null : compress(body, compressor);
        ByteBuffer rest = packed == null ? ByteBuffer.wrap(body) : packed;
        boolean huge = bodyLength >= HUGE;
        ByteBuffer stored = ByteBuffer.allocate(HEADER + (huge ? 0 : rest.limit()))
                .putInt(0)
                .put((byte) (packed == null ? 0 : 1))
                .putInt(chunks.size())
                .putInt(size)
                .putInt(rest.limit());
        if (!huge) {
            stored.put(rest);
        }
        Segment segment = new Segment(stored.array(), huge ? rest : null, chunks.size(), size);
        stored.putInt(0, segment.checksum());
        return segment;
    }

    /** What a huge chunk may take compressed, going by its start. None if it would save less than three eighths. */
    private static int roomFor(byte[] body, LZ4Compressor compressor) {
        long expected = (long) compressor.compress(body, 0, TARGET_WEIGHT).length * body.length / TARGET_WEIGHT;
        int limit = body.length / 8 * 5;
        return expected > limit ? 0 : (int) Math.min(limit, expected + body.length / 8);
    }

    /** Null if that would save too little. */
    private static @Nullable ByteBuffer compress(byte[] body, LZ4Compressor compressor) {
        int most = body.length < HUGE ? body.length - body.length / 16 : roomFor(body, compressor);
        if (most == 0) {
            return null;
        }
        byte[] packed = new byte[body.length < HUGE ? compressor.maxCompressedLength(body.length) : most];
        try {
            int length = compressor.compress(body, 0, body.length, packed, 0);
            return length < most ? ByteBuffer.wrap(packed, 0, length) : null;
        } catch (LZ4Exception tooLong) {
            return null;
        }
    }

    /** The stored form that starts at an offset among several, end to end. {@link #parse} says whether it is sound. */
    static byte[] cut(byte[] several, int from) {
        int left = several.length - from;
        long length = left < HEADER
                ? left
                : HEADER + Integer.toUnsignedLong(ByteBuffer.wrap(several).getInt(from + 13));
        return length >= several.length && from == 0
                ? several
                : Arrays.copyOfRange(several, from, from + (int) Math.min(left, length));
    }

    /** Checks stored bytes without decompressing them. The name and index are for the error. */
    public static Segment parse(String stream, long firstIndex, byte[] stored) {
        ByteBuffer header = ByteBuffer.wrap(stored);
        if (stored.length < HEADER || header.getInt(0) != new Segment(stored, null, 0, 0).checksum()) {
            throw damaged(stream, firstIndex, "its checksum is wrong");
        }
        int count = header.getInt(5);
        int size = header.getInt(9);
        long bodyLength = size + 4 * (count - 1L);
        long storedLength = (long) stored.length - HEADER;
        boolean fits = stored[4] == 0
                ? bodyLength == storedLength
                : stored[4] == 1 && bodyLength <= Math.min(storedLength * MAX_LZ4_RATIO, Integer.MAX_VALUE - 8);
        if (count < 1 || size < 0 || !fits || header.getInt(13) != storedLength) {
            throw damaged(stream, firstIndex, "its header does not fit its data");
        }
        return new Segment(stored, null, count, size);
    }

    /** Decompresses it. */
    public Decoded decode(String stream, long firstIndex) {
        byte[] body = hugeBody == null ? stored : hugeBody.array();
        int start = hugeBody == null ? HEADER : 0;
        if (stored[4] == 1) {
            byte[] packed = body;
            body = new byte[size + 4 * (count - 1)];
            try {
                if (LZ4.safeDecompressor().decompress(packed, start, length() - HEADER, body, 0) != body.length) {
                    throw damaged(stream, firstIndex, "it is shorter than its header says");
                }
            } catch (LZ4Exception e) {
                throw damaged(stream, firstIndex, "it cannot be decompressed");
            }
            start = 0;
        }
        int end = start + size;
        int[] offsets = new int[count + 1];
        offsets[0] = start;
        offsets[count] = end;
        for (int i = 1; i < count; i++) {
            int length = ByteBuffer.wrap(body).getInt(end + 4 * (i - 1));
            if (length < 0 || length > end - offsets[i - 1]) {
                throw damaged(stream, firstIndex, "its chunk lengths do not add up");
            }
            offsets[i] = offsets[i - 1] + length;
        }
        return new Decoded(firstIndex, body, offsets);
    }

    /** The chunks in all of them. */
    public static long count(List<Segment> segments) {
        long chunks = 0;
        for (Segment segment : segments) {
            chunks += segment.count;
        }
        return chunks;
    }

    public int count() {
        return count;
    }

    /** The uncompressed bytes in its chunks. */
    public int size() {
        return size;
    }

    /** About what it takes to hold it decoded, objects included. */
    public long memory() {
        return size + 8L * count + 96;
    }

    /** The bytes in the stored forms of all of them. */
    public static long length(List<Segment> segments) {
        long bytes = 0;
        for (Segment segment : segments) {
            bytes += segment.length();
        }
        return bytes;
    }

    /** The bytes in its stored form. */
    public int length() {
        return stored.length + (hugeBody == null ? 0 : hugeBody.limit());
    }

    /** Writes the stored form. */
    public void writeTo(OutputStream out) throws IOException {
        out.write(stored);
        if (hugeBody != null) {
            out.write(hugeBody.array(), 0, hugeBody.limit());
        }
    }

    private int checksum() {
        CRC32C crc = new CRC32C();
        crc.update(stored, 4, stored.length - 4);
        if (hugeBody != null) {
            crc.update(hugeBody.duplicate());
        }
        return (int) crc.getValue();
    }

    static StreamException damaged(String stream, long index, String why) {
        return new StreamException(stream, "the stored segment at index " + index + " is damaged: " + why, null);
    }

    /** A segment's chunks, ready to hand out. Immutable. */
    public static final class Decoded {

        private final long firstIndex;
        private final byte[] body;
        private final int[] offsets;

        private Decoded(long firstIndex, byte[] body, int[] offsets) {
            this.firstIndex = firstIndex;
            this.body = body;
            this.offsets = offsets;
        }

        long firstIndex() {
            return firstIndex;
        }

        public boolean holds(long index) {
            return index >= firstIndex && index - firstIndex < offsets.length - 1;
        }

        public Chunk chunk(long index, ObjectMapper mapper) {
            int i = (int) (index - firstIndex);
            return new Chunk(index, body, offsets[i], offsets[i + 1] - offsets[i], mapper);
        }

        /** Copies of all its chunks. */
        public List<byte[]> copies() {
            byte[][] chunks = new byte[offsets.length - 1][];
            Arrays.setAll(chunks, i -> Arrays.copyOfRange(body, offsets[i], offsets[i + 1]));
            return Arrays.asList(chunks);
        }
    }
}

package dev.workflowstream.internal.reading;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.RunStore.Mark;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * How far a run has been delivered: every stream up to the mark whole, except those in progress.
 *
 * <p>Its text is URL-safe Base64 of a CRC-32C, which also covers the run's name, and then of zigzag varints: the mark's
 * place, its stream's id and {@code since}, and for each stream in progress its id, 1 + its index (0 for the first
 * kept) and its era. An id or era is written as the difference from the one before.
 *
 * @param since the newest id when the following began, or -1 before that. A later stream is wanted from its very start.
 */
record RunPosition(String run, long since, Mark mark, List<Progress> streams) {

    /** The next chunk of a stream. The index may be {@link StreamPosition#FIRST_KEPT}. */
    record Progress(long id, long index, long era) {

        StreamPosition in(String stream) {
            return new StreamPosition(stream, id, index, index > 0, era);
        }
    }

    private static final int CHECKSUM = 4;
    private static final int LONGEST_NUMBER = 10;
    private static final int LONGEST_TEXT = 8192;
    private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

    static RunPosition parse(String run, @Nullable String text) {
        if (!StringUtils.hasText(text)) {
            return new RunPosition(run, -1, Mark.START, List.of());
        }
        try {
            require(text.length() <= LONGEST_TEXT);
            ByteBuffer in = ByteBuffer.wrap(Base64.getUrlDecoder().decode(text.strip()));
            require(in.getInt() == checksum(run, in.array(), in.limit()));
            long place = take(in);
            long id = place + take(in);
            Mark mark = new Mark(place, id);
            long since = id + take(in);
            require(id >= 0 && id <= place && since >= -1);
            List<Progress> streams = new ArrayList<>();
            for (long era = 0; in.hasRemaining(); ) {
                id += take(in);
                long index = take(in);
                era += take(in);
                require(id > 0 && id <= place && index >= 0 && streams.size() < RunFollower.MOST_IN_PROGRESS);
                streams.add(new Progress(id, index == 0 ? StreamPosition.FIRST_KEPT : index - 1, era));
            }
            require(streams.stream().mapToLong(Progress::id).distinct().count() == streams.size());
            return new RunPosition(run, since, mark, streams);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw new InvalidStreamInputException(
                    run, "a position to resume from must be that of an event of this run, as it was given");
        }
    }

    String text() {
        return textWith(0, -1);
    }

    /** Its text with one stream moved to an index, or left out if that is -1. */
    String textWith(long streamId, long index) {
        ByteBuffer out = ByteBuffer.allocate(CHECKSUM + 3 * LONGEST_NUMBER * (streams.size() + 1));
        out.position(CHECKSUM);
        long id = mark.streamId();
        long era = 0;
        put(out, mark.place());
        put(out, id - mark.place());
        put(out, since - id);
        for (Progress stream : streams) {
            if (stream.id() != streamId || index >= 0) {
                put(out, stream.id() - id);
                put(out, Math.max(-1, stream.id() == streamId ? index : stream.index()) + 1);
                put(out, stream.era() - era);
                id = stream.id();
                era = stream.era();
            }
        }
        out.putInt(0, checksum(run, out.array(), out.position()));
        return BASE64.encodeToString(Arrays.copyOf(out.array(), out.position()));
    }

    private static int checksum(String run, byte[] bytes, int end) {
        CRC32C crc = new CRC32C();
        crc.update(run.getBytes(UTF_8));
        crc.update(bytes, CHECKSUM, end - CHECKSUM);
        return (int) crc.getValue();
    }

    private static void put(ByteBuffer out, long number) {
        long rest = (number << 1) ^ (number >> 63);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.put((byte) (rest | 0x80));
        }
        out.put((byte) rest);
    }

    private static long take(ByteBuffer in) {
        long zigzag = 0;
        for (int shift = 0; ; shift += 7) {
            require(shift < Long.SIZE);
            byte next = in.get();
            zigzag |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new IllegalArgumentException();
        }
    }
}

package dev.workflowstream.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.StreamPosition;
import dev.workflowstream.spi.web.Frames;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the ids of one stream's server-sent events, and reads those that come back. Nothing else knows their form. */
final class EventIds {

    /**
     * The stream's id, its era unless that is the first, and the last chunk received. "ahead" marks a first position
     * that the stream had not reached.
     */
    private static final Pattern POSITION =
            Pattern.compile("([1-9]\\d{0,17})(?:\\.([1-9]\\d{0,17}))?:(-1|\\d{1,19})(:ahead)?");

    private static final Pattern END = Pattern.compile("[1-9]\\d{0,17}(?:\\.[1-9]\\d{0,17})?:end");

    private final byte[] prefix;

    EventIds(long streamId, long era) {
        prefix = ("id: " + streamId + (era <= StreamPosition.FIRST_ERA ? "" : "." + era) + ":").getBytes(UTF_8);
    }

    static boolean isEnd(String id) {
        return END.matcher(id).matches();
    }

    /** Where to go on after an event, or null if no start and no chunk can have had this id. */
    static @Nullable StreamPosition positionAfter(String stream, String id) {
        Matcher parts = POSITION.matcher(id);
        try {
            return parts.matches()
                    ? new StreamPosition(
                            stream,
                            Long.parseLong(parts.group(1)),
                            Math.addExact(Long.parseLong(parts.group(3)), 1),
                            parts.group(4) == null,
                            parts.group(2) == null ? StreamPosition.FIRST_ERA : Long.parseLong(parts.group(2)))
                    : null;
        } catch (NumberFormatException | ArithmeticException tooLarge) {
            return null;
        }
    }

    /** Like the other two, adds an {@code id} line without its line feed. */
    Frames addStart(StreamPosition position, Frames out) {
        return addChunk(position.index() - 1, out).add(position.reached() ? "" : ":ahead");
    }

    Frames addChunk(long index, Frames out) {
        return out.add(prefix).add(Long.toString(index));
    }

    Frames addEnd(Frames out) {
        return out.add(prefix).add("end");
    }
}

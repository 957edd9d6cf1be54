package dev.workflowstream;

import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where to follow from. A position that names a stream's id never leads into another stream of the same name.
 *
 * @param stream the stream's name
 * @param streamId its {@link StreamInfo#id()}, or 0 for whichever stream has the name
 * @param index the next chunk to deliver
 * @param reached true if the stream is known to have had every chunk before {@code index}, so that lacking one is a
 *     loss
 * @param era which history of the stream those chunks are from, or 0 if unknown. A new era begins when a stream is
 *     written after the database may have lost chunks, so a loss is noticed even after other chunks have taken their
 *     indexes.
 */
public record StreamPosition(String stream, long streamId, long index, boolean reached, long era)
        implements Serializable {

    /** The era that every stream starts in, and that most never leave. */
    public static final long FIRST_ERA = 1;

    /** The start index that means the first chunk that has not been {@linkplain StreamWriter#trim trimmed}. */
    public static final long FIRST_KEPT = Long.MIN_VALUE;

    private static final Pattern FORM = Pattern.compile(
            "\\s*([0-9a-z]{1,13})\\.(-?\\d{1,19})\\.([0-9a-z]{1,13})\\.([rs])\\.(\\P{Cc}{1,512})[\\r\\n]{0,2}",
            Pattern.CASE_INSENSITIVE);

    /** A first position, where a negative index counts from the end. */
    public static StreamPosition start(String stream, long startIndex) {
        return new StreamPosition(stream, 0, startIndex, false, 0);
    }

    /** The position after a chunk that was received. */
    public static StreamPosition after(String stream, long streamId, long index) {
        return new StreamPosition(stream, streamId, index + 1, true, 0);
    }

    /**
     * Reads what {@link #toString()} wrote. The text names a stream, so check {@link #stream()} if it came from a
     * client.
     *
     * @throws InvalidStreamInputException if it is not a position
     */
    public static StreamPosition parse(CharSequence text) {
        Matcher parts = FORM.matcher(text);
        try {
            if (parts.matches()) {
                return new StreamPosition(
                        parts.group(5),
                        Long.parseUnsignedLong(parts.group(1), Character.MAX_RADIX),
                        Long.parseLong(parts.group(2)),
                        parts.group(4).equalsIgnoreCase("r"),
                        Long.parseUnsignedLong(parts.group(3), Character.MAX_RADIX));
            }
        } catch (NumberFormatException tooLarge) {
            // Refused below.
        }
        throw new InvalidStreamInputException(
                text.toString(), "this is not a position as StreamPosition.toString() writes it");
    }

    /** The form to store, such as {@code hqk3v1x9ts.17.1.r.run-42/steps}. Later versions will {@link #parse} it too. */
    @Override
    public String toString() {
        return Long.toUnsignedString(streamId, Character.MAX_RADIX) + "." + index + "."
                + Long.toUnsignedString(era, Character.MAX_RADIX) + (reached ? ".r." : ".s.") + stream;
    }
}

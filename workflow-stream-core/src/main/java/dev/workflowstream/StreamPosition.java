package dev.workflowstream;

import java.io.Serializable;

/**
 * Where to follow from. A position that names a stream's id never leads into another stream of the same name.
 *
 * @param stream the stream's name
 * @param streamId its {@link StreamInfo#id()}, or 0 for whichever stream has the name
 * @param index the next chunk to deliver
 * @param reached true if the stream is known to have had every chunk before {@code index}, so that lacking one is a loss
 * @param era which history of the stream those chunks are from, or 0 if unknown. A new era begins when a stream is written
 *     after the database may have lost chunks, so a loss is noticed even after other chunks have taken their indexes.
 */
public record StreamPosition(String stream, long streamId, long index, boolean reached, long era)
        implements Serializable {

    /** The era that every stream starts in, and that most never leave. */
    public static final long FIRST_ERA = 1;

    /** The start index that means the first chunk that has not been {@linkplain StreamWriter#trim trimmed}. */
    public static final long FIRST_KEPT = Long.MIN_VALUE;

    /** A position of unknown era. */
    public StreamPosition(String stream, long streamId, long index, boolean reached) {
        this(stream, streamId, index, reached, 0);
    }

    /** A first position, where a negative index counts from the end. */
    public static StreamPosition start(String stream, long startIndex) {
        return new StreamPosition(stream, 0, startIndex, false);
    }

    /** The position after a chunk that was received. */
    public static StreamPosition after(String stream, long streamId, long index) {
        return new StreamPosition(stream, streamId, index + 1, true);
    }
}

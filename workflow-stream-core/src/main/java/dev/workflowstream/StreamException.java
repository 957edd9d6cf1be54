package dev.workflowstream;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The base of every error about a stream. */
public class StreamException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final String stream;
    private final @Nullable StreamPosition position;

    /** An error that concerns no reader's position. */
    public StreamException(String stream, String problem, @Nullable Throwable cause) {
        this(stream, null, problem, cause);
    }

    /** An error that stopped a reader. */
    public StreamException(StreamPosition position, String problem, @Nullable Throwable cause) {
        this(position.stream(), position, problem, cause);
    }

    StreamException(String stream, @Nullable StreamPosition position, String problem, @Nullable Throwable cause) {
        super(
                oneLine("Stream '" + StringUtils.truncate(stream, 600) + "'"
                        + (position == null ? "" : " at index " + position.index()) + ": " + problem),
                cause);
        this.stream = stream;
        this.position = position;
    }

    /** Names and reasons are users' text, which must not start a line of a log. */
    private static String oneLine(String message) {
        return message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "\uFFFD");
    }

    /** The stream's name. */
    public String stream() {
        return stream;
    }

    /** Where a reader stopped, and can resume; empty for any other error. */
    public Optional<StreamPosition> position() {
        return Optional.ofNullable(position);
    }
}

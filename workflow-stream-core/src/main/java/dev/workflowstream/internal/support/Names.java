package dev.workflowstream.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.InvalidStreamInputException;
import org.jspecify.annotations.Nullable;

/** The rules for the names of streams and runs. */
public final class Names {

    private static final int MAX_BYTES = 512;

    private Names() {}

    /** Returns the name if it is valid. */
    public static String stream(@Nullable String name) {
        if (name == null) {
            throw new InvalidStreamInputException("null", "a name is required");
        }
        if (name.length() > MAX_BYTES / 3 && (name.length() > MAX_BYTES || name.getBytes(UTF_8).length > MAX_BYTES)) {
            throw new InvalidStreamInputException(name, "a name has at most " + MAX_BYTES + " bytes");
        }
        if (!isPrintable(name)) {
            throw new InvalidStreamInputException(name, "a name has no control character and no lone surrogate");
        }
        String path = "/" + name + "/";
        if (path.contains("//") || path.contains("/./") || path.contains("/../")) {
            throw new InvalidStreamInputException(name, "a name has no empty, '.' or '..' segment");
        }
        return name;
    }

    /** Returns the run's name if it is valid. */
    public static String run(String name) {
        if (stream(name).contains("/")) {
            throw new InvalidStreamInputException(name, "a run is the first segment of a name, so it has no '/'");
        }
        return name;
    }

    /** The run that a stream is in. */
    public static String runOf(String stream) {
        int slash = stream.indexOf('/');
        return slash < 0 ? stream : stream.substring(0, slash);
    }

    /** Whether text has no control character and no lone surrogate. */
    public static boolean isPrintable(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE) {
                return false;
            }
            i += Character.charCount(point);
        }
        return true;
    }
}

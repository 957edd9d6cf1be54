package dev.workflowstream.spi;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.internal.support.MediaTypes;
import dev.workflowstream.internal.support.Names;
import dev.workflowstream.internal.support.StrictJson;
import org.springframework.util.MimeType;
import tools.jackson.core.json.JsonFactory;

/** The rules that a writer applies, for a module that must apply them before it has a whole write. */
public final class InputRules {

    private InputRules() {}

    /**
     * Returns the name if a stream may have it.
     *
     * @throws InvalidStreamInputException if not
     */
    public static String streamName(String name) {
        return Names.stream(name);
    }

    /** Whether text has no control character and no lone surrogate, as a name must not. */
    public static boolean isPrintable(String text) {
        return Names.isPrintable(text);
    }

    /** Whether the type's charset, if it names one, can be read as UTF-8. */
    public static boolean isUtf8(MimeType type) {
        return MediaTypes.isUtf8(type);
    }

    /** Parses an array whose elements are to become JSON chunks. */
    public static JsonFactory arrayOfChunks() {
        return StrictJson.ARRAY_OF_CHUNKS;
    }
}

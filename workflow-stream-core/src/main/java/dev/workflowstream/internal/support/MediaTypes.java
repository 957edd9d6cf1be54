package dev.workflowstream.internal.support;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/** What a media type means for a stream. */
public final class MediaTypes {

    private static final int MAX_LENGTH = 255;

    private MediaTypes() {}

    public static ContentKind kind(String stream, String mediaType) {
        MimeType type = parse(stream, mediaType);
        if (!isUtf8(type)) {
            return ContentKind.BINARY;
        }
        if (type.getType().equals("text")) {
            return ContentKind.TEXT;
        }
        return type.getType().equals("application")
                        && (type.getSubtype().equals("json")
                                || type.getSubtype().endsWith("+json"))
                ? ContentKind.JSON
                : ContentKind.BINARY;
    }

    /** Type and subtype in lower case, which is what two media types are compared by. */
    public static String essence(String stream, String mediaType) {
        MimeType type = parse(stream, mediaType);
        return type.getType() + "/" + type.getSubtype();
    }

    /** Whether its charset, if it names one, can be read as UTF-8. */
    public static boolean isUtf8(MimeType type) {
        return type.getCharset() == null || UTF_8.equals(type.getCharset()) || US_ASCII.equals(type.getCharset());
    }

    private static MimeType parse(String stream, String mediaType) {
        if (mediaType.length() > MAX_LENGTH || !Names.isPrintable(mediaType)) {
            throw new InvalidStreamInputException(
                    stream, "a media type has at most " + MAX_LENGTH + " characters, and no control character");
        }
        try {
            MimeType type = MimeTypeUtils.parseMimeType(mediaType);
            if (!type.isConcrete()) {
                throw new InvalidStreamInputException(stream, "the media type '" + mediaType + "' has a wildcard");
            }
            return type;
        } catch (InvalidMimeTypeException e) {
            throw new InvalidStreamInputException(stream, "'" + mediaType + "' is not a media type", e);
        }
    }
}

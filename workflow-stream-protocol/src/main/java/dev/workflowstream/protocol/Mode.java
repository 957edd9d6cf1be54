package dev.workflowstream.protocol;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamInfo;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/** How the protocol treats a stream. Unlike {@link ContentKind}, it knows JSON only as {@code application/json}. */
enum Mode {
    JSON,
    TEXT,
    BYTES;

    static Mode of(StreamInfo info) {
        if (isJson(MimeTypeUtils.parseMimeType(info.mediaType()))) {
            return JSON;
        }
        return info.kind() == ContentKind.TEXT ? TEXT : BYTES;
    }

    static boolean isJson(MimeType type) {
        return type.equalsTypeAndSubtype(MimeTypeUtils.APPLICATION_JSON);
    }
}

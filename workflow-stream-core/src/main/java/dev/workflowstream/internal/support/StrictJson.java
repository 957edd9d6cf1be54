package dev.workflowstream.internal.support;

import java.io.Reader;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** Parses what is to be stored. The app's mapper may be lenient, but every reader must be able to parse a chunk. */
public final class StrictJson {

    private static final int MAX_DEPTH = 500;

    private static final JsonFactory CHUNK = nestedUpTo(MAX_DEPTH);
    public static final JsonFactory ARRAY_OF_CHUNKS = nestedUpTo(MAX_DEPTH + 1);

    private StrictJson() {}

    /** Throws a {@code JacksonException} if the text is malformed. */
    public static boolean isOneValue(Reader text) {
        try (JsonParser parser = CHUNK.createParser(ObjectReadContext.empty(), text)) {
            return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
        }
    }

    private static JsonFactory nestedUpTo(int depth) {
        return JsonFactory.builder()
                .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                .streamReadConstraints(
                        StreamReadConstraints.builder().maxNestingDepth(depth).build())
                .build();
    }
}

package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** JSON as a chat stores it, whatever the app's settings. All that is written here can be read back, with its numbers. */
public final class StoredJson {

    /** How deep a part or metadata may nest, which leaves a response room to wrap it. */
    public static final int MAX_DEPTH = 400;

    private static final int ELEMENT_WEIGHT = 16;

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNameLength(Integer.MAX_VALUE)
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNumberLength(Integer.MAX_VALUE)
                            .build())
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private static final JsonMapper SHALLOW = JsonMapper.builder(JsonFactory.builder()
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .build();

    private StoredJson() {}

    public static ObjectNode object() {
        return JSON.createObjectNode();
    }

    public static JsonNode parse(String text) {
        return JSON.readTree(text);
    }

    public static JsonNode parse(byte[] bytes) {
        return parse(new String(bytes, UTF_8));
    }

    /** Throws if it nests too deeply. */
    static byte[] bytes(JsonNode json) {
        return SHALLOW.writeValueAsBytes(json);
    }

    /** Text that PostgreSQL takes, since a NUL and a lone surrogate are escaped in it. */
    static String text(JsonNode json) {
        return new String(JSON.writeValueAsBytes(json), UTF_8);
    }

    /** Its size, raised for each name, value and bracket, since a table of small objects takes far more memory as a tree than as text. */
    public static long weight(byte[] json) {
        long weight = json.length;
        try (JsonParser parser = JSON.createParser(json)) {
            while (parser.nextToken() != null) {
                weight += ELEMENT_WEIGHT;
            }
        }
        return weight;
    }

    public static long weight(JsonNode json) {
        return weight(JSON.writeValueAsBytes(json));
    }

    /** The beginning of a text on one line, as a column can hold it. */
    public static String line(String text, int characters) {
        String line = text.substring(0, (int) Math.min(text.length(), 8L * characters))
                .replaceAll("[\\p{Cc}\\p{Z}&&[^\\u00A0\\u202F]]+", " ")
                .replaceAll("\\p{Cs}", "\uFFFD")
                .strip();
        return line.substring(
                0, line.offsetByCodePoints(0, Math.min(characters, line.codePointCount(0, line.length()))));
    }

    public static String string(JsonNode json, String field) {
        return json.required(field).stringValue();
    }

    public static @Nullable String optional(JsonNode json, String field) {
        return json.hasNonNull(field) ? string(json, field) : null;
    }

    public static @Nullable Instant time(JsonNode json, String field) {
        return json.hasNonNull(field)
                ? OffsetDateTime.parse(string(json, field)).toInstant()
                : null;
    }
}

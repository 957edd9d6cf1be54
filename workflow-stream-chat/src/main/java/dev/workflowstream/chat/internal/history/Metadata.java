package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The rules for the metadata of a chat or a message. */
public final class Metadata {

    private static final int MAX_BYTES = 64 * 1024;

    private Metadata() {}

    /**
     * The stored form, which is null for an empty object.
     *
     * @throws IllegalArgumentException if it is too large or too deep
     */
    public static @Nullable String text(JsonNode metadata) {
        try {
            byte[] bytes = StoredJson.bytes(metadata);
            Assert.isTrue(bytes.length <= MAX_BYTES, "Metadata may take " + MAX_BYTES + " bytes as JSON.");
            return metadata.isEmpty() ? null : new String(bytes, UTF_8);
        } catch (JacksonException e) {
            throw new IllegalArgumentException("Metadata may nest " + StoredJson.MAX_DEPTH + " deep.", e);
        }
    }

    static JsonNode parse(@Nullable String text) {
        return text != null && StoredJson.parse(text) instanceof ObjectNode object ? object : StoredJson.object();
    }

    static long weight(@Nullable String text) {
        return text == null ? 0 : StoredJson.weight(text.getBytes(UTF_8));
    }

    static @Nullable String merged(@Nullable String text, Map<String, ?> fields) {
        ObjectNode merged = (ObjectNode) parse(text);
        fields.forEach((name, value) -> {
            if (value == null) {
                merged.remove(name);
            } else {
                merged.set(name, JsonMapper.shared().valueToTree(value));
            }
        });
        return text(merged);
    }
}

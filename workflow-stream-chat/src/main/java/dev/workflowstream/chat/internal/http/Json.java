package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.StoredForm;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads what clients send, naming the field that is wrong, and begins what they get. */
final class Json {

    /** A part is inside the body, its messages, a message and its parts. */
    private static final int MAX_DEPTH = StoredForm.MAX_PART_DEPTH + 4;

    private static final JsonMapper REQUESTS = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .build();

    private Json() {}

    static ObjectNode object() {
        return JsonMapper.shared().createObjectNode();
    }

    static ObjectNode typed(String type) {
        return object().put("type", type);
    }

    static ObjectNode parse(byte[] body) {
        try {
            if (REQUESTS.readTree(body) instanceof ObjectNode object) {
                return object;
            }
            throw Refusal.malformed("The body must be a JSON object.");
        } catch (JacksonException e) {
            throw Refusal.malformed("The body is not valid JSON: " + e.getOriginalMessage());
        }
    }

    static String string(JsonNode parent, String field) {
        if (!parent.path(field).isString()) {
            throw Refusal.malformed("'" + field + "' must be a string.");
        }
        return parent.path(field).stringValue();
    }

    /** Null if the field is missing. */
    static @Nullable String id(JsonNode parent, String field) {
        if (!parent.hasNonNull(field)) {
            return null;
        }
        String id = string(parent, field);
        if (!ChatNames.isId(id)) {
            throw Refusal.malformed("'" + field + "' must have 1 to 128 characters, and no control character.");
        }
        return id;
    }

    static List<JsonNode> objects(JsonNode parent, String field) {
        JsonNode array = parent.path(field);
        if (!array.isArray() || !array.valueStream().allMatch(JsonNode::isObject)) {
            throw Refusal.malformed("'" + field + "' must be an array of objects.");
        }
        return array.valueStream().toList();
    }

    static boolean is(JsonNode parent, String field, String value) {
        return parent.path(field).isString() && parent.path(field).stringValue().equals(value);
    }
}

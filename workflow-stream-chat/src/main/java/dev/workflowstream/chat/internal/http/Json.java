package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads what clients send, naming the field that is wrong, and begins what they get. */
final class Json {

    /** A part is inside the body, its messages, a message and its parts. */
    private static final int MAX_DEPTH = StoredJson.MAX_DEPTH + 4;

    private static final JsonMapper REQUESTS = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    /** Always with microseconds, so that two times compare as text. */
    private static final DateTimeFormatter TIMES =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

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
            throw invalid(e.getOriginalMessage());
        } catch (NumberFormatException e) {
            throw invalid("a number's exponent is too large");
        }
    }

    static long weight(byte[] body) {
        try {
            return StoredJson.weight(body);
        } catch (JacksonException e) {
            throw invalid(e.getOriginalMessage());
        }
    }

    /** A field of the outermost object, without making a tree. The bytes may be only the beginning of a body. */
    static Optional<String> findString(byte[] body, String field) {
        try (JsonParser parser = REQUESTS.createParser(body)) {
            for (parser.nextToken(); parser.nextToken() == JsonToken.PROPERTY_NAME; parser.skipChildren()) {
                if (parser.nextToken() == JsonToken.VALUE_STRING && field.equals(parser.currentName())) {
                    return Optional.of(parser.getString());
                }
            }
        } catch (JacksonException cutOff) {
            // It is not in what has come.
        }
        return Optional.empty();
    }

    static String time(Instant time) {
        return TIMES.format(time);
    }

    /** Null if the field is missing. */
    static @Nullable String optional(JsonNode parent, String field) {
        return parent.hasNonNull(field) ? string(parent, field) : null;
    }

    private static Refusal invalid(String why) {
        return Refusal.malformed("The body is not valid JSON: " + why);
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

    /** Both dialects have a decision as an object with {@code approved}, and perhaps {@code reason}. */
    static Submission.Verdict verdict(String approvalId, @Nullable String callId, JsonNode decision) {
        if (!decision.path("approved").isBoolean()) {
            throw Refusal.malformed("A decision's 'approved' must be true or false.");
        }
        Submission.Verdict.Choice choice = decision.path("approved").booleanValue()
                ? Submission.Verdict.Choice.APPROVE
                : Submission.Verdict.Choice.DENY;
        return new Submission.Verdict(approvalId, callId, choice, optional(decision, "reason"));
    }

    static boolean is(JsonNode parent, String field, String value) {
        return parent.path(field).isString() && parent.path(field).stringValue().equals(value);
    }
}

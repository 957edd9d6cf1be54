package dev.workflowstream.chat.providers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** One provider's streaming API: its requests, its rules for them, its events and its errors. */
public abstract class Wire {

    /** How each signature begins. */
    public static final String SIGNED = "SIGNED00";

    /** What a finish reason says about the answer. */
    public enum Ending {
        WHOLE,
        TOKEN_LIMIT,
        FILTERED,
        /** The provider failed in mid-answer. */
        BROKEN,
        /** Anything else, which is no evidence that the answer is whole. */
        OTHER
    }

    /** Writes one response. Each method gives the text to send, which may be empty. */
    abstract static class Encoder {

        int inputTokens = 1;
        int outputTokens = 1;

        String begin() {
            return "";
        }

        /** Both in one event, where the format allows it. Either may be empty. */
        abstract String say(String thought, String text);

        String redactedThought() {
            return "";
        }

        abstract String openCall(String id, String name);

        abstract String input(String piece);

        abstract String closeCall();

        /** The reason that a model gives when nothing is wrong. */
        abstract String usualReason();

        abstract String finish(String reason);

        String decline() {
            return finish("refusal");
        }

        /** An error after the status 200. */
        abstract String error();
    }

    /** A request has broken a rule. */
    static final class Rejection extends RuntimeException {

        private static final long serialVersionUID = 1;

        Rejection(String message) {
            super(message);
        }
    }

    private final AtomicInteger ids = new AtomicInteger();

    /** The finish reasons that servers of this API send. */
    public abstract List<String> reasons(Ending ending);

    /** The server of this API that has the most rules. */
    public Wire strictest() {
        return this;
    }

    abstract boolean serves(String path);

    abstract ModelRequest read(JsonNode body);

    /** Throws a {@link Rejection} for the first rule that the request breaks. */
    abstract void check(ModelRequest request);

    abstract Encoder encoder();

    abstract String error(int status, String message);

    abstract String tooLong(int size, int limit);

    String contentType() {
        return "text/event-stream";
    }

    /** Nine letters and digits, which every provider accepts. */
    String newCallId() {
        return "call%05d".formatted(ids.incrementAndGet());
    }

    static void require(boolean rule, String message) {
        if (!rule) {
            throw new Rejection(message);
        }
    }

    /** It is valid Base64, and differs for each content. */
    static String sign(String content) {
        return SIGNED
                + UUID.nameUUIDFromBytes(content.getBytes(UTF_8)).toString().replace("-", "");
    }

    static ObjectNode object(Map<String, ?> fields) {
        return JsonMapper.shared().valueToTree(fields);
    }

    static JsonNode parse(String json) {
        return JsonMapper.shared().readTree(json);
    }

    static String data(JsonNode event) {
        return "data: " + event + "\n\n";
    }

    /** A string's value, the JSON of an object or array, or nothing. */
    static String string(JsonNode node) {
        return node.isContainer() ? node.toString() : node.isNull() ? "" : node.asString("");
    }

    /** The text of content that is a string or a list of text parts. */
    static String text(JsonNode content) {
        return content.isContainer() ? String.join("", content.findValuesAsString("text")) : string(content);
    }

    static List<String> strings(JsonNode array, String pointer) {
        return array.valueStream().map(item -> string(item.at(pointer))).toList();
    }
}

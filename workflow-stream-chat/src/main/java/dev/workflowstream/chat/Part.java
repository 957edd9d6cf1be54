package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A piece of a message. An agent emits text and reasoning token by token; in a message, neighbours are joined. */
public sealed interface Part {

    /** What the user or the model says. */
    record Text(String text) implements Part {
        public Text {
            requireNonNull(text, "text");
        }
    }

    /** What the model thinks aloud. */
    record Reasoning(String text) implements Part {
        public Reasoning {
            requireNonNull(text, "text");
        }
    }

    /**
     * The model calls a tool.
     *
     * @param id unique within the answer
     * @param onClient whether the page runs the tool. The agent then completes, and is asked again with the result
     */
    record ToolCall(String id, String name, JsonNode input, boolean onClient) implements Part {
        public ToolCall {
            requireNonNull(id, "id");
            requireNonNull(name, "name");
            requireNonNull(input, "input");
        }

        /** A call of a {@link ChatTool}, or else one that the agent runs itself and follows with a {@link ToolResult}. */
        public static ToolCall of(String id, String name, Object input) {
            return new ToolCall(id, name, json(input), false);
        }

        /** A call that the page runs. */
        public static ToolCall forClient(String id, String name, Object input) {
            return new ToolCall(id, name, json(input), true);
        }
    }

    /**
     * A piece of a tool call's input, for the page to show while the model writes it. The {@link ToolCall} with this id
     * follows, and only that is in the message.
     *
     * @param delta more of the input's JSON, which may be empty
     */
    record ToolInput(String callId, String name, String delta, boolean onClient) implements Part {
        public ToolInput {
            requireNonNull(callId, "callId");
            requireNonNull(name, "name");
            requireNonNull(delta, "delta");
        }
    }

    /**
     * What came of an earlier {@link ToolCall} of the same answer. The client sees it, also if it is an error.
     *
     * @param output the tool's value, or a string that says what went wrong
     */
    record ToolResult(String callId, JsonNode output, boolean failed) implements Part {
        public ToolResult {
            requireNonNull(callId, "callId");
            requireNonNull(output, "output");
        }

        /** The tool's value. */
        public static ToolResult of(String callId, @Nullable Object output) {
            return new ToolResult(callId, json(output), false);
        }

        /** The tool has failed. */
        public static ToolResult error(String callId, String message) {
            return new ToolResult(callId, json(message), true);
        }

        /** The output as a model reads it: a string as it is, and anything else as JSON. */
        public String text() {
            return output.isString() ? output.stringValue() : output.toString();
        }
    }

    /**
     * The request for a person's approval of an earlier {@link ToolCall}, or the decision on it, which is a later part with
     * the same id. Only the chat makes these parts.
     *
     * @param id what {@link ChatAnswers#approve} takes
     * @param expiresAt null if the request has no deadline
     * @param by who decided, or null if nobody who was signed in did
     * @param reason what the person gave as one, if anything
     */
    record Approval(
            String id,
            String callId,
            Status status,
            @Nullable Instant expiresAt,
            @Nullable ChatUser by,
            @Nullable String reason)
            implements Part {

        /** Where an approval stands. */
        public enum Status {
            REQUESTED,
            APPROVED,
            DENIED,
            /** Nobody decided before the deadline, or before the user's next question. */
            EXPIRED
        }

        public Approval {
            requireNonNull(id, "id");
            requireNonNull(callId, "callId");
            requireNonNull(status, "status");
        }
    }

    /**
     * Another model call begins, and a retry will keep what came before. An agent seldom needs to emit it: an answer
     * begins with one, and so does whatever the model says once all of a step's tool calls have their results.
     */
    record Step() implements Part {}

    /** A page or a document that the answer draws on. */
    record Source(String url, @Nullable String title) implements Part {

        private static final String DOCUMENT = "document:";

        public Source {
            requireNonNull(url, "url");
        }

        /** A document that has no address. Its {@code url} is {@code document:} and the id. */
        public static Source document(String id, String title) {
            return new Source(DOCUMENT + id, title);
        }

        /** Whether {@link #document} made it. */
        public boolean isDocument() {
            return url.startsWith(DOCUMENT);
        }
    }

    /**
     * A value of the app's own, for the page to show.
     *
     * @param id if not null, a later part with the same name and id takes this one's place
     */
    record Data(String name, @Nullable String id, JsonNode value) implements Part {
        public Data {
            requireNonNull(name, "name");
            requireNonNull(value, "value");
        }

        /** A value that stays as it is. */
        public static Data of(String name, Object value) {
            return new Data(name, null, json(value));
        }

        /** A value that a later one replaces, such as progress. */
        public static Data of(String name, String id, Object value) {
            return new Data(name, id, json(value));
        }
    }

    /**
     * An image or another file, in a question or an answer. The chat stores a copy of the content.
     *
     * @param name the file's name, if it has one
     * @param content in a stored message, it is read from the database each time. Its {@code getInputStream} takes flat
     *     memory
     */
    record File(String mediaType, @Nullable String name, Resource content) implements Part {

        public File {
            mediaType = MimeTypeUtils.parseMimeType(mediaType).toString();
            requireNonNull(content, "content");
        }

        /** A file that is in memory. */
        public static File of(String mediaType, @Nullable String name, byte[] content) {
            return new File(mediaType, name, new ByteArrayResource(content));
        }
    }

    /**
     * What the model must be sent again with its step, such as the signature of its reasoning. The agent finds it in the
     * history, and the page never gets it.
     *
     * @param format says which agent can read the value
     */
    record Opaque(String format, JsonNode value) implements Part {
        public Opaque {
            requireNonNull(format, "format");
            requireNonNull(value, "value");
        }
    }

    /**
     * What one model call has used. An agent emits it at the end of each call, and it goes into {@link
     * ChatMessage#usage()} and not into the parts. A call for which the agent emits none is recorded as unknown.
     *
     * @param inputTokens null if it is unknown, like the other components
     */
    record Usage(
            @Nullable String model,
            @Nullable Long inputTokens,
            @Nullable Long outputTokens) implements Part {

        /** A call of which nothing is known. */
        public static final Usage UNKNOWN = new Usage(null, null, null);

        /** A call whose provider has given both numbers. */
        public static Usage of(@Nullable String model, long inputTokens, long outputTokens) {
            return new Usage(model, inputTokens, outputTokens);
        }

        /** Whether it has both numbers. */
        public boolean isKnown() {
            return inputTokens != null && outputTokens != null;
        }
    }

    private static JsonNode json(@Nullable Object value) {
        return value instanceof JsonNode node
                ? node.deepCopy()
                : JsonMapper.shared().valueToTree(value);
    }
}

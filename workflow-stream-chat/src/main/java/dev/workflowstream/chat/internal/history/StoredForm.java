package dev.workflowstream.chat.internal.history;

import dev.workflowstream.Chunk;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parts and entries as they are stored, whatever the dialect and the app's JSON settings. The version is in each
 * stream's media type: raise it for any change that an older node would misread.
 */
public final class StoredForm {

    public static final String ANSWER_TYPE = "application/vnd.workflow-stream.chat-answer.v1+json";
    static final String LOG_TYPE = "application/vnd.workflow-stream.chat-log.v1+json";

    /** How deep a part may nest, so that it is still within a chunk's limit inside an entry. */
    public static final int MAX_PART_DEPTH = 400;

    private static final String RETRY = "retry";
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final JsonMapper SHALLOW = JsonMapper.builder(JsonFactory.builder()
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(MAX_PART_DEPTH)
                            .build())
                    .build())
            .build();

    /** What a chunk of a chat's log says. */
    record Logged(Entry entry, @Nullable String owner) {}

    private StoredForm() {}

    /** A chunk of an answer's stream. */
    public static byte[] chunk(Part part) {
        return SHALLOW.writeValueAsBytes(toJson(part));
    }

    /** The chunk that says that the agent is asked again. */
    public static byte[] retryChunk() {
        return JSON.writeValueAsBytes(typed(RETRY));
    }

    /** Folds a chunk of an answer's stream into a draft. */
    public static void apply(byte[] chunk, Draft draft) {
        JsonNode json = JSON.readTree(chunk);
        if (json.required("type").stringValue().equals(RETRY)) {
            draft.retry();
        } else {
            draft.add(toPart(json));
        }
    }

    /** Throws unless a stream is in the form that this version knows. */
    public static void require(StreamInfo stream, String mediaType) {
        if (!stream.mediaType().equals(mediaType)) {
            throw new StreamException(stream.name(), "a chat needs " + mediaType + ", not " + stream.mediaType(), null);
        }
    }

    /** A chunk of a chat's log. Each names the chat's owner, so that the last page is all that a request needs. */
    static byte[] chunk(Entry entry, @Nullable String owner) {
        ChatMessage message = entry.message();
        ObjectNode json = JSON.createObjectNode()
                .put("parent", entry.parent())
                .put("owner", owner)
                .put("id", message.id())
                .put("role", message.role().name())
                .put("state", message.state().name());
        json.putArray("parts")
                .addAll(message.parts().stream().map(StoredForm::toJson).toList());
        Entry.Origin origin = entry.origin();
        if (origin != null) {
            json.putObject("origin")
                    .put("stream", origin.stream())
                    .put("firstPart", origin.firstPart())
                    .put("requestId", origin.requestId())
                    .put("user", origin.user())
                    .put("endedAt", Objects.toString(origin.endedAt(), null))
                    .set("request", origin.request());
        }
        return JSON.writeValueAsBytes(json);
    }

    static Logged parse(Chunk chunk) {
        JsonNode json = JSON.readTree(chunk.bytes());
        ChatMessage message = new ChatMessage(
                string(json, "id"),
                ChatMessage.Role.valueOf(string(json, "role")),
                json.required("parts").valueStream().map(StoredForm::toPart).toList(),
                StreamState.valueOf(string(json, "state")));
        Entry entry = new Entry(
                chunk.index(),
                json.required("parent").longValue(),
                message,
                json.has("origin") ? toOrigin(json.required("origin")) : null);
        return new Logged(entry, optional(json, "owner"));
    }

    private static Entry.Origin toOrigin(JsonNode json) {
        String endedAt = optional(json, "endedAt");
        return new Entry.Origin(
                string(json, "stream"),
                json.required("firstPart").intValue(),
                optional(json, "requestId"),
                optional(json, "user"),
                json.hasNonNull("request") ? json.required("request") : null,
                endedAt == null ? null : Instant.parse(endedAt));
    }

    private static ObjectNode toJson(Part part) {
        if (part instanceof Part.Text text) {
            return typed("text").put("text", text.text());
        } else if (part instanceof Part.Reasoning reasoning) {
            return typed("reasoning").put("text", reasoning.text());
        } else if (part instanceof Part.ToolCall call) {
            return typed("call")
                    .put("id", call.id())
                    .put("name", call.name())
                    .put("onClient", call.onClient())
                    .set("input", call.input());
        } else if (part instanceof Part.ToolResult result) {
            return typed("result")
                    .put("id", result.callId())
                    .put("failed", result.failed())
                    .set("output", result.output());
        } else if (part instanceof Part.Source source) {
            return typed("source").put("url", source.url()).put("title", source.title());
        } else if (part instanceof Part.Data data) {
            return typed("data").put("name", data.name()).put("id", data.id()).set("value", data.value());
        }
        return typed("step");
    }

    private static Part toPart(JsonNode json) {
        String type = string(json, "type");
        return switch (type) {
            case "text" -> new Part.Text(string(json, "text"));
            case "reasoning" -> new Part.Reasoning(string(json, "text"));
            case "call" ->
                new Part.ToolCall(
                        string(json, "id"),
                        string(json, "name"),
                        json.required("input"),
                        json.required("onClient").booleanValue());
            case "result" ->
                new Part.ToolResult(
                        string(json, "id"),
                        json.required("output"),
                        json.required("failed").booleanValue());
            case "source" -> new Part.Source(string(json, "url"), optional(json, "title"));
            case "data" -> new Part.Data(string(json, "name"), optional(json, "id"), json.required("value"));
            case "step" -> new Part.Step();
            default -> throw new IllegalStateException("A stored part has the unknown type " + type);
        };
    }

    private static ObjectNode typed(String type) {
        return JSON.createObjectNode().put("type", type);
    }

    private static String string(JsonNode json, String field) {
        return json.required(field).stringValue();
    }

    private static @Nullable String optional(JsonNode json, String field) {
        return json.hasNonNull(field) ? string(json, field) : null;
    }
}

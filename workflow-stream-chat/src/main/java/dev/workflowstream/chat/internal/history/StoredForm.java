package dev.workflowstream.chat.internal.history;

import static dev.workflowstream.chat.internal.history.StoredJson.optional;
import static dev.workflowstream.chat.internal.history.StoredJson.string;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Parts as they are stored, in rows and in the chunks of an answer's stream, whatever the dialect. A change that an older
 * node would misread needs a new version of the chat's schema.
 */
public final class StoredForm {

    /** A chunk is JSON, or else one token: a byte for its kind, and then its text in UTF-8. */
    public static final String ANSWER_TYPE = "application/vnd.workflow-stream.chat-answer.v2";

    private static final byte TEXT = 't';
    private static final byte REASONING = 'r';

    private static final String RETRY = "retry";
    private static final String BEGUN = "begun";
    private static final String FAILURE = "failure";
    private static final int TOKEN_JSON = chunk(new Part.Reasoning("")).length;
    private static final int LONGEST_MODEL = 200;

    private StoredForm() {}

    /** A file's content must be a {@link StoredFile}. */
    public static byte[] chunk(Part part) {
        return StoredJson.bytes(toJson(part));
    }

    /** A part in an answer's stream. Text with a surrogate is JSON too, since UTF-8 cannot hold half of a pair. */
    public static byte[] streamed(Part part) {
        String token = Draft.textOf(part);
        if (token == null || hasSurrogate(token)) {
            return chunk(part);
        }
        return ((char) (part instanceof Part.Text ? TEXT : REASONING) + token).getBytes(UTF_8);
    }

    /** At least the length of the {@link #chunk(Part)} of a token. */
    public static long sizeAsJson(String token) {
        long size = TOKEN_JSON;
        for (int i = 0; i < token.length(); i++) {
            char each = token.charAt(i);
            size += each < ' ' || Character.isSurrogate(each)
                    ? 6
                    : each > '~' ? 3 : each == '"' || each == '\\' ? 2 : 1;
        }
        return size;
    }

    /** The chunk that says that the agent is asked again. */
    public static byte[] retryChunk() {
        return StoredJson.bytes(typed(RETRY));
    }

    /** The chunk that is committed before a tool runs. */
    public static byte[] chunk(Draft.Begun tool) {
        return StoredJson.bytes(typed(BEGUN)
                .put("id", tool.callId())
                .put("name", tool.name())
                .put("effect", tool.effect().name()));
    }

    /** The last chunk of an answer that its own node fails. */
    public static byte[] failureChunk(ChatMessage.Failure.Code code) {
        return StoredJson.bytes(typed(FAILURE).put("code", code.name()));
    }

    /** Folds a chunk of an answer's stream into a draft. */
    public static void apply(byte[] chunk, Draft draft, ChatFiles files) {
        if (isToken(chunk)) {
            String token = new String(chunk, 1, chunk.length - 1, UTF_8);
            draft.add(chunk[0] == TEXT ? new Part.Text(token) : new Part.Reasoning(token));
            return;
        }
        JsonNode json = StoredJson.parse(chunk);
        switch (string(json, "type")) {
            case RETRY -> draft.retry();
            case BEGUN ->
                draft.begin(new Draft.Begun(
                        string(json, "id"), string(json, "name"), Effect.valueOf(string(json, "effect"))));
            case FAILURE -> draft.failsWith(ChatMessage.Failure.Code.valueOf(string(json, "code")));
            default -> draft.add(toPart(json, files));
        }
    }

    public static ObjectNode toJson(Part part) {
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
        } else if (part instanceof Part.ToolInput input) {
            return typed("input")
                    .put("id", input.callId())
                    .put("name", input.name())
                    .put("delta", input.delta())
                    .put("onClient", input.onClient());
        } else if (part instanceof Part.Opaque opaque) {
            return typed("opaque").put("format", opaque.format()).set("value", opaque.value());
        } else if (part instanceof Part.ToolResult result) {
            return typed("result")
                    .put("id", result.callId())
                    .put("failed", result.failed())
                    .set("output", result.output());
        } else if (part instanceof Part.Approval approval) {
            return put(
                    typed("approval")
                            .put("id", approval.id())
                            .put("callId", approval.callId())
                            .put("status", approval.status().name())
                            .put("expiresAt", Objects.toString(approval.expiresAt(), null))
                            .put("reason", approval.reason()),
                    approval.by());
        } else if (part instanceof Part.Source source) {
            return typed("source").put("url", source.url()).put("title", source.title());
        } else if (part instanceof Part.Data data) {
            return typed("data").put("name", data.name()).put("id", data.id()).set("value", data.value());
        } else if (part instanceof Part.File file) {
            StoredFile content = StoredFile.of(file);
            return typed("file")
                    .put("id", content.id())
                    .put("mediaType", file.mediaType())
                    .put("name", file.name())
                    .put("size", content.contentLength());
        } else if (part instanceof Part.Usage usage) {
            return typed("usage").setAll(toJson(usage));
        }
        return typed("step");
    }

    public static Part toPart(JsonNode json, ChatFiles files) {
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
            case "input" ->
                new Part.ToolInput(
                        string(json, "id"),
                        string(json, "name"),
                        string(json, "delta"),
                        json.required("onClient").booleanValue());
            case "opaque" -> new Part.Opaque(string(json, "format"), json.required("value"));
            case "result" ->
                new Part.ToolResult(
                        string(json, "id"),
                        json.required("output"),
                        json.required("failed").booleanValue());
            case "approval" -> toApproval(json);
            case "source" -> new Part.Source(string(json, "url"), optional(json, "title"));
            case "data" -> new Part.Data(string(json, "name"), optional(json, "id"), json.required("value"));
            case "file" ->
                new Part.File(
                        string(json, "mediaType"),
                        optional(json, "name"),
                        files.content(string(json, "id"), json.required("size").longValue()));
            case "usage" -> toUsage(json);
            case "step" -> new Part.Step();
            default -> throw new IllegalStateException("A stored part has the unknown type " + type);
        };
    }

    static Part.Approval toApproval(JsonNode json) {
        return new Part.Approval(
                string(json, "id"),
                string(json, "callId"),
                Part.Approval.Status.valueOf(string(json, "status")),
                StoredJson.time(json, "expiresAt"),
                toUser(json),
                optional(json, "reason"));
    }

    static ArrayNode toJson(List<Part.Usage> calls) {
        return StoredJson.object()
                .arrayNode()
                .addAll(calls.stream().map(StoredForm::toJson).toList());
    }

    static List<Part.Usage> toUsages(JsonNode calls) {
        return calls.valueStream().map(StoredForm::toUsage).toList();
    }

    static ObjectNode put(ObjectNode json, ChatMessage.@Nullable Failure failure) {
        return failure == null
                ? json
                : json.put("failureCode", failure.code().name()).put("failure", failure.reason());
    }

    static ChatMessage.@Nullable Failure toFailure(JsonNode json) {
        return json.hasNonNull("failureCode")
                ? new ChatMessage.Failure(
                        ChatMessage.Failure.Code.valueOf(string(json, "failureCode")), string(json, "failure"))
                : null;
    }

    static ObjectNode put(ObjectNode json, @Nullable ChatUser user) {
        return user == null ? json : json.put("user", user.name()).put("realm", user.realm());
    }

    static @Nullable ChatUser toUser(JsonNode json) {
        return json.hasNonNull("user") ? new ChatUser(string(json, "user"), string(json, "realm")) : null;
    }

    private static ObjectNode toJson(Part.Usage usage) {
        return StoredJson.object()
                .put("model", usage.model() == null ? null : StoredJson.line(usage.model(), LONGEST_MODEL))
                .put("inputTokens", usage.inputTokens())
                .put("outputTokens", usage.outputTokens());
    }

    private static Part.Usage toUsage(JsonNode json) {
        return new Part.Usage(optional(json, "model"), count(json, "inputTokens"), count(json, "outputTokens"));
    }

    private static @Nullable Long count(JsonNode json, String field) {
        return json.hasNonNull(field) ? json.required(field).longValue() : null;
    }

    private static ObjectNode typed(String type) {
        return StoredJson.object().put("type", type);
    }

    private static boolean isToken(byte[] chunk) {
        return chunk.length > 0 && (chunk[0] == TEXT || chunk[0] == REASONING);
    }

    private static boolean hasSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }
}

package dev.workflowstream.chat.providers;

import dev.workflowstream.chat.providers.ModelRequest.Block;
import dev.workflowstream.chat.providers.ModelRequest.File;
import dev.workflowstream.chat.providers.ModelRequest.Message;
import dev.workflowstream.chat.providers.ModelRequest.Role;
import dev.workflowstream.chat.providers.ModelRequest.Text;
import dev.workflowstream.chat.providers.ModelRequest.ToolCall;
import dev.workflowstream.chat.providers.ModelRequest.ToolResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's chat completions, with the reasoning and the finish reasons that compatible servers add. */
public class OpenAiWire extends Wire {

    @Override
    public List<String> reasons(Ending ending) {
        return switch (ending) {
            case WHOLE -> List.of("stop", "eos");
            case TOKEN_LIMIT -> List.of("length", "model_length");
            case FILTERED -> List.of("content_filter", "content_filtered");
            case BROKEN -> List.of("error", "insufficient_system_resource");
            case OTHER -> List.of("abort");
        };
    }

    @Override
    public Wire strictest() {
        return new MistralWire();
    }

    @Override
    boolean serves(String path) {
        return path.equals("/v1/chat/completions");
    }

    @Override
    ModelRequest read(JsonNode body) {
        StringBuilder system = new StringBuilder();
        List<Message> messages = new ArrayList<>();
        for (JsonNode message : body.path("messages")) {
            String text = text(message.path("content"));
            switch (string(message.path("role"))) {
                case "system", "developer" -> system.append(text);
                case "user" -> ModelRequest.add(messages, Role.USER, blocks(message));
                case "assistant" -> ModelRequest.add(messages, Role.ASSISTANT, blocks(message));
                default ->
                    ModelRequest.add(
                            messages,
                            Role.TOOL,
                            List.of(new ToolResult(string(message.path("tool_call_id")), "", text)));
            }
        }
        return new ModelRequest(system.toString(), messages, strings(body.path("tools"), "/function/name"), body);
    }

    List<Block> blocks(JsonNode message) {
        List<Block> blocks = new ArrayList<>();
        JsonNode content = message.path("content");
        if (content.isString()) {
            blocks.add(new Text(content.asString()));
        }
        for (JsonNode part : content) {
            String url = string(part.at("/image_url/url")) + string(part.at("/file/file_data"));
            blocks.add(url.isEmpty() ? new Text(text(part)) : new File(url.substring(url.indexOf(',') + 1)));
        }
        for (JsonNode call : message.path("tool_calls")) {
            blocks.add(new ToolCall(
                    string(call.path("id")), string(call.at("/function/name")), call.at("/function/arguments"), ""));
        }
        return blocks;
    }

    @Override
    void check(ModelRequest request) {
        require(!request.hasEmptyMessage(), "Invalid value for 'content': expected a string, got null.");
        require(request.hasIdsLike(".{1,40}"), "Invalid 'tool_calls[0].id': expected a string of 1 to 40 characters.");
        require(
                request.pairsCallsWithResults(),
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each"
                        + " 'tool_call_id'.");
    }

    @Override
    String error(int status, String message) {
        return error(
                status >= 500 ? "server_error" : status == 429 ? "requests" : "invalid_request_error",
                status == 429 ? "rate_limit_exceeded" : null,
                message);
    }

    @Override
    String tooLong(int size, int limit) {
        return error(
                "invalid_request_error",
                "context_length_exceeded",
                "This model's maximum context length is " + limit + " tokens. However, your messages resulted in "
                        + size + " tokens. Please reduce the length of the messages.");
    }

    private static String error(String type, String code, String message) {
        ObjectNode error = object(Map.of("message", message, "type", type));
        return object(Map.of("error", error.put("code", code).putNull("param"))).toString();
    }

    /** The usage comes in a chunk of its own. */
    String lastChunks(ObjectNode finish, JsonNode usage) {
        return data(finish) + data(chunk(List.of()).set("usage", usage));
    }

    private static ObjectNode chunk(List<?> choices) {
        return object(Map.of(
                "id",
                "chatcmpl-1",
                "object",
                "chat.completion.chunk",
                "created",
                1,
                "model",
                "mock",
                "choices",
                choices));
    }

    private static String delta(Object delta) {
        return data(chunk(List.of(object(Map.of("index", 0, "delta", delta)).putNull("finish_reason"))));
    }

    @Override
    Encoder encoder() {
        return new Encoder() {
            private int calls;

            @Override
            String begin() {
                return delta(Map.of("role", "assistant", "content", ""));
            }

            @Override
            String say(String thought, String text) {
                ObjectNode delta = object(Map.of("reasoning_content", thought, "content", text));
                return delta(delta.removeIf(value -> value.asString().isEmpty()));
            }

            @Override
            String openCall(String id, String name) {
                ObjectNode call = object(
                        Map.of("index", calls, "type", "function", "function", Map.of("name", name, "arguments", "")));
                return delta(Map.of("tool_calls", List.of(id.isEmpty() ? call : call.put("id", id))));
            }

            @Override
            String input(String piece) {
                return delta(
                        Map.of("tool_calls", List.of(Map.of("index", calls, "function", Map.of("arguments", piece)))));
            }

            @Override
            String closeCall() {
                calls++;
                return "";
            }

            @Override
            String usualReason() {
                return calls > 0 ? "tool_calls" : "stop";
            }

            @Override
            String finish(String reason) {
                ObjectNode usage = object(Map.of("prompt_tokens", inputTokens, "completion_tokens", outputTokens));
                return lastChunks(
                                chunk(List.of(Map.of("index", 0, "delta", Map.of(), "finish_reason", reason))),
                                usage.put("total_tokens", inputTokens + outputTokens))
                        + "data: [DONE]\n\n";
            }

            @Override
            String decline() {
                return delta(Map.of("refusal", "I cannot help with that.")) + finish("stop");
            }

            @Override
            String error() {
                return data(parse(OpenAiWire.this.error(500, "The server had an error")));
            }
        };
    }
}

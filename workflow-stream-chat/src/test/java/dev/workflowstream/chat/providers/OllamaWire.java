package dev.workflowstream.chat.providers;

import dev.workflowstream.chat.providers.ModelRequest.Block;
import dev.workflowstream.chat.providers.ModelRequest.File;
import dev.workflowstream.chat.providers.ModelRequest.ToolCall;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Ollama's chat, whose requests are much like OpenAI's. It has no rules of order. It refuses a prompt over the context,
 * as it does for some models; for others it would cut the prompt.
 */
public final class OllamaWire extends OpenAiWire {

    @Override
    public List<String> reasons(Ending ending) {
        return switch (ending) {
            case WHOLE -> List.of("stop");
            case TOKEN_LIMIT -> List.of("length");
            case FILTERED, BROKEN -> List.of();
            case OTHER -> List.of("unload");
        };
    }

    @Override
    public Wire strictest() {
        return this;
    }

    @Override
    boolean serves(String path) {
        return path.equals("/api/chat");
    }

    @Override
    String contentType() {
        return "application/x-ndjson";
    }

    @Override
    List<Block> blocks(JsonNode message) {
        List<Block> blocks = super.blocks(message);
        message.path("images").forEach(image -> blocks.add(new File(image.asString())));
        return blocks;
    }

    @Override
    void check(ModelRequest request) {
        require(
                request.blocks(ToolCall.class).stream()
                        .allMatch(call -> call.input().isObject()),
                "json: cannot unmarshal string into Go struct field .messages.tool_calls.function.arguments");
    }

    @Override
    String error(int status, String message) {
        return object(Map.of("error", message)).toString();
    }

    @Override
    String tooLong(int size, int limit) {
        return error(
                400,
                "request (%d tokens) exceeds the available context size (%d tokens), try increasing it"
                        .formatted(size, limit));
    }

    private static ObjectNode line(Map<String, ?> fields) {
        JsonNode message = object(Map.of("role", "assistant", "content", "")).setAll(object(fields));
        return object(Map.of("model", "mock", "created_at", "2027-01-01T00:00:00Z", "message", message, "done", false));
    }

    @Override
    Encoder encoder() {
        return new Encoder() {
            private final StringBuilder input = new StringBuilder();
            private ObjectNode call;

            @Override
            String say(String thought, String text) {
                return line(thought.isEmpty() ? Map.of("content", text) : Map.of("thinking", thought, "content", text))
                        + "\n";
            }

            @Override
            String openCall(String id, String name) {
                call = object(id.isEmpty() ? Map.of() : Map.of("id", id));
                call.putObject("function").put("name", name);
                input.setLength(0);
                return "";
            }

            @Override
            String input(String piece) {
                input.append(piece);
                return "";
            }

            @Override
            String closeCall() {
                call.withObjectProperty("function").set("arguments", parse(input.toString()));
                return line(Map.of("tool_calls", List.of(call))) + "\n";
            }

            @Override
            String usualReason() {
                return "stop";
            }

            @Override
            String finish(String reason) {
                return line(Map.of())
                                .put("done", true)
                                .put("done_reason", reason)
                                .put("prompt_eval_count", inputTokens)
                                .put("eval_count", outputTokens)
                        + "\n";
            }

            @Override
            String error() {
                return OllamaWire.this.error(500, "an error was encountered while running the model") + "\n";
            }
        };
    }
}

package dev.workflowstream.chat.providers;

import dev.workflowstream.chat.internal.models.Ending;
import dev.workflowstream.chat.providers.ModelRequest.Block;
import dev.workflowstream.chat.providers.ModelRequest.File;
import dev.workflowstream.chat.providers.ModelRequest.Message;
import dev.workflowstream.chat.providers.ModelRequest.Role;
import dev.workflowstream.chat.providers.ModelRequest.Text;
import dev.workflowstream.chat.providers.ModelRequest.Thought;
import dev.workflowstream.chat.providers.ModelRequest.ToolCall;
import dev.workflowstream.chat.providers.ModelRequest.ToolResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's messages. Roles must alternate, as on Bedrock: Anthropic's own server would join the neighbours. */
public final class AnthropicWire extends Wire {

    private static final String UNBOUND =
            "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";

    /** The thinking that came before each tool call, by its name and input. */
    private final Map<String, List<Thought>> thoughtsBefore = new ConcurrentHashMap<>();

    @Override
    public List<String> reasons(Ending ending) {
        return switch (ending) {
            case WHOLE -> List.of("end_turn", "stop_sequence");
            case TOKEN_LIMIT -> List.of("max_tokens", "model_context_window_exceeded");
            case FILTERED -> List.of("refusal");
            case BROKEN -> List.of();
            case OTHER -> List.of("pause_turn");
        };
    }

    @Override
    boolean serves(String path) {
        return path.equals("/v1/messages");
    }

    @Override
    ModelRequest read(JsonNode body) {
        List<Message> messages = new ArrayList<>();
        for (JsonNode message : body.path("messages")) {
            JsonNode content = message.path("content");
            ModelRequest.add(
                    messages,
                    string(message.path("role")).equals("user") ? Role.USER : Role.ASSISTANT,
                    content.isString()
                            ? List.of(new Text(content.asString()))
                            : content.valueStream().map(AnthropicWire::block).toList());
        }
        return new ModelRequest(text(body.path("system")), messages, strings(body.path("tools"), "/name"), body);
    }

    private static Block block(JsonNode block) {
        return switch (string(block.path("type"))) {
            case "text" -> new Text(text(block));
            case "thinking" -> new Thought(string(block.path("thinking")), string(block.path("signature")));
            case "redacted_thinking" -> new Thought("", string(block.path("data")));
            case "tool_use" ->
                new ToolCall(string(block.path("id")), string(block.path("name")), block.path("input"), "");
            case "tool_result" -> new ToolResult(string(block.path("tool_use_id")), "", text(block.path("content")));
            default -> new File(string(block.at("/source/data")));
        };
    }

    @Override
    void check(ModelRequest request) {
        List<ToolCall> calls = request.blocks(ToolCall.class);
        require(request.beginsWithUser(), "messages: first message must use the \"user\" role");
        require(request.alternates(), "messages: roles must alternate between \"user\" and \"assistant\"");
        require(request.last().role() != Role.ASSISTANT, "The conversation must end with a user message.");
        require(!request.hasEmptyMessage(), "messages: all messages must have non-empty content");
        require(
                request.blocks(Text.class).stream()
                        .noneMatch(text -> text.text().isBlank()),
                "messages: text content blocks must contain non-whitespace text");
        require(request.hasIdsLike("[a-zA-Z0-9_-]+"), "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'");
        require(calls.stream().map(ToolCall::id).distinct().count() == calls.size(), "`tool_use` ids must be unique");
        require(
                calls.stream().allMatch(call -> call.input().isObject()),
                "tool_use.input: Input should be a valid dictionary");
        require(
                request.pairsCallsWithResults(),
                "`tool_use` ids were found without `tool_result` blocks immediately after");
        require(
                request.blocks(Thought.class).stream()
                        .allMatch(thought -> thought.signature().startsWith(sign(thought.text()))),
                "Invalid `signature` in `thinking` block");
        request.callsOfThisTurn().forEach(this::checkThinking);
        require(unbound(request).allMatch(request.callsOfThisTurn()::contains), UNBOUND);
    }

    /** Within a turn, a page or a retriever may change the prompt. The turn may then go on without its thinking. */
    @Override
    String objection(ModelRequest request) {
        if (unbound(request).findAny().isEmpty()) {
            return null;
        }
        thoughtsBefore.clear();
        return UNBOUND;
    }

    /** The messages whose thinking was given after another system prompt, other tools or other messages. */
    private static Stream<Message> unbound(ModelRequest request) {
        return IntStream.range(0, request.messages().size())
                .filter(i -> request.messages().get(i).blocks(Thought.class).stream()
                        .anyMatch(thought -> !thought.signature().endsWith(prefix(request, i))))
                .mapToObj(request.messages()::get);
    }

    private static String prefix(ModelRequest request, int messages) {
        return prefix(request.system(), request.tools(), request.lines().subList(0, messages));
    }

    /** How a signature ends. */
    static String prefix(String system, List<String> tools, List<String> lines) {
        return "-" + Objects.hash(system, tools, lines);
    }

    private void checkThinking(Message message) {
        ToolCall call = message.blocks(ToolCall.class).get(0);
        List<Thought> sent = thoughtsBefore.getOrDefault(call.name() + call.input(), List.of());
        require(
                sent.isEmpty() || message.blocks().get(0) instanceof Thought,
                "Expected `thinking` or `redacted_thinking`. When `thinking` is enabled, a final `assistant` message"
                        + " must start with a thinking block");
        require(
                texts(message.blocks(Thought.class)).equals(texts(sent)),
                "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified");
    }

    private static List<String> texts(List<Thought> thoughts) {
        return thoughts.stream().map(Thought::text).toList();
    }

    @Override
    String error(int status, String message) {
        String type = switch (status) {
            case 401 -> "authentication_error";
            case 404 -> "not_found_error";
            case 429 -> "rate_limit_error";
            case 529 -> "overloaded_error";
            default -> status >= 500 ? "api_error" : "invalid_request_error";
        };
        return object(Map.of("type", "error", "error", Map.of("type", type, "message", message)))
                .toString();
    }

    @Override
    String tooLong(int size, int limit) {
        return error(400, "prompt is too long: %d tokens > %d maximum".formatted(size, limit));
    }

    private static String event(String type, Map<String, ?> fields) {
        return "event: " + type + "\n" + data(object(fields).put("type", type));
    }

    @Override
    Encoder encoder() {
        return new Encoder() {
            private final List<Thought> thoughts = new ArrayList<>();
            private final StringBuilder content = new StringBuilder();
            private String openType = "";
            private String tool = "";
            private int index = -1;

            @Override
            String begin() {
                ObjectNode message = object(Map.of(
                        "id", "msg_1", "type", "message", "role", "assistant", "model", "mock", "content", List.of()));
                message.putNull("stop_reason").set("usage", usage(1));
                return event("message_start", Map.of("message", message)) + event("ping", Map.of());
            }

            @Override
            String say(String thought, String text) {
                return token("thinking", thought) + token("text", text);
            }

            @Override
            String redactedThought() {
                String events =
                        open("redacted_thinking", Map.of("data", signed("").signature()));
                thoughts.add(signed(""));
                return events;
            }

            @Override
            String openCall(String id, String name) {
                tool = name;
                return open("tool_use", Map.of("id", id, "name", name, "input", Map.of()));
            }

            @Override
            String input(String piece) {
                return delta("input_json", "partial_json", piece);
            }

            @Override
            String closeCall() {
                thoughtsBefore.put(tool + parse(content.toString()), List.copyOf(thoughts));
                return close();
            }

            @Override
            String usualReason() {
                return tool.isEmpty() ? "end_turn" : "tool_use";
            }

            @Override
            String finish(String reason) {
                return close()
                        + event(
                                "message_delta",
                                Map.of("delta", Map.of("stop_reason", reason), "usage", usage(outputTokens)))
                        + event("message_stop", Map.of());
            }

            @Override
            String error() {
                return "event: error\n" + data(parse(AnthropicWire.this.error(529, "Overloaded")));
            }

            private Thought signed(String thought) {
                return new Thought(
                        thought,
                        sign(thought) + prefix(request, request.messages().size()));
            }

            private ObjectNode usage(int output) {
                return object(Map.of("input_tokens", inputTokens, "output_tokens", output));
            }

            private String token(String type, String token) {
                return token.isEmpty()
                        ? ""
                        : (openType.equals(type) ? "" : open(type, Map.of(type, ""))) + delta(type, type, token);
            }

            private String open(String type, Map<String, ?> fields) {
                String closing = close();
                openType = type;
                index++;
                JsonNode block = object(fields).put("type", type);
                return closing + event("content_block_start", Map.of("index", index, "content_block", block));
            }

            private String delta(String type, String field, String value) {
                content.append(value);
                return event(
                        "content_block_delta",
                        Map.of("index", index, "delta", Map.of("type", type + "_delta", field, value)));
            }

            private String close() {
                String events = openType.isEmpty() ? "" : event("content_block_stop", Map.of("index", index));
                if (openType.equals("thinking")) {
                    Thought thought = signed(content.toString());
                    thoughts.add(thought);
                    events = delta("signature", "signature", thought.signature()) + events;
                }
                openType = "";
                content.setLength(0);
                return events;
            }
        };
    }
}

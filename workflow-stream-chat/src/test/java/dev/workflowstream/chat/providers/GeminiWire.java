package dev.workflowstream.chat.providers;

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
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gemini 3's generateContent. It signs a response's first function call, or else an empty text at the end. */
public final class GeminiWire extends Wire {

    @Override
    public List<String> reasons(Ending ending) {
        return switch (ending) {
            case WHOLE -> List.of("STOP");
            case TOKEN_LIMIT -> List.of("MAX_TOKENS");
            case FILTERED -> List.of("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII");
            case BROKEN -> List.of();
            case OTHER -> List.of("OTHER", "MALFORMED_FUNCTION_CALL");
        };
    }

    @Override
    boolean serves(String path) {
        return path.matches("/v1(beta)?/models/[^/]+:streamGenerateContent\\?alt=sse");
    }

    /** Gemini need not give one. */
    @Override
    String newCallId() {
        return "";
    }

    @Override
    ModelRequest read(JsonNode body) {
        List<Message> messages = new ArrayList<>();
        for (JsonNode content : body.path("contents")) {
            ModelRequest.add(
                    messages,
                    string(content.path("role")).equals("model") ? Role.ASSISTANT : Role.USER,
                    content.path("parts").valueStream().map(GeminiWire::block).toList());
        }
        List<String> tools = body.path("tools").findValues("functionDeclarations").stream()
                .flatMap(declarations -> strings(declarations, "/name").stream())
                .toList();
        return new ModelRequest(text(body.path("systemInstruction")), messages, tools, body);
    }

    private static Block block(JsonNode part) {
        String signature = string(part.path("thoughtSignature"));
        String text = string(part.path("text"));
        if (part.hasNonNull("functionCall")) {
            JsonNode call = part.path("functionCall");
            return new ToolCall(string(call.path("id")), string(call.path("name")), call.path("args"), signature);
        } else if (part.hasNonNull("functionResponse")) {
            JsonNode result = part.path("functionResponse");
            return new ToolResult(
                    string(result.path("id")), string(result.path("name")), string(result.path("response")));
        } else if (part.hasNonNull("inlineData")) {
            return new File(string(part.at("/inlineData/data")));
        }
        return part.path("thought").asBoolean(false) || (text.isEmpty() && !signature.isEmpty())
                ? new Thought(text, signature)
                : new Text(text);
    }

    @Override
    void check(ModelRequest request) {
        require(
                request.beginsWithUser() && request.alternates(),
                "Please ensure that multiturn requests alternate between user and model.");
        require(
                request.last().role() != Role.ASSISTANT,
                "Please ensure that multiturn requests ends with a user role or a function response.");
        require(!request.hasEmptyMessage(), "contents.parts must not be empty.");
        require(
                !request.blocks(Text.class).contains(new Text("")),
                "Unable to submit request because it must have a text parameter.");
        require(
                request.pairsCallsWithResults(),
                "Please ensure that the number of function response parts is equal to the number of function call"
                        + " parts of the function call turn.");
        for (Message message : request.callsOfThisTurn()) {
            ToolCall first = message.blocks(ToolCall.class).get(0);
            require(
                    !first.signature().isEmpty(),
                    "Function call is missing a thought_signature in functionCall parts.");
            require(first.signature().equals(sign(first.name() + first.input())), "Corrupted thought signature.");
        }
    }

    @Override
    String error(int status, String message) {
        String name = switch (status) {
            case 401 -> "UNAUTHENTICATED";
            case 404 -> "NOT_FOUND";
            case 429 -> "RESOURCE_EXHAUSTED";
            default -> status >= 500 ? "UNAVAILABLE" : "INVALID_ARGUMENT";
        };
        return object(Map.of("error", Map.of("code", status, "message", message, "status", name)))
                .toString();
    }

    @Override
    String tooLong(int size, int limit) {
        return error(
                400,
                "The input token count (%d) exceeds the maximum number of tokens allowed (%d).".formatted(size, limit));
    }

    @Override
    Encoder encoder() {
        return new Encoder() {
            private final StringBuilder input = new StringBuilder();
            private ObjectNode call;
            private boolean hasSigned;

            @Override
            String say(String thought, String text) {
                List<Object> parts = new ArrayList<>();
                if (!thought.isEmpty()) {
                    parts.add(Map.of("text", thought, "thought", true));
                }
                if (!text.isEmpty()) {
                    parts.add(Map.of("text", text));
                }
                return chunk(candidate(parts), 0);
            }

            @Override
            String openCall(String id, String name) {
                call = object(id.isEmpty() ? Map.of("name", name) : Map.of("id", id, "name", name));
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
                JsonNode args = parse(input.toString());
                ObjectNode part = object(Map.of("functionCall", call.set("args", args)));
                return chunk(candidate(List.of(signedOnce(part, string(call.path("name")) + args))), 0);
            }

            @Override
            String usualReason() {
                return "STOP";
            }

            @Override
            String finish(String reason) {
                ObjectNode last = candidate(List.of(signedOnce(object(Map.of("text", "")), "")));
                if (reasons(Ending.FILTERED).contains(reason)) {
                    last.remove("content");
                }
                return chunk(last.put("finishReason", reason), outputTokens);
            }

            @Override
            String decline() {
                ObjectNode usage = object(Map.of("promptTokenCount", inputTokens, "totalTokenCount", inputTokens));
                return data(object(Map.of("promptFeedback", Map.of("blockReason", "PROHIBITED_CONTENT")))
                        .put("modelVersion", "mock")
                        .set("usageMetadata", usage));
            }

            @Override
            String error() {
                return data(parse(GeminiWire.this.error(503, "The model is overloaded.")));
            }

            private ObjectNode signedOnce(ObjectNode part, String content) {
                if (!hasSigned) {
                    hasSigned = true;
                    part.put("thoughtSignature", sign(content));
                }
                return part;
            }

            private ObjectNode candidate(List<?> parts) {
                return object(Map.of("index", 0, "content", Map.of("role", "model", "parts", parts)));
            }

            /** Every chunk has the usage so far, so a usage is no sign of the end. */
            private String chunk(ObjectNode candidate, int output) {
                ObjectNode usage = object(Map.of("promptTokenCount", inputTokens, "candidatesTokenCount", output));
                return data(object(Map.of("candidates", List.of(candidate), "modelVersion", "mock", "responseId", "1"))
                        .set("usageMetadata", usage.put("totalTokenCount", inputTokens + output)));
            }
        };
    }
}

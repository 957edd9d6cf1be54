package dev.workflowstream.chat.providers;

import dev.workflowstream.chat.providers.ModelRequest.Role;
import dev.workflowstream.chat.providers.ModelRequest.ToolCall;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's API under Mistral's rules, which are the strictest. Its usage comes with the finish reason. */
public final class MistralWire extends OpenAiWire {

    @Override
    void check(ModelRequest request) {
        require(request.beginsWithUser(), "Conversation must start with a user message");
        require(request.alternates(), "Conversation roles must alternate user/assistant/user/assistant/...");
        require(!request.hasNeighbours(Role.TOOL, Role.USER), "Unexpected role 'user' after role 'tool'");
        require(request.last().role() != Role.ASSISTANT, "Expected last role User or Tool but got assistant");
        require(
                request.messages().stream()
                        .filter(message -> message.role() == Role.ASSISTANT)
                        .noneMatch(message -> message.text().isBlank()
                                && message.blocks(ToolCall.class).isEmpty()),
                "Assistant message must have either content or tool_calls, but not none.");
        require(request.hasIdsLike("[a-zA-Z0-9]{9}"), "Tool call id must be a-z, A-Z, 0-9, with a length of 9.");
        require(request.pairsCallsWithResults(), "Not the same number of function calls and responses");
    }

    @Override
    String error(int status, String message) {
        return object(Map.of("object", "error", "message", message, "type", "invalid_request_error"))
                .putNull("param")
                .putNull("code")
                .toString();
    }

    @Override
    String tooLong(int size, int limit) {
        return error(
                400,
                "Prompt contains %d tokens and 0 draft tokens, too large for model with %d maximum context length"
                        .formatted(size, limit));
    }

    @Override
    String lastChunks(ObjectNode finish, JsonNode usage) {
        return data(finish.set("usage", usage));
    }
}

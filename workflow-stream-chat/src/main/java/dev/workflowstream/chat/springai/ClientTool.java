package dev.workflowstream.chat.springai;

import java.util.List;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import tools.jackson.databind.JsonNode;

/** A tool that the model is told of, and that the page runs. */
record ClientTool(ToolDefinition definition) implements ToolCallback {

    private static final String NO_PARAMETERS = "{\"type\":\"object\",\"properties\":{}}";

    static ToolCallback of(String name, String description, String schema) {
        return new ClientTool(ToolDefinition.builder()
                .name(name)
                .description(description)
                .inputSchema(schema)
                .build());
    }

    /** The tools of an AG-UI request. In {@code useChat}'s, which has no thread, that field would be the app's own. */
    static List<ToolCallback> declaredIn(JsonNode request) {
        if (!request.has("threadId") || !request.has("runId")) {
            return List.of();
        }
        return request.path("tools")
                .valueStream()
                .map(tool -> of(
                        tool.path("name").asString(""),
                        tool.path("description").asString(""),
                        tool.path("parameters").has("type")
                                ? tool.path("parameters").toString()
                                : NO_PARAMETERS))
                .toList();
    }

    @Override
    public ToolDefinition getToolDefinition() {
        return definition;
    }

    @Override
    public String call(String input) {
        throw new IllegalStateException(definition.name() + " is run by a chat's page, so it needs SpringAi.agent");
    }
}

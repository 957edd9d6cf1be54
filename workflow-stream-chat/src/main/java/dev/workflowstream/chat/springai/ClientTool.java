package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.internal.models.PageTool;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;

/** A tool that the model is told of, and that the page runs. */
record ClientTool(PageTool tool) implements ToolCallback {

    @Override
    public ToolDefinition getToolDefinition() {
        return ToolDefinition.builder()
                .name(tool.name())
                .description(tool.description())
                .inputSchema(tool.schema())
                .build();
    }

    @Override
    public String call(String input) {
        throw new IllegalStateException(tool.name() + " is run by a chat's page, so it needs SpringAi.agent");
    }
}

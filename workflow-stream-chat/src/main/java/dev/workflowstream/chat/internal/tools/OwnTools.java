package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.ChatTool;
import dev.workflowstream.chat.Part;
import java.util.List;
import java.util.Optional;

/** The tools of an agent of the app's own. */
public record OwnTools(List<ChatTool> tools) implements Toolbox {

    @Override
    public Optional<ToolRules> rules(String name) {
        return find(name).map(tool -> ToolRules.of(tool.needsApproval(), tool.isIdempotent(), tool.isTransactional()));
    }

    @Override
    public Output run(Part.ToolCall call, boolean isApproved) throws Exception {
        Object value = find(call.name()).orElseThrow().body().run(call.input().deepCopy());
        return new Output(Part.ToolResult.of(call.id(), value).output(), false);
    }

    private Optional<ChatTool> find(String name) {
        return tools.stream().filter(tool -> tool.name().equals(name)).findFirst();
    }
}

package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.internal.tools.Delegates;
import dev.workflowstream.chat.internal.tools.ToolRules;
import java.lang.reflect.Method;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyAccessor;

/** Reads what an app or an MCP server has said about a tool. Spring AI has no getter for a method or an MCP tool. */
final class CallbackRules {

    private static final String MCP = "org.springframework.ai.mcp.";

    private CallbackRules() {}

    static ToolRules of(ToolCallback tool) {
        return Delegates.rulesOf(tool, ToolCallback.class, CallbackRules::own);
    }

    private static ToolRules own(ToolCallback tool) {
        PropertyAccessor fields = new DirectFieldAccessor(tool);
        ToolRules marked = tool instanceof MethodToolCallback
                ? ToolRules.of((Method) requireNonNull(fields.getPropertyValue("toolMethod")))
                : ToolRules.ofMcp(hint -> tool.getClass().getName().startsWith(MCP)
                        && fields.isReadableProperty("tool.annotations." + hint)
                        && Boolean.TRUE.equals(fields.getPropertyValue("tool.annotations." + hint)));
        return new ToolRules(marked.needsApproval() || tool.getToolMetadata().requiresConfirmation(), marked.effect());
    }
}

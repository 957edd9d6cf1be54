package dev.workflowstream.chat.springai;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;

/**
 * Comes just before the tool loop, where a request has all of its tools, and has each of them observed.
 *
 * @param declared the tools that the page offers
 */
record ToolsAdvisor(Attempt attempt, List<ToolCallback> declared, int order) implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return chain.nextStream(withObservedTools(request));
    }

    private ChatClientRequest withObservedTools(ChatClientRequest request) {
        if (!(request.prompt().getOptions() instanceof ToolCallingChatOptions options)) {
            return request;
        }
        Map<String, ToolCallback> tools = new LinkedHashMap<>();
        // The app's come first, so that a page cannot replace one.
        Stream.concat(toolsOf(options).stream(), declared.stream())
                .map(tool -> tool instanceof ClientTool ? tool : new ObservedTool(tool, attempt))
                .forEach(tool -> tools.putIfAbsent(tool.getToolDefinition().name(), tool));
        if (tools.isEmpty()) {
            return request;
        }
        var observed =
                options.mutate().toolCallbacks(List.copyOf(tools.values())).build();
        return request.mutate()
                .prompt(new Prompt(request.prompt().getInstructions(), observed))
                .build();
    }

    static List<ToolCallback> toolsOf(@Nullable ChatOptions options) {
        return options instanceof ToolCallingChatOptions all && all.getToolCallbacks() != null
                ? all.getToolCallbacks()
                : List.of();
    }

    @Override
    public String getName() {
        return "workflow-stream tools";
    }

    @Override
    public int getOrder() {
        return order;
    }
}

package dev.workflowstream.chat.springai;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.DefaultAroundAdvisorChain;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;

/**
 * Comes first in the chain, where a request has all of its tools, also the client's defaults, and prepares it for a chat.
 *
 * @param declared the tools that the page offers
 */
record ChainAdvisor(Attempt attempt, List<ToolCallback> declared) implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return withoutMemory(chain).nextStream(withObservedTools(request));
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

    /** The prompt has the history already. A memory would add it again, with the answers that were edited away. */
    private StreamAdvisorChain withoutMemory(StreamAdvisorChain chain) {
        List<StreamAdvisor> advisors = chain.getStreamAdvisors();
        if (advisors.stream().noneMatch(MessageChatMemoryAdvisor.class::isInstance)) {
            return chain;
        }
        Assert.state(
                advisors.stream()
                        .dropWhile(advisor -> !(advisor instanceof ToolAdvisor))
                        .noneMatch(MessageChatMemoryAdvisor.class::isInstance),
                "A chat keeps its own history: remove the MessageChatMemoryAdvisor, or give it its default order");
        return DefaultAroundAdvisorChain.builder(chain.getObservationRegistry())
                .pushAll(advisors.stream()
                        .skip(advisors.indexOf(this) + 1L)
                        .filter(advisor -> !(advisor instanceof MessageChatMemoryAdvisor))
                        .toList())
                .build();
    }

    @Override
    public String getName() {
        return "workflow-stream chat";
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}

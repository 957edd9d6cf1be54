package dev.workflowstream.chat.springai;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.DefaultAroundAdvisorChain;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.ToolAdvisor;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;

/**
 * Comes first in the chain, and prepares the rest of it for a chat.
 *
 * @param declared the tools that the page offers
 */
record ChainAdvisor(Attempt attempt, List<ToolCallback> declared) implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        List<StreamAdvisor> all = chain.getStreamAdvisors();
        List<StreamAdvisor> rest = new ArrayList<>(all.subList(all.indexOf(this) + 1, all.size()));
        boolean hadMemory = removeMemory(rest);
        int loop = rest.stream()
                .filter(ToolAdvisor.class::isInstance)
                .findFirst()
                .map(rest::indexOf)
                .orElse(0);
        ToolsAdvisor tools = new ToolsAdvisor(attempt, declared, rest.get(loop).getOrder());
        if (loop == 0 && !hadMemory) {
            return tools.adviseStream(request, chain);
        }
        rest.add(loop, tools); // The app's advisors before it may add tools.
        Collections.reverse(rest); // Of two advisors with the same order, the one that is pushed last comes first.
        return DefaultAroundAdvisorChain.builder(chain.getObservationRegistry())
                .pushAll(rest)
                .build()
                .nextStream(request);
    }

    /** The prompt has the history already. A memory would add it again, with the answers that were edited away. */
    private static boolean removeMemory(List<StreamAdvisor> advisors) {
        Assert.state(
                advisors.stream()
                        .dropWhile(advisor -> !(advisor instanceof ToolAdvisor))
                        .noneMatch(MessageChatMemoryAdvisor.class::isInstance),
                "A chat keeps its own history: remove the MessageChatMemoryAdvisor, or give it its default order");
        return advisors.removeIf(MessageChatMemoryAdvisor.class::isInstance);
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

package dev.workflowstream.chat.springai;

import java.util.function.BiFunction;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import reactor.core.publisher.Flux;

/** An advisor that is a function. */
record Advice(
        String name, int order, BiFunction<ChatClientRequest, StreamAdvisorChain, Flux<ChatClientResponse>> advice)
        implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return advice.apply(request, chain);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public int getOrder() {
        return order;
    }
}

package dev.workflowstream.chat.springai;

import java.util.List;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Comes last in the chain, inside the tool loop, and so sees each model call whole. */
record ModelCallAdvisor(Attempt attempt) implements StreamAdvisor {

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        attempt.endStep(lastToolResults(request.prompt()));
        if (attempt.waitsForThePage() || attempt.isStopped()) {
            return Flux.empty();
        }
        ModelCall call = new ModelCall(request.prompt().getOptions());
        return chain.nextStream(request)
                .concatMapIterable(call::read)
                .doOnTerminate(() -> attempt.report(call.usage()))
                .concatWith(Mono.fromRunnable(() -> {
                    call.checkWhole();
                    attempt.announce(call.toolCalls(), call::runsOnClient);
                }));
    }

    private static List<String> lastToolResults(Prompt prompt) {
        return prompt.getLastUserOrToolResponseMessage() instanceof ToolResponseMessage results
                ? results.getResponses().stream()
                        .map(ToolResponseMessage.ToolResponse::responseData)
                        .toList()
                : List.of();
    }

    @Override
    public String getName() {
        return "workflow-stream model call";
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1;
    }
}

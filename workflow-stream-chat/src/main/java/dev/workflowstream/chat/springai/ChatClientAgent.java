package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import java.util.function.Function;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.memory.ChatMemory;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/**
 * Spring AI runs the tools, and keeps them out of its stream. So an advisor on each side of its tool loop reports them.
 * Text is taken from the end of the chain, where the app's own advisors have had their say.
 */
record ChatClientAgent(Function<Turn, ChatClientRequestSpec> prompt) implements ChatAgent {

    @Override
    public Flux<Part> answer(Turn turn) {
        return Flux.create(parts -> {
            Attempt attempt = new Attempt(parts, turn.history());
            prompt
                    .apply(turn)
                    .messages(PromptMessages.of(turn.history()))
                    .advisors(new ChainAdvisor(attempt, ClientTool.declaredIn(turn.request())))
                    .advisors(new ModelCallAdvisor(attempt))
                    .advisors(advisors -> advisors.param(ChatMemory.CONVERSATION_ID, turn.chatId()))
                    .stream()
                    .chatResponse()
                    .doOnSubscribe(subscription -> parts.onCancel(subscription::cancel))
                    .subscribe(attempt::show, attempt::fail, attempt::complete, Context.of(parts.contextView()));
        });
    }

    @Override
    public boolean isWorthRetrying(Throwable failure) {
        return !(failure instanceof FinalFailure) && !ModelErrors.isRefusal(failure);
    }
}

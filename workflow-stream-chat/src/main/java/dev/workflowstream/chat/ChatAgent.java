package dev.workflowstream.chat;

import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** Writes a chat's answers. */
@FunctionalInterface
public interface ChatAgent {

    /**
     * Gives the rest of an answer. It is called on a thread that may block, and again for each retry and after the
     * page's tool results; {@link Turn#history()} then ends with the steps that are kept. Stop cancels the
     * subscription.
     */
    Publisher<? extends Part> answer(Turn turn);

    /**
     * False if asking again would not help, as with a wrong key. The answer then fails at once. By default it
     * is false only for a permanent {@link AgentFailure}.
     */
    default boolean isWorthRetrying(Throwable error) {
        return AgentFailure.in(error)
                .map(failure -> failure.retryAfter().isPresent())
                .orElse(true);
    }

    /** An agent that gives only text. */
    static ChatAgent text(Function<Turn, ? extends Publisher<String>> tokens) {
        return turn -> Flux.from(tokens.apply(turn)).map(Part.Text::new);
    }
}

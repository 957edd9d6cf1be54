package dev.workflowstream.chat.internal.tools;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Executor;
import reactor.core.publisher.FluxSink;
import reactor.core.scheduler.Schedulers;

/**
 * What a chat tells one attempt of its agent through Reactor's context, which passes through any agent that wraps it.
 *
 * @param threads may block for any time
 */
public record Surroundings(Executor threads, Duration silenceTimeout, Ledger ledger) {

    /** For an agent that is called outside a chat, as in a test. */
    private static final Surroundings NONE = new Surroundings(
            task -> Schedulers.boundedElastic().schedule(task), Duration.ofMinutes(5), new Ledger() {});

    public static Surroundings of(FluxSink<?> sink) {
        return requireNonNull(sink.contextView().getOrDefault(Surroundings.class, NONE));
    }
}

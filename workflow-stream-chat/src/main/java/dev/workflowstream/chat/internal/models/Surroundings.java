package dev.workflowstream.chat.internal.models;

import java.time.Duration;
import java.util.concurrent.Executor;
import reactor.core.scheduler.Schedulers;

/**
 * What a chat tells its agent through Reactor's context, which passes through any agent that wraps it.
 *
 * @param threads may block for any time
 */
public record Surroundings(Executor threads, Duration silenceTimeout) {

    /** For an agent that is called outside a chat, as in a test. */
    static final Surroundings NONE =
            new Surroundings(task -> Schedulers.boundedElastic().schedule(task), Duration.ofMinutes(5));
}

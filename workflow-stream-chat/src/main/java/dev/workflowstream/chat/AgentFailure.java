package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.internal.errors.Causes;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An agent's error that says why its answer fails, and whether to ask again. It may be the cause of another error. The
 * page gets its code, and never its message.
 */
public final class AgentFailure extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final ChatMessage.Failure.Code code;
    private final @Nullable Duration retryAfter;

    private AgentFailure(
            ChatMessage.Failure.Code code, @Nullable Duration retryAfter, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = requireNonNull(code, "code");
        this.retryAfter = retryAfter;
    }

    /** The answer fails at once. */
    public static AgentFailure permanent(ChatMessage.Failure.Code code, String message, @Nullable Throwable cause) {
        return new AgentFailure(code, null, message, cause);
    }

    /** The agent is asked again if a retry is left, this much later than it would be otherwise. */
    public static AgentFailure passing(
            ChatMessage.Failure.Code code, Duration retryAfter, String message, @Nullable Throwable cause) {
        return new AgentFailure(code, requireNonNull(retryAfter, "retryAfter"), message, cause);
    }

    /** The first one among an error and its causes. */
    public static Optional<AgentFailure> in(Throwable error) {
        return Causes.first(error, AgentFailure.class);
    }

    /** What the answer fails with, if no retry mends it. */
    public ChatMessage.Failure.Code code() {
        return code;
    }

    /** Empty if the failure is permanent. */
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }
}

package dev.workflowstream.chat.internal.models;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a model's response has ended. Clients complete normally in all of these cases. */
public enum Ending {
    WHOLE,
    TOO_LONG,
    FILTERED,
    /** Nothing says that the model had finished. */
    BROKEN;

    /** The meaning of a provider's finish reason. */
    public static Ending of(@Nullable String reason) {
        return switch (requireNonNullElse(reason, "").strip().toLowerCase(Locale.ROOT)) {
            case "stop",
                    "end_turn",
                    "stop_sequence",
                    "eos",
                    "eos_token",
                    "complete",
                    "tool_calls",
                    "tool_use",
                    "function_call" -> WHOLE;
            case "length", "max_tokens", "model_length", "model_context_window_exceeded" -> TOO_LONG;
            case "content_filter",
                    "content_filtered",
                    "guardrail_intervened",
                    "refusal",
                    "safety",
                    "recitation",
                    "sensitive",
                    "language",
                    "blocklist",
                    "prohibited_content",
                    "spii" -> FILTERED;
            default -> BROKEN;
        };
    }

    /** Throws unless it is whole. */
    void check() {
        switch (this) {
            case TOO_LONG -> throw AgentFailure.permanent(Code.TOO_LONG, "The model reached its limit of tokens", null);
            case FILTERED ->
                throw AgentFailure.permanent(Code.FILTERED, "The provider's filter stopped the model", null);
            case BROKEN ->
                throw AgentFailure.passing(
                        Code.ERROR, Duration.ZERO, "The model's response ended before the model had finished", null);
            case WHOLE -> {}
        }
    }
}

package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

/**
 * A tool that the chat runs for an agent of the app's own. Give it to {@link Chat.Builder#tools}. The agent emits a {@link
 * Part.ToolCall} with its name and completes, and is asked again with the result. A later version may add components, so
 * use {@link #of}.
 *
 * @param needsApproval see {@link NeedsApproval}
 * @param isIdempotent see {@link IdempotentTool}
 * @param isTransactional see {@link TransactionalTool}
 */
public record ChatTool(String name, Body body, boolean needsApproval, boolean isIdempotent, boolean isTransactional) {

    /** What a tool does. It runs on a thread that may block, where {@link ToolInvocation#current()} tells it more. */
    @FunctionalInterface
    public interface Body {

        /** Gives the result, which is stored as JSON. A {@link ToolFailure} tells the agent what went wrong. */
        @Nullable
        Object run(JsonNode input) throws Exception;
    }

    public ChatTool {
        Assert.hasText(name, "A tool needs a name");
        requireNonNull(body, "body");
    }

    /** A tool that needs no approval, and never runs again once it has begun. */
    public static ChatTool of(String name, Body body) {
        return new ChatTool(name, body, false, false, false);
    }

    /** This tool as if it had {@link NeedsApproval}. */
    public ChatTool needingApproval() {
        return new ChatTool(name, body, true, isIdempotent, isTransactional);
    }

    /** This tool as if it had {@link IdempotentTool}. */
    public ChatTool idempotent() {
        return new ChatTool(name, body, needsApproval, true, isTransactional);
    }

    /** This tool as if it had {@link TransactionalTool}. */
    public ChatTool transactional() {
        return new ChatTool(name, body, needsApproval, isIdempotent, true);
    }
}

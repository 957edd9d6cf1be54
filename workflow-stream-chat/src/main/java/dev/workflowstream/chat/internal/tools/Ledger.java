package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Effect;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the chat has on record of one attempt's tools. It goes round the agent's publisher, which an app may have filtered
 * or delayed. The defaults are for an agent that is called outside a chat. Any thread that may block may call.
 */
public interface Ledger {

    /** The answer so far, with the calls that have no result. */
    default List<Part> parts() {
        return List.of();
    }

    /** Says that a call, which is about to be emitted, will be run by a {@link ToolRunner} and not by the agent itself. */
    default void adopt(Part.ToolCall call) {}

    /** How an earlier attempt has begun a call, if one has. */
    default Optional<Effect> begun(Part.ToolCall call) {
        return Optional.empty();
    }

    /** Returns once the database has it that the call has begun. If it throws, the tool must not run. */
    default void begin(Part.ToolCall call, Effect effect) throws InterruptedException {}

    /** See {@link dev.workflowstream.chat.internal.history.ToolCommits#commit}. */
    default void commit(String key, Supplier<Part.ToolResult> tool) {
        throw new IllegalStateException("Only a chat can run a transactional tool");
    }

    /** See {@link dev.workflowstream.chat.internal.history.ToolCommits#find}. */
    default Optional<Part.ToolResult> committed(String key) {
        return Optional.empty();
    }

    /** Whether the chat's own rule wants a call approved. */
    default boolean needsApproval(Turn turn, Part.ToolCall call) {
        return false;
    }

    /** When an approval that is requested now expires, if ever. */
    default @Nullable Instant deadline() {
        return null;
    }
}

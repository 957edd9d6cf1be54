package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolFailure;
import dev.workflowstream.chat.internal.errors.Causes;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * What came of one call.
 *
 * @param result null if the call waits for approval
 * @param failure null unless the answer is to end with it
 */
record ToolOutcome(
        Kind kind,
        Part.@Nullable ToolResult result,
        @Nullable AgentFailure failure) {

    enum Kind {
        USUAL,
        /** See {@link Toolbox.Output}. */
        FINAL,
        /** No tool could take the call, so no limit of an adapter has counted it. */
        MISTAKE,
        WAITS
    }

    static final ToolOutcome WAITS = new ToolOutcome(Kind.WAITS, null, null);
    static final String FAILED = "The tool failed.";

    private static final Log log = LogFactory.getLog(ToolOutcome.class);

    static ToolOutcome of(Part.ToolResult result) {
        return new ToolOutcome(Kind.USUAL, result, null);
    }

    static ToolOutcome failed(Part.ToolCall call, String message) {
        return of(Part.ToolResult.error(call.id(), message));
    }

    static ToolOutcome mistake(Part.ToolCall call, String message) {
        return new ToolOutcome(Kind.MISTAKE, Part.ToolResult.error(call.id(), message), null);
    }

    static ToolOutcome ofRunning(Part.ToolCall call, Callable<Toolbox.Output> tool) {
        try {
            Toolbox.Output output = tool.call();
            return new ToolOutcome(
                    output.isFinal() ? Kind.FINAL : Kind.USUAL,
                    new Part.ToolResult(call.id(), output.value(), false),
                    null);
        } catch (Toolbox.NotApproved e) {
            return WAITS;
        } catch (AgentFailure end) {
            String message = end.code() == ChatMessage.Failure.Code.TOOL_LIMIT ? ToolCalls.NOT_RUN : FAILED;
            return new ToolOutcome(Kind.USUAL, Part.ToolResult.error(call.id(), message), end);
        } catch (Exception | Error e) {
            // Any other exception's message may quote a query or a secret.
            Optional<ToolFailure> stated = Causes.first(e, ToolFailure.class);
            if (stated.isEmpty()) {
                log.warn("The tool " + call.name() + " failed", e);
            }
            return failed(call, stated.map(Throwable::getMessage).orElse(FAILED));
        }
    }
}

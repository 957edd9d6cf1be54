package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolFailure;
import dev.workflowstream.chat.ToolRun;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * What came of running one tool.
 *
 * @param isFinal see {@link Model.Output}
 * @param failure null unless the answer is to end with it
 */
record ToolOutcome(
        Part.ToolResult result, boolean isFinal, @Nullable AgentFailure failure) {

    private static final Log log = LogFactory.getLog(ToolOutcome.class);
    private static final String NO_SUCH_TOOL = "There is no tool of this name.";
    private static final String MALFORMED = "The tool's input is not a JSON object.";
    private static final String FAILED = "The tool failed.";

    /** Runs the tool. {@code progress} gets its parts until it returns. */
    static ToolOutcome of(Model.Call model, Part.ToolCall call, Turn turn, Consumer<Part> progress) {
        AtomicBoolean isRunning = new AtomicBoolean(true);
        ToolRun run = new ToolRun(turn, call.id(), part -> {
            if (isRunning.get()) {
                progress.accept(part);
            }
        });
        try {
            if (!model.offers(call.name())) {
                return failed(call, NO_SUCH_TOOL, null);
            } else if (!call.input().isObject()) {
                return failed(call, MALFORMED, null);
            }
            Model.Output output = run.call(() -> model.run(call));
            return new ToolOutcome(
                    new Part.ToolResult(call.id(), ToolJson.output(output.text()), false), output.isFinal(), null);
        } catch (AgentFailure end) {
            return failed(call, end.code() == Code.TOOL_LIMIT ? ToolCalls.NOT_RUN : FAILED, end);
        } catch (Exception | Error e) {
            // Any other exception's message may quote a query or a secret.
            Optional<Throwable> stated = ProviderErrors.causes(e)
                    .filter(ToolFailure.class::isInstance)
                    .findFirst();
            if (stated.isEmpty()) {
                log.warn("The tool " + call.name() + " failed", e);
            }
            return failed(call, stated.map(Throwable::getMessage).orElse(FAILED), null);
        } finally {
            isRunning.set(false);
        }
    }

    /** Whether the call was the model's mistake, which no limit of an adapter has counted. */
    boolean isMistake() {
        return result.failed() && List.of(NO_SUCH_TOOL, MALFORMED).contains(result.text());
    }

    private static ToolOutcome failed(Part.ToolCall call, String message, @Nullable AgentFailure failure) {
        return new ToolOutcome(Part.ToolResult.error(call.id(), message), false, failure);
    }
}

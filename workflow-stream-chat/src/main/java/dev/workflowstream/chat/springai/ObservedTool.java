package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Part;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.metadata.ToolMetadata;

/** Runs a tool with its caller's context, and reports the result as soon as there is one. */
record ObservedTool(ToolCallback tool, Attempt attempt) implements ToolCallback {

    private static final Logger log = LoggerFactory.getLogger(ObservedTool.class);

    /** Spring AI has opened the tool's own observation, which must stay the current one. */
    private static final ContextSnapshotFactory SNAPSHOTS = ContextSnapshotFactory.builder()
            .captureKeyPredicate(key -> !ObservationThreadLocalAccessor.KEY.equals(key))
            .build();

    private static final String STOPPED = "The answer was stopped.";

    @Override
    public String call(String input, @Nullable ToolContext context) {
        // Spring AI goes on with a step's other tools after a cancel.
        if (attempt.isStopped()) {
            return STOPPED;
        }
        String name = getToolDefinition().name();
        Optional<String> id = attempt.begin(name, input).map(Part.ToolCall::id);
        try (ContextSnapshot.Scope caller =
                SNAPSHOTS.captureFrom(attempt.callerContext()).setThreadLocals()) {
            String output = tool.call(input, context);
            id.ifPresent(call -> attempt.answer(new Part.ToolResult(call, ToolJson.output(output), false)));
            return output;
        } catch (RuntimeException e) {
            if (attempt.isStopped()) {
                return STOPPED;
            }
            // An exception's message may quote a query or a secret, so it is not for the page.
            log.warn("The tool {} failed", name, e);
            id.ifPresent(call -> attempt.answer(Part.ToolResult.error(call, "The tool failed.")));
            if (e instanceof ToolExecutionException thrown) {
                attempt.toolThrew(thrown);
            }
            throw e;
        }
    }

    @Override
    public String call(String input) {
        return call(input, null);
    }

    @Override
    public ToolDefinition getToolDefinition() {
        return tool.getToolDefinition();
    }

    @Override
    public ToolMetadata getToolMetadata() {
        return tool.getToolMetadata();
    }
}

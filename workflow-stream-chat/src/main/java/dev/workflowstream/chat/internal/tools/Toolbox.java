package dev.workflowstream.chat.internal.tools;

import dev.workflowstream.chat.Part;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The tools that an agent can call. One thread at a time, which may block. */
public interface Toolbox {

    /** A tool's result. If all results of a step are final, the agent is not asked again. */
    record Output(JsonNode value, boolean isFinal) {}

    /** Says that a library would not run a call without a person's approval. */
    final class NotApproved extends Exception {
        private static final long serialVersionUID = 1;
    }

    /** Empty if there is no tool of this name. */
    Optional<ToolRules> rules(String tool);

    /**
     * Runs a tool.
     *
     * @throws dev.workflowstream.chat.AgentFailure to end the answer. Anything else is the tool's own failure
     */
    Output run(Part.ToolCall call, boolean isApproved) throws Exception;
}

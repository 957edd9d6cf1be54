package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.Part;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** An adapter's model and tools, for one attempt at an answer. Its calls come one after another. */
@FunctionalInterface
public interface Model {

    /** Sends nothing yet. */
    Call prepare(List<Conversation.Message> prompt);

    /** One call of the model, and then the tools that it has asked for. */
    interface Call {

        /**
         * Sends the prompt, and gives what is shown at once: text, reasoning, tool inputs, sources, files, and what the
         * provider has signed. Subscribing may block. Its errors are those of {@link ProviderErrors}, where they can be.
         */
        Flux<Part> parts();

        /** What the provider has counted so far, for each request that was sent. */
        List<Part.Usage> usage();

        /** Asked once the parts have completed. */
        Ending ending();

        /** Asked if the ending is whole: each {@code ToolCall} with the model's own id, followed by its signature. */
        List<Part> toolCalls();

        /** Whether the model was offered a tool of this name. */
        boolean offers(String tool);

        /**
         * Runs a tool, on a thread that may block.
         *
         * @throws dev.workflowstream.chat.AgentFailure to end the answer. Anything else is the tool's own failure
         */
        Output run(Part.ToolCall call) throws Exception;

        /** Closes the connection, if cancelling the parts does not. Any thread may call, at any time. */
        default void abort() {}
    }

    /** A tool's result. If all results of a call are final, the model is not asked again. */
    record Output(@Nullable String text, boolean isFinal) {}
}

package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.tools.Toolbox;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** An adapter's model and tools, for one attempt at an answer. Its calls come one after another. */
@FunctionalInterface
public interface Model {

    /** Sends nothing yet. */
    Call prepare(List<Conversation.Message> prompt);

    /** One call of the model, and then the tools that it has asked for. */
    interface Call extends Toolbox {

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

        /** In place of sending the prompt, gets ready to run calls that an earlier attempt has left. It may block. */
        void resume(List<Part.ToolCall> calls, ContextView context);

        /** Closes the connection, if cancelling the parts does not. Any thread may call, at any time. */
        default void abort() {}
    }
}

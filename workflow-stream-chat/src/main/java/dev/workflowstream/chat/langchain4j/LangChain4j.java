package dev.workflowstream.chat.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.DefaultChatRequestParameters;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.workflowstream.chat.ChatAgent;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.ModelAgent;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Answers a chat with LangChain4j. */
public final class LangChain4j {

    private static final int MAX_TOOL_CALLS = 40;

    private LangChain4j() {}

    /**
     * An agent that sends the history to the model, and shows its text, reasoning and tool calls. A response that gives no
     * finish reason is a failure, and is retried.
     *
     * @param tools objects with {@code @Tool} methods, and {@link #clientTool}s. A {@code @ToolMemoryId} is the chat's id
     */
    public static ChatAgent agent(StreamingChatModel model, Object... tools) {
        Request request = request(model).tools(tools);
        return agent(turn -> request);
    }

    /**
     * An agent with more options, which may depend on the turn.
     *
     * @param request is asked for each attempt at an answer, on a thread that may block
     */
    public static ChatAgent agent(Function<Turn, Request> request) {
        requireNonNull(request, "request");
        return new ModelAgent(turn -> ModelCall.modelOf(request.apply(turn), turn));
    }

    /** A request that has only its model. */
    public static Request request(StreamingChatModel model) {
        return new Request(
                requireNonNull(model, "model"),
                "",
                List.of(),
                DefaultChatRequestParameters.EMPTY,
                null,
                MAX_TOOL_CALLS);
    }

    /**
     * A tool that the page runs. Pass it among the other tools. When the model calls it, the answer pauses until the page
     * sends the result.
     *
     * @param input a record or class whose fields are the tool's parameters
     */
    public static AiServiceTool clientTool(String name, String description, Class<?> input) {
        return ClientTool.of(name, description, input);
    }

    /** What the model gets beside the history. It never changes, so turns can share one: each method gives a copy. */
    public static final class Request {

        final StreamingChatModel model;
        final String system;
        final List<AiServiceTool> tools;
        final ChatRequestParameters parameters;
        final @Nullable ContentRetriever retriever;
        final int maxToolCalls;

        private Request(
                StreamingChatModel model,
                String system,
                List<AiServiceTool> tools,
                ChatRequestParameters parameters,
                @Nullable ContentRetriever retriever,
                int maxToolCalls) {
            this.model = model;
            this.system = system;
            this.tools = tools;
            this.parameters = parameters;
            this.retriever = retriever;
            this.maxToolCalls = maxToolCalls;
        }

        /** The system prompt. It is sent as it is, and not read as a template. */
        public Request system(String prompt) {
            return new Request(model, requireNonNull(prompt, "prompt"), tools, parameters, retriever, maxToolCalls);
        }

        /** Adds objects with {@code @Tool} methods, and {@link #clientTool}s. No two tools may have the same name. */
        public Request tools(Object... more) {
            return new Request(model, system, ToolMethods.add(tools, more), parameters, retriever, maxToolCalls);
        }

        /** Overrides the model's own parameters, such as its name or its temperature. */
        public Request parameters(ChatRequestParameters overrides) {
            return new Request(model, system, tools, requireNonNull(overrides, "overrides"), retriever, maxToolCalls);
        }

        /** Finds documents for the question. The model gets their text, and the page shows them as sources. */
        public Request retriever(ContentRetriever documents) {
            return new Request(model, system, tools, parameters, requireNonNull(documents, "documents"), maxToolCalls);
        }

        /** How often one tool may run in an answer, by default 40. One more call fails the answer with {@code TOOL_LIMIT}. */
        public Request maxToolCalls(int limit) {
            Assert.isTrue(limit > 0, "The limit of tool calls must be positive");
            return new Request(model, system, tools, parameters, retriever, limit);
        }
    }
}

package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.PageTool;
import dev.workflowstream.chat.internal.models.ToolJson;
import dev.workflowstream.chat.internal.tools.ToolRules;
import dev.workflowstream.chat.internal.tools.Toolbox;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.advisor.ToolCallingAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallConfirmationRequiredException;
import org.springframework.ai.model.tool.ToolCallDecision;
import org.springframework.ai.model.tool.ToolCallDecisions;
import org.springframework.ai.model.tool.ToolCallLimitExceededException;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.model.tool.ToolCallingManager;
import org.springframework.ai.model.tool.ToolExecutionResult;
import org.springframework.ai.model.tool.internal.ToolCallReactiveContextHolder;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.metadata.ToolMetadata;
import org.springframework.beans.DirectFieldAccessor;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The tools of one model call. They run through the client's own {@code ToolCallingManager}, so the app's limits,
 * observations and choice of exceptions to rethrow all hold. One thread at a time.
 */
final class ClientTools {

    private final List<PageTool> declared;
    private final Map<String, ToolCallback> tools = new LinkedHashMap<>();
    private ToolCallingManager manager = ToolCallingManager.builder().build();
    private Prompt prompt = new Prompt(List.of());
    private ContextView context = Context.empty();

    ClientTools(List<PageTool> declared) {
        this.declared = declared;
    }

    /** The field is there for subclasses, and has no getter. */
    void findManagerIn(List<StreamAdvisor> advisors) {
        advisors.stream()
                .filter(ToolCallingAdvisor.class::isInstance)
                .forEach(loop -> manager = (ToolCallingManager)
                        requireNonNull(new DirectFieldAccessor(loop).getPropertyValue("toolCallingManager")));
    }

    /** Notes the tools of the prompt that the model gets, and adds the page's. Those cannot replace the app's. */
    Prompt offerIn(Prompt asked, ContextView caller) {
        context = caller;
        tools.clear();
        if (!(asked.getOptions() instanceof ToolCallingChatOptions options)) {
            return asked;
        }
        Stream.concat(
                        requireNonNullElse(options.getToolCallbacks(), List.<ToolCallback>of()).stream(),
                        declared.stream().map(ClientTool::new))
                .forEach(tool -> tools.putIfAbsent(tool.getToolDefinition().name(), tool));
        prompt = declared.isEmpty() ? asked : with(asked, List.copyOf(tools.values()));
        return prompt;
    }

    Optional<ToolRules> rules(String name) {
        return Optional.ofNullable(tools.get(name)).map(CallbackRules::of);
    }

    boolean runsOnClient(String name) {
        return tools.get(name) instanceof ClientTool;
    }

    Toolbox.Output run(Part.ToolCall call, boolean isApproved) throws Toolbox.NotApproved {
        Watched tool = new Watched(requireNonNull(tools.get(call.name())), new AtomicReference<>());
        ChatResponse response = new ChatResponse(List.of(new Generation(PromptMessages.toMessage(List.of(call)))));
        ToolExecutionResult result;
        ToolCallReactiveContextHolder.setContext(context);
        try {
            result = execute(with(prompt, List.of(tool)), response, isApproved);
        } catch (ToolCallLimitExceededException e) {
            throw AgentFailure.permanent(Code.TOOL_LIMIT, String.valueOf(e.getMessage()), e);
        } catch (ToolCallConfirmationRequiredException e) {
            throw new Toolbox.NotApproved(); // The manager's own policy asks for it.
        } catch (RuntimeException e) {
            throw AgentFailure.permanent(Code.ERROR, "The tool " + call.name() + " ended the answer: " + e, e);
        } finally {
            ToolCallReactiveContextHolder.clearContext();
        }
        // The manager counts the calls in its prompt.
        prompt = new Prompt(result.conversationHistory(), prompt.getOptions());
        if (tool.thrown().get() != null) {
            throw tool.thrown().get();
        }
        return new Toolbox.Output(
                ToolJson.output(ToolExecutionResult.buildGenerations(result)
                        .get(0)
                        .getOutput()
                        .getText()),
                result.returnDirect());
    }

    /** A manager of the app's own need not take decisions, so it is given one only if it asks. */
    private ToolExecutionResult execute(Prompt asked, ChatResponse response, boolean isApproved) {
        try {
            return manager.executeToolCalls(asked, response);
        } catch (ToolCallConfirmationRequiredException e) {
            if (!isApproved) {
                throw e;
            }
            return manager.executeToolCalls(
                    asked,
                    response,
                    ToolCallDecisions.of(
                            ToolCallDecision.allow(e.getToolCallIds().get(0))));
        }
    }

    private static Prompt with(Prompt prompt, List<ToolCallback> tools) {
        ToolCallingChatOptions options = (ToolCallingChatOptions) requireNonNull(prompt.getOptions());
        return new Prompt(
                prompt.getInstructions(), options.mutate().toolCallbacks(tools).build());
    }

    /** Keeps the exception that the manager turns into a result. By default that would rethrow a checked one. */
    private record Watched(ToolCallback tool, AtomicReference<RuntimeException> thrown) implements ToolCallback {

        @Override
        public String call(String input, @Nullable ToolContext context) {
            try {
                return tool.call(input, context);
            } catch (RuntimeException e) {
                thrown.set(e);
                throw e instanceof ToolExecutionException && e.getCause() instanceof RuntimeException
                        ? e
                        : new ToolExecutionException(getToolDefinition(), e);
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
}

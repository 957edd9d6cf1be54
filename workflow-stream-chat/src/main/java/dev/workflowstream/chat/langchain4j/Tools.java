package dev.workflowstream.chat.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.exception.ToolArgumentsException;
import dev.langchain4j.exception.ToolErrorVisibleToLlm;
import dev.langchain4j.exception.ToolExecutionException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolService;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolFailure;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.models.PageTool;
import dev.workflowstream.chat.internal.tools.Delegates;
import dev.workflowstream.chat.internal.tools.ToolRules;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.util.StringUtils;

/** The tools of one attempt at an answer. One thread at a time runs them. */
final class Tools {

    private final Map<String, AiServiceTool> tools = new LinkedHashMap<>();
    private final Map<String, Integer> calls = new HashMap<>();
    private final int maxCalls;
    private final InvocationContext context;

    /** The page's tools cannot replace the app's. The calls of an answer that goes on count towards the limit. */
    Tools(List<AiServiceTool> own, int maxCalls, Turn turn) {
        this.maxCalls = maxCalls;
        this.context = InvocationContext.builder()
                .invocationId(UUID.randomUUID())
                .chatMemoryId(turn.chatId())
                .invocationParameters(new InvocationParameters())
                .managedParameters(Map.of())
                .timestampNow()
                .build();
        own.forEach(tool -> tools.put(tool.name(), tool));
        PageTool.declaredIn(turn).forEach(tool -> tools.computeIfAbsent(tool.name(), name -> ClientTool.of(tool)));
        turn.history().stream()
                .filter(message -> message.state() == StreamState.OPEN)
                .flatMap(answer -> answer.parts(Part.ToolCall.class).stream())
                .forEach(call -> calls.merge(call.name(), 1, Integer::sum));
    }

    List<ToolSpecification> specifications() {
        return tools.values().stream().map(AiServiceTool::toolSpecification).toList();
    }

    /** LangChain4j's MCP client puts a server's hints in the tool's metadata. */
    Optional<ToolRules> rules(String name) {
        return Optional.ofNullable(tools.get(name))
                .map(tool -> Delegates.rulesOf(
                        tool.toolExecutor(),
                        ToolExecutor.class,
                        executor -> executor instanceof DefaultToolExecutor method
                                ? ToolRules.of(method.originalMethod())
                                : ToolRules.ofMcp(hint -> Boolean.TRUE.equals(
                                        tool.toolSpecification().metadata().get(hint)))));
    }

    boolean runsOnClient(String name) {
        AiServiceTool tool = tools.get(name);
        return tool != null && tool.toolExecutor() instanceof ClientTool;
    }

    /** Whether the results of one response's calls end the answer, by LangChain4j's rule. */
    boolean returnImmediately(List<Part.ToolCall> requests) {
        return ToolService.shouldReturnImmediately(
                false,
                requests.stream()
                        .map(request -> tools.get(request.name()))
                        .map(tool -> tool == null ? ReturnBehavior.TO_LLM : tool.returnBehavior())
                        .toList());
    }

    String run(Part.ToolCall call) throws Exception {
        if (calls.merge(call.name(), 1, Integer::sum) > maxCalls) {
            throw AgentFailure.permanent(
                    Code.TOOL_LIMIT, "The model has called " + call.name() + " more than " + maxCalls + " times", null);
        }
        ToolExecutionResult result;
        try {
            result = requireNonNull(tools.get(call.name()))
                    .toolExecutor()
                    .executeWithContext(PromptMessages.toRequest(call), context);
        } catch (RuntimeException e) {
            throw explain(e);
        }
        String text = result.resultContents().stream()
                .map(content -> content instanceof TextContent each ? each.text() : "[" + content.type() + " left out]")
                .collect(joining("\n"));
        if (result.isError()) {
            throw new IllegalStateException(text);
        }
        return text;
    }

    /** The model is told what LangChain4j marks as meant for it, and what is wrong with its own arguments. */
    private static Exception explain(RuntimeException error) {
        Throwable cause = requireNonNullElse(error.getCause(), error);
        if (error instanceof ToolArgumentsException) {
            return new ToolFailure("The tool's input is wrong: " + cause.getMessage());
        } else if (error instanceof ToolErrorVisibleToLlm visible && StringUtils.hasText(visible.messageForLlm())) {
            return new ToolFailure(visible.messageForLlm());
        } else if (cause instanceof ToolErrorVisibleToLlm visible && StringUtils.hasText(visible.messageForLlm())) {
            return new ToolFailure(visible.messageForLlm());
        }
        return error instanceof ToolExecutionException && cause instanceof Exception thrown ? thrown : error;
    }
}

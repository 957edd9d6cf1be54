package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.workflowstream.chat.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Reads the chunks of one model call, in order. */
final class ModelCall {

    private static final Set<String> CUT_SHORT = Set.of("length", "max_tokens", "model_length", "content_filter");

    private final Set<String> clientTools;
    private final List<AssistantMessage.ToolCall> toolCalls = new ArrayList<>();
    private boolean finished;
    private String finishReason = "";
    private Part.Usage usage = Part.Usage.UNKNOWN;

    ModelCall(@Nullable ChatOptions options) {
        clientTools = ToolsAdvisor.toolsOf(options).stream()
                .filter(ClientTool.class::isInstance)
                .map(tool -> tool.getToolDefinition().name())
                .collect(toSet());
        // Every provider's client names a model. An app's stub seldom does, and seldom gives a finish reason.
        finished = options == null || options.getModel() == null;
    }

    /**
     * Gives what the tool loop is to see of a chunk. It would run the page's tools, and drop the text beside a tool
     * call.
     */
    List<ChatClientResponse> read(ChatClientResponse chunk) {
        ChatResponse response = chunk.chatResponse();
        if (response == null) {
            return List.of(chunk);
        }
        noteEnd(response);
        noteUsage(response.getMetadata());
        Generation generation = response.getResult();
        if (generation == null || !generation.getOutput().hasToolCalls()) {
            return List.of(chunk);
        }
        AssistantMessage message = generation.getOutput();
        toolCalls.addAll(message.getToolCalls());
        AssistantMessage text = message.mutate().toolCalls(List.of()).build();
        AssistantMessage calls = AssistantMessage.builder()
                .content("")
                .toolCalls(message.getToolCalls().stream()
                        .filter(call -> !runsOnClient(call.name()))
                        .toList())
                .build();
        return Stream.of(new Generation(text), new Generation(calls, generation.getMetadata()))
                .map(half -> new ChatResponse(List.of(half), response.getMetadata()))
                .map(half -> chunk.mutate().chatResponse(half).build())
                .toList();
    }

    /**
     * The OpenAI client drops a finish reason that it does not know, but the usage follows in a chunk of its own. The
     * Ollama client drops it unless there are token counts, but passes on {@code done}.
     */
    private void noteEnd(ChatResponse response) {
        Generation generation = response.getResult();
        if (generation == null) {
            finished |= response.getMetadata().getUsage().getCompletionTokens() > 0;
            return;
        }
        String reason = generation.getMetadata().getFinishReason();
        if (StringUtils.hasText(reason)) {
            finishReason = reason.toLowerCase(Locale.ROOT);
        }
        finished |= !finishReason.isEmpty() || response.getMetadata().getOrDefault("done", false);
    }

    /** Each chunk that has numbers has those of the whole call so far. A client gives zeros where it has none. */
    private void noteUsage(ChatResponseMetadata metadata) {
        String model = StringUtils.hasText(metadata.getModel()) ? metadata.getModel() : usage.model();
        long input = requireNonNullElse(metadata.getUsage().getPromptTokens(), 0);
        long output = requireNonNullElse(metadata.getUsage().getCompletionTokens(), 0);
        usage = input + output > 0
                ? Part.Usage.of(model, input, output)
                : new Part.Usage(model, usage.inputTokens(), usage.outputTokens());
    }

    /** What was counted of a call that broke off is less than what it used. */
    Part.Usage usage() {
        return finished ? usage : new Part.Usage(usage.model(), usage.inputTokens(), null);
    }

    /** The clients complete normally when a proxy ends a response halfway, and when the provider cuts it short. */
    void checkWhole() {
        Assert.state(finished, "The model's response ended before the model had finished");
        if (CUT_SHORT.contains(finishReason)) {
            throw new FinalFailure("The model's provider cut the answer short: " + finishReason, null);
        }
    }

    List<AssistantMessage.ToolCall> toolCalls() {
        return toolCalls;
    }

    boolean runsOnClient(String tool) {
        return clientTools.contains(tool);
    }
}

package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.Ending;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.part.MessagePart;
import org.springframework.ai.chat.messages.part.StreamingParts;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.util.StringUtils;

/** Reads the chunks of one response of the model, in order. */
final class ModelResponse {

    private final List<ToolCallPart> toolCalls = new ArrayList<>();
    private Ending ending;
    private Part.Usage usage;
    private boolean hasOutput;
    private volatile boolean isComplete;

    /** Every provider's client names a model. An app's stub seldom does, and seldom gives a finish reason. */
    ModelResponse(@Nullable ChatOptions options) {
        usage = new Part.Usage(options == null ? null : options.getModel(), null, null);
        ending = usage.model() == null ? Ending.WHOLE : Ending.BROKEN;
    }

    /** Gives the chunk without its finished tool calls. */
    ChatClientResponse read(ChatClientResponse chunk) {
        ChatResponse response = chunk.chatResponse();
        Generation generation = response == null ? null : response.getResult();
        if (response != null) {
            noteUsage(response);
        }
        if (response == null || generation == null) {
            return chunk;
        }
        noteEnd(generation.getMetadata());
        AssistantMessage message = generation.getOutput();
        if (!message.hasToolCalls()) {
            return chunk;
        }
        AssistantMessage.Builder<?> rest = AssistantMessage.builder().properties(message.getMetadata());
        for (MessagePart part : message.getParts()) {
            if (part instanceof ToolCallPart call && !StreamingParts.isPartial(call)) {
                toolCalls.add(call);
            } else {
                rest.part(part);
            }
        }
        return chunk.mutate()
                .chatResponse(new ChatResponse(
                        List.of(new Generation(rest.build(), generation.getMetadata())), response.getMetadata()))
                .build();
    }

    void complete() {
        isComplete = true;
    }

    boolean isComplete() {
        return isComplete;
    }

    /** Gemini answers a prompt that it has blocked with its usage alone, and the client drops the reason. */
    Ending ending() {
        return !hasOutput && usage.isKnown() ? Ending.FILTERED : ending;
    }

    /** What was counted of a call that broke off is less than what it used. */
    Part.Usage usage() {
        return ending() == Ending.BROKEN ? new Part.Usage(usage.model(), usage.inputTokens(), null) : usage;
    }

    List<ToolCallPart> toolCalls() {
        return toolCalls;
    }

    /** OpenAI marks the text of a refusal, and then says that the model has stopped as usual. */
    private void noteEnd(ChatGenerationMetadata metadata) {
        hasOutput = true;
        if (ending != Ending.FILTERED) {
            ending = switch (metadata.getFinishReasonCategory()) {
                case COMPLETED, TOOL_CALL -> Ending.WHOLE;
                case TRUNCATED -> Ending.TOO_LONG;
                case FILTERED -> Ending.FILTERED;
                case OTHER -> Ending.of(metadata.getFinishReason());
                case UNSPECIFIED -> ending;
            };
        }
    }

    /** Each chunk that has numbers has those of the whole call so far. A client gives zeros where it has none. */
    private void noteUsage(ChatResponse response) {
        ChatResponseMetadata metadata = response.getMetadata();
        // Ollama's client joins the names of the chunks that it has made a tool call of.
        String model = StringUtils.hasText(metadata.getModel()) && !response.hasToolCalls()
                ? metadata.getModel()
                : usage.model();
        long input = requireNonNullElse(metadata.getUsage().getPromptTokens(), 0);
        long output = requireNonNullElse(metadata.getUsage().getCompletionTokens(), 0);
        usage = input + output > 0
                ? Part.Usage.of(model, input, output)
                : new Part.Usage(model, usage.inputTokens(), usage.outputTokens());
    }
}

package dev.workflowstream.chat.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.RawStreamingEvent;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.Ending;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads the events of one response of the model, in order. */
final class ModelResponse {

    private final Predicate<String> runsOnClient;
    private final RawEvents raw = new RawEvents();
    private boolean hasText;
    private volatile boolean hasBegun;
    private volatile @Nullable ChatResponse whole;

    ModelResponse(Predicate<String> runsOnClient) {
        this.runsOnClient = runsOnClient;
    }

    List<Part> read(ChatModelStreamingEvent event) {
        hasBegun = true;
        if (event instanceof PartialResponse text) {
            hasText = true;
            return List.of(new Part.Text(text.text()));
        } else if (event instanceof PartialThinking thinking) {
            return List.of(new Part.Reasoning(thinking.text()));
        } else if (event instanceof PartialToolCall call) {
            return List.of(new Part.ToolInput(
                    requireNonNullElse(call.id(), ""),
                    call.name(),
                    call.partialArguments(),
                    runsOnClient.test(call.name())));
        } else if (event instanceof RawStreamingEvent unmapped) {
            raw.read(unmapped.rawEvent());
        } else if (event instanceof CompleteResponse end) {
            return complete(end.chatResponse());
        }
        return List.of();
    }

    boolean hasBegun() {
        return hasBegun;
    }

    /** Asked if the ending is whole. */
    AiMessage message() {
        return requireNonNull(whole).aiMessage();
    }

    /** A client's word that the response is cut always holds. Its word that all is well holds unless an event denies it. */
    Ending ending() {
        ChatResponse response = whole;
        if (response == null) {
            return Ending.BROKEN;
        }
        return switch (requireNonNullElse(response.finishReason(), FinishReason.OTHER)) {
            case LENGTH -> Ending.TOO_LONG;
            case CONTENT_FILTER -> Ending.FILTERED;
            case STOP, TOOL_EXECUTION -> raw.ending().orElse(Ending.WHOLE);
            default -> raw.ending().orElse(Ending.BROKEN);
        };
    }

    /** A client may give zeros where it has no numbers. Gemini's count of the output leaves out the reasoning. */
    Part.Usage usage() {
        ChatResponse response = whole;
        if (response == null) {
            return Part.Usage.UNKNOWN;
        }
        TokenUsage tokens = requireNonNullElse(response.tokenUsage(), new TokenUsage());
        long input = requireNonNullElse(tokens.inputTokenCount(), 0);
        long output = Math.max(
                requireNonNullElse(tokens.outputTokenCount(), 0),
                requireNonNullElse(tokens.totalTokenCount(), 0) - input);
        return input + output == 0
                ? new Part.Usage(response.modelName(), null, null)
                : new Part.Usage(response.modelName(), input, ending() == Ending.BROKEN ? null : output);
    }

    private List<Part> complete(ChatResponse response) {
        if (requireNonNullElse(response.finishReason(), FinishReason.OTHER) == FinishReason.OTHER) {
            raw.readKeptIn(response.metadata());
        }
        whole = response;
        List<Part> parts = new ArrayList<>();
        if (!hasText && StringUtils.hasLength(response.aiMessage().text())) {
            parts.add(new Part.Text(response.aiMessage().text()));
        }
        response.aiMessage().images().forEach(image -> parts.add(toPart(image)));
        return parts;
    }

    private static Part toPart(Image image) {
        return image.base64Data() == null
                ? new Part.Source(image.url().toString(), null)
                : Part.File.of(
                        requireNonNullElse(image.mimeType(), "image/png"),
                        null,
                        Base64.getDecoder().decode(image.base64Data()));
    }
}

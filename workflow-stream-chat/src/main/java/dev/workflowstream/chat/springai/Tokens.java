package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.part.MediaPart;
import org.springframework.ai.chat.messages.part.MessagePart;
import org.springframework.ai.chat.messages.part.OpaquePayload;
import org.springframework.ai.chat.messages.part.ReasoningPart;
import org.springframework.ai.chat.messages.part.StreamingParts;
import org.springframework.ai.chat.messages.part.TextPart;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.chat.messages.part.UnknownPart;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.content.Media;

/** Turns the chunks of one model call into parts. A signature follows the whole text or reasoning that it is for. */
final class Tokens {

    private final Predicate<String> runsOnClient;
    private final StringBuilder thought = new StringBuilder();
    private final StringBuilder summary = new StringBuilder();
    private @Nullable MessagePart open;
    private @Nullable OpaquePayload payload;

    Tokens(Predicate<String> runsOnClient) {
        this.runsOnClient = runsOnClient;
    }

    List<Part> of(@Nullable ChatResponse chunk) {
        List<Part> parts = new ArrayList<>(2);
        if (chunk != null && chunk.getResult() != null) {
            AssistantMessage message = chunk.getResult().getOutput();
            // Ollama's client has it only there.
            if (message.getMetadata().get("thinking") instanceof String token
                    && message.getReasoning().isEmpty()) {
                read(ReasoningPart.of(token), parts);
            }
            message.getParts().forEach(part -> read(part, parts));
        }
        return parts;
    }

    /** The signature of the last text or reasoning, if it has one. */
    List<Part> end() {
        MessagePart whole = open instanceof ReasoningPart
                ? new ReasoningPart(
                        thought.toString(), summary.isEmpty() ? null : summary.toString(), payload, open.attributes())
                : open == null ? null : new TextPart("", payload, open.attributes());
        open = null;
        payload = null;
        thought.setLength(0);
        summary.setLength(0);
        return whole == null ? List.of() : Signatures.of(whole).stream().toList();
    }

    private void read(MessagePart part, List<Part> parts) {
        if (part instanceof TextPart text && text.text().isEmpty() && part.payload() == null) {
            return;
        }
        if (open != null
                && (open.getClass() != part.getClass()
                        || !Objects.equals(StreamingParts.partIndex(open), StreamingParts.partIndex(part)))) {
            parts.addAll(end());
        }
        if (part instanceof TextPart || part instanceof ReasoningPart) {
            open = part;
            payload = part.payload() == null ? payload : part.payload();
        }
        if (part instanceof TextPart text) {
            parts.add(new Part.Text(text.text()));
        } else if (part instanceof ReasoningPart reasoning) {
            thought.append(Objects.toString(reasoning.text(), ""));
            summary.append(Objects.toString(reasoning.summary(), ""));
            parts.add(new Part.Reasoning(
                    Objects.toString(reasoning.text(), "") + Objects.toString(reasoning.summary(), "")));
        } else if (part instanceof ToolCallPart piece && StreamingParts.isPartial(piece)) {
            AssistantMessage.ToolCall call = piece.toolCall();
            parts.add(new Part.ToolInput(call.id(), call.name(), call.arguments(), runsOnClient.test(call.name())));
        } else if (part instanceof MediaPart each) {
            Media media = each.media();
            parts.add(
                    media.getData() instanceof byte[] bytes
                            ? Part.File.of(media.getMimeType().toString(), null, bytes)
                            : new Part.Source(media.getData().toString(), null));
        } else if (part instanceof UnknownPart) {
            Signatures.of(part).ifPresent(parts::add);
        }
        parts.removeIf(each -> "".equals(Draft.textOf(each)));
    }
}

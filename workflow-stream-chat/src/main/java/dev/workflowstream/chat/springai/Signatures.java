package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Part;
import java.util.List;
import java.util.Optional;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.part.MessagePart;
import org.springframework.ai.chat.messages.part.StreamingParts;
import org.springframework.ai.chat.messages.part.TextPart;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.chat.messages.part.UnknownPart;
import org.springframework.util.CollectionUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps what a provider wants back, as Spring AI's own JSON of the part. Text and a call are kept without their content,
 * which the part before has. Reasoning is kept whole, since its signature holds only for its exact words.
 */
final class Signatures {

    private static final String FORMAT = "spring-ai";

    private Signatures() {}

    /** Empty if the part has nothing but what is shown. */
    static Optional<Part> of(MessagePart streamed) {
        MessagePart part = StreamingParts.strip(streamed);
        if (part.payload() == null && part.attributes().isEmpty() && !(part instanceof UnknownPart)) {
            return Optional.empty();
        }
        MessagePart kept = part instanceof ToolCallPart
                ? new ToolCallPart(new AssistantMessage.ToolCall("", "", "", ""), part.payload(), part.attributes())
                : part;
        return Optional.of(new Part.Opaque(FORMAT, JsonMapper.shared().valueToTree(kept)));
    }

    /** Adds it to the parts of a step so far, in the place of the last one if it is for that. */
    static void restore(Part.Opaque opaque, List<MessagePart> parts) {
        if (!opaque.format().equals(FORMAT)) {
            return;
        }
        MessagePart kept = JsonMapper.shared().treeToValue(opaque.value(), MessagePart.class);
        MessagePart last = CollectionUtils.lastElement(parts);
        if (last == null
                || last.getClass() != kept.getClass()
                || last.payload() != null
                || last instanceof UnknownPart) {
            if (!(kept instanceof ToolCallPart)) {
                parts.add(kept);
            }
        } else if (last instanceof TextPart text) {
            parts.set(parts.size() - 1, new TextPart(text.text(), kept.payload(), kept.attributes()));
        } else if (last instanceof ToolCallPart call) {
            parts.set(parts.size() - 1, new ToolCallPart(call.toolCall(), kept.payload(), kept.attributes()));
        } else {
            parts.set(parts.size() - 1, kept);
        }
    }
}

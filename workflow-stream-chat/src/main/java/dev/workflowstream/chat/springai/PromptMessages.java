package dev.workflowstream.chat.springai;

import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.Conversation;
import java.util.ArrayList;
import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.messages.part.MediaPart;
import org.springframework.ai.chat.messages.part.MessagePart;
import org.springframework.ai.chat.messages.part.ReasoningPart;
import org.springframework.ai.chat.messages.part.TextPart;
import org.springframework.ai.chat.messages.part.ToolCallPart;
import org.springframework.ai.content.Media;
import org.springframework.util.MimeType;

/** A conversation as Spring AI's messages. */
final class PromptMessages {

    private PromptMessages() {}

    static List<Message> of(List<Conversation.Message> conversation) {
        List<Message> messages = new ArrayList<>();
        for (Conversation.Message message : conversation) {
            if (message instanceof Conversation.Question question) {
                UserMessage.Builder asked = UserMessage.builder();
                if (!question.text().isEmpty()) {
                    asked.part(TextPart.of(question.text()));
                }
                question.files().forEach(file -> asked.part(MediaPart.of(toMedia(file))));
                messages.add(asked.build());
            } else if (message instanceof Conversation.Reply reply) {
                messages.add(toMessage(reply.parts()));
                if (!reply.results().isEmpty()) {
                    messages.add(ToolResponseMessage.builder()
                            .responses(reply.results().stream()
                                    .map(result -> new ToolResponseMessage.ToolResponse(
                                            result.callId(), result.name(), result.json()))
                                    .toList())
                            .build());
                }
            }
        }
        return messages;
    }

    static AssistantMessage toMessage(List<? extends Part> step) {
        List<MessagePart> parts = new ArrayList<>();
        for (Part part : step) {
            if (part instanceof Part.Text text) {
                parts.add(TextPart.of(text.text()));
            } else if (part instanceof Part.Reasoning reasoning) {
                parts.add(ReasoningPart.of(reasoning.text()));
            } else if (part instanceof Part.ToolCall call) {
                parts.add(ToolCallPart.of(new AssistantMessage.ToolCall(
                        call.id(), "function", call.name(), call.input().toString())));
            } else if (part instanceof Part.Opaque opaque) {
                Signatures.restore(opaque, parts);
            }
        }
        return AssistantMessage.builder().parts(parts).build();
    }

    private static Media toMedia(Part.File file) {
        return Media.builder()
                .mimeType(MimeType.valueOf(file.mediaType()))
                .data(Conversation.bytesOf(file))
                .build();
    }
}

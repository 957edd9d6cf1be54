package dev.workflowstream.chat.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.AudioContent;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.message.VideoContent;
import dev.langchain4j.model.ModelProvider;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage.Failure.Code;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.Conversation;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A conversation as LangChain4j's messages. */
final class PromptMessages {

    private PromptMessages() {}

    static List<ChatMessage> of(String system, List<Conversation.Message> conversation, ModelProvider provider) {
        List<ChatMessage> messages = new ArrayList<>();
        if (!system.isBlank()) {
            messages.add(SystemMessage.from(system));
        }
        for (Conversation.Message message : conversation) {
            if (message instanceof Conversation.Question question) {
                messages.add(toMessage(question));
            } else if (message instanceof Conversation.Reply reply) {
                messages.add(toMessage(reply, provider));
                reply.results().forEach(result -> messages.add(toMessage(result)));
            }
        }
        return messages;
    }

    static ToolExecutionRequest toRequest(Part.ToolCall call) {
        return ToolExecutionRequest.builder()
                .id(call.id())
                .name(call.name())
                .arguments(call.input().toString())
                .build();
    }

    private static UserMessage toMessage(Conversation.Question question) {
        List<Content> contents = new ArrayList<>();
        if (!question.text().isEmpty()) {
            contents.add(TextContent.from(question.text()));
        }
        question.files().forEach(file -> contents.add(toContent(file)));
        return UserMessage.from(contents);
    }

    private static AiMessage toMessage(Conversation.Reply reply, ModelProvider provider) {
        AiMessage.Builder message = AiMessage.builder();
        StringBuilder text = new StringBuilder();
        List<ToolExecutionRequest> calls = new ArrayList<>();
        for (Part part : reply.parts()) {
            if (part instanceof Part.Text each) {
                text.append(each.text());
            } else if (part instanceof Part.ToolCall call) {
                calls.add(toRequest(call));
            } else if (part instanceof Part.Opaque opaque && !reply.results().isEmpty()) {
                Signatures.restore(opaque, provider, message);
            }
        }
        return message.text(text.isEmpty() ? null : text.toString())
                .toolExecutionRequests(calls)
                .build();
    }

    private static ToolExecutionResultMessage toMessage(Conversation.Result result) {
        return ToolExecutionResultMessage.builder()
                .id(result.callId())
                .toolName(result.name())
                .text(result.json())
                .isError(result.failed())
                .build();
    }

    private static Content toContent(Part.File file) {
        String type = file.mediaType();
        String data = Base64.getEncoder().encodeToString(Conversation.bytesOf(file));
        if (data.isEmpty()) {
            throw AgentFailure.permanent(Code.REFUSED, "LangChain4j cannot send an empty file", null);
        } else if (type.startsWith("image/")) {
            return ImageContent.from(data, type);
        } else if (type.startsWith("audio/")) {
            return AudioContent.from(data, type);
        } else if (type.startsWith("video/")) {
            return VideoContent.from(data, type);
        } else if (type.equals("application/pdf")) {
            return PdfFileContent.from(data, type);
        }
        throw AgentFailure.permanent(Code.REFUSED, "LangChain4j cannot send a file of the type " + type, null);
    }
}

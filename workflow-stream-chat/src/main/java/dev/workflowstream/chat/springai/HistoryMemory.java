package dev.workflowstream.chat.springai;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.models.Conversation;
import dev.workflowstream.chat.internal.models.ToolJson;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.content.MediaContent;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Spring AI's memory on the chats' history. It refuses a message that a chat cannot hold, and then adds none. */
@SuppressWarnings("removal")
record HistoryMemory(ChatHistory history, int limit) implements ChatMemory {

    HistoryMemory {
        requireNonNull(history, "history");
        Assert.isTrue(limit >= 1 && limit <= 1000, "limit is 1 to 1,000");
    }

    @Override
    public List<Message> get(String chatId) {
        return PromptMessages.of(Conversation.of(history.latest(chatId, limit)));
    }

    @Override
    public void add(String chatId, List<Message> messages) {
        List<ChatMessage> added = new ArrayList<>();
        List<Part> answer = new ArrayList<>();
        for (Message message : messages) {
            Assert.isTrue(
                    !(message instanceof MediaContent content)
                            || content.getMedia().isEmpty(),
                    "A chat's history holds no media");
            if (message instanceof UserMessage question) {
                finish(answer, added);
                added.add(ChatMessage.user(newId(), requireNonNull(question.getText())));
            } else if (message instanceof AssistantMessage step) {
                addStep(step, answer);
            } else if (message instanceof ToolResponseMessage results) {
                addResults(results, answer);
            } else {
                throw new IllegalArgumentException("A chat's history holds no system messages");
            }
        }
        finish(answer, added);
        if (!added.isEmpty()) {
            history.append(chatId, null, added);
        }
    }

    @Override
    public void clear(String chatId) {
        history.delete(chatId);
    }

    private static void addStep(AssistantMessage step, List<Part> answer) {
        answer.add(new Part.Step());
        if (StringUtils.hasLength(step.getText())) {
            answer.add(new Part.Text(step.getText()));
        }
        step.getToolCalls()
                .forEach(call ->
                        answer.add(new Part.ToolCall(call.id(), call.name(), ToolJson.input(call.arguments()), false)));
    }

    private static void addResults(ToolResponseMessage results, List<Part> answer) {
        for (ToolResponseMessage.ToolResponse result : results.getResponses()) {
            Assert.isTrue(
                    answer.stream()
                            .anyMatch(part -> part instanceof Part.ToolCall call
                                    && call.id().equals(result.id())),
                    "A tool's result must be added together with its call");
            answer.add(new Part.ToolResult(result.id(), ToolJson.output(result.responseData()), false));
        }
    }

    private static void finish(List<Part> answer, List<ChatMessage> added) {
        if (!answer.isEmpty()) {
            added.add(new ChatMessage(newId(), ChatMessage.Role.ASSISTANT, answer, StreamState.COMPLETED));
            answer.clear();
        }
    }

    private static String newId() {
        return UUID.randomUUID().toString();
    }
}

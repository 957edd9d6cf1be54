package dev.workflowstream.chat;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What an agent is to answer.
 *
 * @param user the name of the request's principal, or null if it had none
 * @param history the chat's latest messages as the server has them, oldest first. The last is the question, or else the
 *     answer so far, to be continued after its tool results. Every tool call has its result, and no message is empty
 * @param request the request's body without its messages, such as {@code useChat}'s {@code body} or AG-UI's
 *     {@code tools} and {@code context}. It is the client's word
 */
public record Turn(String chatId, @Nullable String user, List<ChatMessage> history, JsonNode request) {

    public Turn {
        history = List.copyOf(history);
    }

    /** The text of the latest question. */
    public String prompt() {
        return history.stream()
                .filter(message -> message.role() == ChatMessage.Role.USER)
                .reduce((earlier, later) -> later)
                .map(ChatMessage::text)
                .orElse("");
    }
}

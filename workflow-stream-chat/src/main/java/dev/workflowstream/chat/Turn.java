package dev.workflowstream.chat;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What an agent is to answer. A later version may add components, so use the accessors.
 *
 * @param answerId the id of the message that the agent writes. It is the same in a retry and after the page's tools
 * @param asker who sent the request, or null if nobody was signed in
 * @param history the chat's latest messages as the server has them, oldest first. The last is the question, or else the
 *     answer so far, to be continued after its tool results. Every tool call has its result, and no message is empty
 * @param request the request's body without its messages, such as {@code useChat}'s {@code body} or AG-UI's
 *     {@code tools} and {@code context}. It is the client's word
 */
public record Turn(
        String chatId, String answerId, @Nullable ChatUser asker, List<ChatMessage> history, JsonNode request) {

    public Turn {
        history = List.copyOf(history);
    }

    /** A turn with a new answer's id, for the test of an agent. */
    public Turn(String chatId, @Nullable String user, List<ChatMessage> history, JsonNode request) {
        this(chatId, UUID.randomUUID().toString(), user == null ? null : ChatUser.named(user), history, request);
    }

    /** The asker's name, or null if nobody was signed in. */
    public @Nullable String user() {
        return asker == null ? null : asker.name();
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

package dev.workflowstream.chat;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What an agent is to answer. A later version may add components, so use the accessors.
 *
 * @param answerId the id of the message that the agent writes. It is the same in a retry and after the page's tools
 * @param owner whom the chat belongs to, or null if nobody was signed in when it began
 * @param asker who sent the request, or null if nobody was signed in. An approval does not change it
 * @param history the chat's latest messages as the server has them, oldest first. The last is the question, or else the
 *     answer so far, to be continued after its tool results. Every tool call has its result, and no message is empty
 * @param request the request's body without its messages, such as {@code useChat}'s {@code body} or AG-UI's
 *     {@code tools} and {@code context}. It is the client's word. An answer that goes on keeps its first request's fields
 */
public record Turn(
        String chatId,
        String answerId,
        @Nullable ChatUser owner,
        @Nullable ChatUser asker,
        List<ChatMessage> history,
        JsonNode request) {

    public Turn {
        history = List.copyOf(history);
    }

    /** A turn with a new answer's id, for the test of an agent. */
    public Turn(String chatId, @Nullable String user, List<ChatMessage> history, JsonNode request) {
        this(chatId, UUID.randomUUID().toString(), named(user), named(user), history, request);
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

    private static @Nullable ChatUser named(@Nullable String user) {
        return user == null ? null : ChatUser.named(user);
    }
}

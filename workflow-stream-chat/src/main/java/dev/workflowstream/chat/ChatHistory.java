package dev.workflowstream.chat;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages of chats, as a bean. Its methods block, and do not ask {@link ChatAccess}. Each throws
 * {@code InvalidStreamInputException} for an id that no chat can have.
 *
 * <p>The latest messages are one query, however long the chat is. Earlier ones take longer the further back they are.
 */
public interface ChatHistory {

    /** The last {@code limit} messages, from 1 to 1,000, oldest first. The last may be an answer in progress. */
    List<ChatMessage> latest(String chatId, int limit);

    /**
     * Like {@link #latest}, for the messages before one.
     *
     * @throws java.util.NoSuchElementException if the chat does not have that message, as after an edit has cut it off
     */
    List<ChatMessage> before(String chatId, String messageId, int limit);

    /**
     * Adds finished messages atomically, such as a greeting or a conversation from elsewhere.
     *
     * @param owner if this begins the chat, the name of the principal to whom {@link ChatAccess#owner()} gives it
     * @throws IllegalStateException if an answer is in progress
     */
    void append(String chatId, @Nullable String owner, List<ChatMessage> messages);

    /** Deletes a chat, with the messages that were edited away, and stops its answer. */
    void delete(String chatId);
}

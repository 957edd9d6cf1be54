package dev.workflowstream.chat;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored chats, as a bean. Its methods block, join the caller's transaction, and do not ask {@link ChatAccess}. Each
 * throws {@code InvalidStreamInputException} for an id that no chat can have.
 *
 * <p>A page of chats or of messages is one query, and costs the same however many there are and however far back it is.
 * A {@code limit} is from 1 to 1,000.
 */
public interface ChatHistory {

    /**
     * A user's chats, last active first. Chats of the same instant are on one page, even if that is over the limit.
     *
     * @param before the {@link ChatInfo#updatedAt()} of the previous page's last chat, or null for the first page
     */
    List<ChatInfo> list(ChatUser owner, @Nullable Instant before, int limit);

    /** The chat with this id, whoever owns it. */
    Optional<ChatInfo> find(String chatId);

    /** The chat with this id, if it belongs to this user. */
    Optional<ChatInfo> find(ChatUser owner, String chatId);

    /**
     * Begins an empty chat for a user, unless the user has it already. A chat from 0.2.0, whose owner is known only by
     * this user's name, becomes this user's alone.
     *
     * @throws IllegalStateException if the id is that of somebody else's chat
     */
    void create(ChatUser owner, String chatId);

    /**
     * Sets the title, which has 1 to 500 characters. White space in it becomes single spaces.
     *
     * @throws java.util.NoSuchElementException if there is no such chat
     */
    void rename(String chatId, String title);

    /**
     * Adds fields to a chat's metadata. A field replaces one of the same name, and a null removes it. All of them may
     * take 64 KB as JSON. The page can read them.
     *
     * @throws java.util.NoSuchElementException if there is no such chat
     */
    void annotate(String chatId, Map<String, ?> fields);

    /**
     * Like {@link #annotate(String, Map)}, for a message, such as to keep a thumbs-up. It may be an answer in progress.
     *
     * @throws java.util.NoSuchElementException if the chat does not have that message
     */
    void annotate(String chatId, String messageId, Map<String, ?> fields);

    /** The last messages, oldest first. Some may be answers in progress. */
    List<ChatMessage> latest(String chatId, int limit);

    /**
     * Like {@link #latest}, for the messages before one.
     *
     * @throws java.util.NoSuchElementException if the chat does not have that message, as after an edit has cut it off
     */
    List<ChatMessage> before(String chatId, String messageId, int limit);

    /**
     * Adds finished messages atomically, such as a greeting, a support agent's reply or a conversation from elsewhere.
     * They go at the end, also while an answer runs or waits. A message is left out if the chat has had one with its id,
     * so the call is safe to repeat.
     *
     * @param owner if this begins the chat, it belongs to the {@linkplain ChatUser#named user of this name who has no
     *     realm}. For a user with a realm, as from a token's issuer, call {@link #create} first
     */
    void append(String chatId, @Nullable String owner, List<ChatMessage> messages);

    /** Stops a chat's answer, and deletes the chat with its files and the messages that were edited away. */
    void delete(String chatId);

    /**
     * Writes all that a user has as one JSON object, in flat memory: the user's chats with their files and replaced
     * messages, what the user wrote in other chats, and uploads that were never sent. It does not close the stream.
     */
    void export(ChatUser user, OutputStream out) throws IOException;

    /**
     * Deletes all that {@link #export} would write, and returns how many chats that was. Outside a transaction it
     * commits as it goes, so call it again if it throws.
     *
     * @throws IllegalStateException in a transaction, if the user has over 1,000 chats
     */
    long erase(ChatUser user);
}

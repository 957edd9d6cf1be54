package dev.workflowstream.chat;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts and steers answers from Java. It is a bean if the app has a {@link Chat}. Its methods block until their change is
 * stored, and do not wait for the agent. They ask neither {@link ChatAccess} nor {@code beforeAnswer}.
 *
 * <p>An answer that has begun cannot be rolled back, so each method throws {@code IllegalStateException} in a
 * transaction. Call it after the commit. {@link ChatHistory#append} posts a message without an answer.
 */
public interface ChatAnswers {

    /** Like {@link #ask(String, ChatMessage, Map)}, with no extra fields. */
    default String ask(String chatId, ChatMessage question) {
        return ask(chatId, question, Map.of());
    }

    /**
     * Adds a question, has the agent answer it after those before it, and returns the answer's id. If the chat has a question with
     * this id, it returns the id of that one's answer, so the call is safe to repeat.
     *
     * @param question its {@linkplain ChatMessage#by author} is the turn's asker, and gets the chat if that is new
     * @param request what the agent gets as {@link Turn#request()}
     * @throws IllegalStateException if ten questions are queued already, or the id is that of a message without an answer
     */
    String ask(String chatId, ChatMessage question, Map<String, ?> request);

    /**
     * Approves a tool call. The answer goes on once nothing else of it waits. The call is safe to repeat.
     *
     * @param approvalId that of one of a message's {@link ChatMessage#waitingApprovals()}
     * @param by who decided, which is stored and which the tool can read
     * @throws java.util.NoSuchElementException if the chat's history has no such request
     * @throws IllegalStateException if it was denied or has expired
     */
    void approve(String chatId, String approvalId, @Nullable ChatUser by);

    /**
     * Like {@link #approve}, but the tool does not run. The model is told so, with the reason.
     *
     * @param reason at most 1,000 characters
     * @throws IllegalStateException if it was approved or has expired
     */
    void deny(String chatId, String approvalId, @Nullable ChatUser by, @Nullable String reason);

    /** Stops the running answer, if there is one. Queued questions go on. */
    void stop(String chatId);

    /**
     * Takes a queued question out of the history.
     *
     * @throws java.util.NoSuchElementException if the chat has never had it
     * @throws IllegalStateException if its answer has begun
     */
    void withdraw(String chatId, String questionId);
}

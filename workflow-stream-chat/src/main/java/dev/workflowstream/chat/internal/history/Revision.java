package dev.workflowstream.chat.internal.history;

/**
 * How far a chat has come, as its watchers see it. {@code chat_revise} raises it.
 *
 * @param number no two states of a chat have the same, and it is 0 if there is no chat
 * @param reshaped the last number whose change cannot be told message by message
 * @param era differs once the database may have lost changes
 */
public record Revision(long number, long reshaped, long era) {
    static final Revision NONE = new Revision(0, 0, 0);
}

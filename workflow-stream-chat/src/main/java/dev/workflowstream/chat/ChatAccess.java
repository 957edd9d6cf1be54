package dev.workflowstream.chat;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Says who may use a chat. Every route asks it, some of them more than once. */
@FunctionalInterface
public interface ChatAccess {

    /** What a request would do. A later version may add actions. */
    enum Action {
        /** Read a chat's messages, its answer in progress or a file. */
        READ,
        /** List the caller's own chats. */
        LIST,
        /** Have the agent answer. */
        SEND,
        /** Upload a file, which no question has yet. */
        UPLOAD,
        /** Stop an answer, or withdraw a queued question. */
        STOP,
        /** Approve or deny a tool call, and see the answer go on. */
        APPROVE,
        /** Rename a chat, or replace messages. An edit or a regenerate is asked about as {@link #SEND} first. */
        EDIT,
        /** Delete a chat. */
        DELETE
    }

    /**
     * Someone's wish to use a chat. A later version may add components, so use the accessors.
     *
     * @param chatId chosen by the client. It is empty for {@link Action#LIST}
     * @param principal null if the caller is not signed in
     * @param isOwner whether the caller is signed in, and has begun the chat or would begin it
     * @param user the caller as {@link Chat.Builder#identifyingUsers} gives it, or null if the caller is not signed in
     * @param owner whom the chat belongs to. Null if there is no chat yet, or if nobody was signed in when it began
     */
    record Request(
            String chatId,
            @Nullable Principal principal,
            HttpHeaders headers,
            Action action,
            boolean isOwner,
            @Nullable ChatUser user,
            @Nullable ChatUser owner) {

        /** Whether the request would change something, and not only read or list. */
        public boolean writes() {
            return action != Action.READ && action != Action.LIST;
        }
    }

    /**
     * False is a 403. It runs on a thread that may block. An exception goes to Spring, so a
     * {@code ResponseStatusException} can choose another status.
     */
    boolean allows(Request request);

    /** A chat belongs to the signed-in user who sent its first message. */
    static ChatAccess owner() {
        return Request::isOwner;
    }

    /** Whoever knows a chat's id may read, change and delete it, and anybody may begin a chat. */
    static ChatAccess everyone() {
        return request -> true;
    }
}

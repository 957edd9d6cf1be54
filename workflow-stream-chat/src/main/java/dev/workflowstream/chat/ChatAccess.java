package dev.workflowstream.chat;

import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Says who may use a chat. Every route asks it. */
@FunctionalInterface
public interface ChatAccess {

    /**
     * Someone's wish to use a chat.
     *
     * @param chatId chosen by the client
     * @param principal null if the caller is not signed in
     * @param writes whether the request would send or stop a message, and not only read
     * @param isOwner whether the caller is signed in, and has begun the chat or would begin it
     */
    record Request(
            String chatId, @Nullable Principal principal, HttpHeaders headers, boolean writes, boolean isOwner) {}

    /**
     * False is a 403. It runs on a thread that may block. An exception goes to Spring, so a
     * {@code ResponseStatusException} can choose another status.
     */
    boolean allows(Request request);

    /** A chat belongs to the signed-in user who sent its first message. */
    static ChatAccess owner() {
        return Request::isOwner;
    }

    /** Whoever knows a chat's id may read it and write to it, and anybody may begin a chat. */
    static ChatAccess everyone() {
        return request -> true;
    }
}

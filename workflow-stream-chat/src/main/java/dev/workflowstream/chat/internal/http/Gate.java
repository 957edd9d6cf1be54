package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.internal.answering.Desk;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredChat;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Asks the app who a caller is, and what the caller may do. A route gets its chat from here, and no other way. */
record Gate(Chat chat, Transcripts transcripts) {

    /**
     * One request's caller.
     *
     * @param user null if nobody is signed in
     */
    record Caller(Call call, @Nullable ChatUser user) {}

    Caller identify(Call call) {
        Principal principal = call.principal();
        try {
            ChatUser user = ChatUser.of(principal).orElse(null);
            return new Caller(
                    call,
                    user == null || chat.users() == null
                            ? user
                            : chat.users().apply(requireNonNull(principal), call.headers()));
        } catch (IllegalArgumentException unusable) {
            throw new Refusal(HttpStatus.FORBIDDEN, "You cannot have chats: " + unusable.getMessage());
        }
    }

    /** Reads the chat of the request's path. */
    Snapshot admit(Call call, ChatAccess.Action action, Query query) {
        return admit(identify(call), call.chatId(), action, query);
    }

    /** Likewise, without any message's content. */
    Snapshot admitToHeads(Call call, ChatAccess.Action action, Query query) {
        Caller caller = identify(call);
        Snapshot snapshot = transcripts.readHeads(call.chatId(), query);
        require(caller, action, snapshot);
        return snapshot;
    }

    Snapshot admit(Caller caller, String chatId, ChatAccess.Action action, Query query) {
        Snapshot snapshot = transcripts.read(chatId, query, caller.call.lease().room());
        require(caller, action, snapshot);
        return snapshot;
    }

    void require(Caller caller, ChatAccess.Action action, Snapshot snapshot) {
        StoredChat stored = snapshot.chat();
        require(caller, action, snapshot.chatId(), stored);
    }

    Desk.Admission to(String chatId, Caller caller) {
        return new Desk.Admission() {
            @Override
            public Snapshot read(ChatAccess.Action action, Query query) {
                return admit(caller, chatId, action, query);
            }

            @Override
            public void require(ChatAccess.Action action, Snapshot chat) {
                Gate.this.require(caller, action, chat);
            }
        };
    }

    /** For a request of which it is not yet known what it would do. */
    void requireAny(Caller caller, String chatId, ChatAccess.Action usual, ChatAccess.Action other) {
        Snapshot snapshot = transcripts.readHeads(chatId, Query.NONE);
        Desk.Admission admission = to(chatId, caller);
        if (!admission.allows(usual, snapshot) && !admission.allows(other, snapshot)) {
            require(caller, usual, snapshot);
        }
    }

    void requireList(Caller caller) {
        require(caller, ChatAccess.Action.LIST, "", null);
    }

    private void require(Caller caller, ChatAccess.Action action, String chatId, @Nullable StoredChat stored) {
        boolean signedIn = caller.user != null;
        Call call = caller.call;
        if (!chat.access()
                .allows(new ChatAccess.Request(
                        chatId,
                        signedIn ? call.principal() : null,
                        call.headers(),
                        action,
                        signedIn && (stored == null || stored.belongsTo(caller.user)),
                        caller.user,
                        stored == null ? null : stored.ownerAsUser()))) {
            throw new Refusal(HttpStatus.FORBIDDEN, "You may not use this chat.");
        }
    }
}

package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatUser;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A chat's row.
 *
 * @param key tells it from other chats that have had its id
 * @param version changes with its messages
 * @param metadata as it is stored
 */
public record StoredChat(
        String id,
        long key,
        long version,
        @Nullable Owner owner,
        @Nullable String title,
        @Nullable String metadata,
        Instant updatedAt) {

    public boolean belongsTo(@Nullable ChatUser user) {
        return owner != null && owner.is(user);
    }

    public ChatInfo info() {
        return new ChatInfo(id, ownerAsUser(), title, Metadata.parse(metadata), Stamps.time(key), updatedAt);
    }

    /** An owner of whom only the name is known has no realm here. */
    public @Nullable ChatUser ownerAsUser() {
        return owner == null ? null : new ChatUser(owner.name(), requireNonNullElse(owner.realm(), ""));
    }
}

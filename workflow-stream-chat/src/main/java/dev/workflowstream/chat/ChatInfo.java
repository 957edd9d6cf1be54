package dev.workflowstream.chat;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A chat without its messages. A later version may add components, so use the accessors.
 *
 * @param owner whom it belongs to, or null if nobody was signed in when it began. If only the name is known, the realm is empty
 * @param title the beginning of its first question, until it is renamed. Null while it has neither
 * @param metadata the app's own object, which is empty at first
 * @param updatedAt when it last got a question or another message. It orders the list of chats
 */
public record ChatInfo(
        String id,
        @Nullable ChatUser owner,
        @Nullable String title,
        JsonNode metadata,
        Instant createdAt,
        Instant updatedAt) {}

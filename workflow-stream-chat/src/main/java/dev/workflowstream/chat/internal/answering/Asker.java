package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.internal.limits.Room;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;
import tools.jackson.databind.JsonNode;

/**
 * Who asks, and what else they have sent.
 *
 * @param requestId the client's name for the request, if its dialect has one
 * @param context the request's Reactor context, which is empty on Spring MVC. Null if the answer is to have nothing of its
 *     caller's context, not even the thread-local part
 * @param lease what the request holds. An answer takes its share of that
 * @param isPage whether it is an HTTP request. The app's own calls are not checked, and disturb nothing
 */
public record Asker(
        @Nullable ChatUser user,
        @Nullable String requestId,
        JsonNode request,
        @Nullable ContextView context,
        Room.Lease lease,
        boolean isPage) {}

package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A chunk of a chat's log. The log only grows, and the history is the chain of parents from its last entry. So an entry
 * replaces a message, and cuts off all that followed it, by naming the same parent.
 *
 * @param index its place in the log
 * @param parent the index of the message before it, or {@link #NONE}
 * @param message if that is open, its parts up to where its stream begins
 * @param origin null unless an agent gives the message
 */
public record Entry(
        long index,
        long parent,
        ChatMessage message,
        @Nullable Origin origin) {

    public static final long NONE = -1;

    /**
     * The request that an answer comes from. An answer that is continued has a new one.
     *
     * @param stream has the parts that the agent gave
     * @param firstPart where in the message this request's parts begin
     * @param requestId the client's name for the request, if it gave one
     * @param user kept only while another node may have to ask the agent, like {@code request}
     * @param endedAt null while the answer is open, or if its stream is gone
     */
    public record Origin(
            String stream,
            int firstPart,
            @Nullable String requestId,
            @Nullable String user,
            @Nullable JsonNode request,
            @Nullable Instant endedAt) {}

    public boolean isOpen() {
        return message.state() == StreamState.OPEN;
    }

    public Origin requireOrigin() {
        return requireNonNull(origin, "origin");
    }

    /** This answer with what its stream has added. */
    Entry with(List<Part> parts, StreamState state, @Nullable Instant endedAt) {
        Origin open = requireOrigin();
        return new Entry(
                index,
                parent,
                new ChatMessage(message.id(), message.role(), parts, state),
                new Origin(open.stream(), open.firstPart(), open.requestId(), null, null, endedAt));
    }
}

package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A stored message.
 *
 * @param seq orders the messages of a chat
 * @param message if that is open, its parts up to where its stream begins
 * @param origin null unless an agent gives the message
 */
public record Entry(
        long seq,
        ChatMessage message,
        @Nullable Origin origin,
        @Nullable Instant replacedAt) {

    /**
     * The request that an answer comes from. An answer that is continued has a new one.
     *
     * @param stream has the parts that the agent gives
     * @param firstPart where in the message this request's parts begin
     * @param requestId the client's name for the request, if it gave one
     * @param request its extra fields, kept only while the agent may be asked again, by another node or later
     * @param reported whether the app is to be told of its end
     * @param endedAt null while the answer is open
     */
    public record Origin(
            String stream,
            int firstPart,
            @Nullable String requestId,
            @Nullable ChatUser asker,
            @Nullable JsonNode request,
            boolean reported,
            @Nullable Instant endedAt) {

        public Origin withRequest(@Nullable JsonNode fields) {
            return new Origin(stream, firstPart, requestId, asker, fields, reported, endedAt);
        }
    }

    public boolean isOpen() {
        return message.state() == StreamState.OPEN;
    }

    public Origin requireOrigin() {
        return requireNonNull(origin, "origin");
    }

    public Entry withRequest(@Nullable JsonNode fields) {
        return new Entry(seq, message, requireOrigin().withRequest(fields), replacedAt);
    }

    /** Whether a later request could have the agent go on with this answer. */
    boolean mayGoOn() {
        return ToolCalls.waits(message.parts())
                || (message.state() == StreamState.FAILED
                        && !message.parts(Part.Approval.class).isEmpty());
    }

    /** When the first of the approvals that it waits for expires. */
    @Nullable
    String deadline() {
        return message.waitingApprovals().stream()
                .flatMap(approval -> Stream.ofNullable(approval.expiresAt()))
                .min(Comparator.naturalOrder())
                .map(Instant::toString)
                .orElse(null);
    }

    /** This open answer with what its stream has added. */
    Entry with(Draft draft, StreamState state, ChatMessage.@Nullable Failure failure, @Nullable Instant endedAt) {
        Origin open = requireOrigin();
        List<Part.Usage> usage = new ArrayList<>(message.usage());
        if (state != StreamState.OPEN) {
            usage.addAll(draft.usage());
        }
        return new Entry(
                seq,
                new ChatMessage(
                        message.id(),
                        message.role(),
                        draft.parts(),
                        state,
                        null,
                        message.createdAt(),
                        message.metadata(),
                        usage,
                        failure),
                new Origin(
                        open.stream(),
                        open.firstPart(),
                        open.requestId(),
                        open.asker(),
                        open.request(),
                        open.reported(),
                        endedAt),
                replacedAt);
    }
}

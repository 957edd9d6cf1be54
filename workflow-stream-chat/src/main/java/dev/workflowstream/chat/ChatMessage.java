package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.workflowstream.StreamState;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A question or an answer. An answer is one message, however many model calls and tool calls it takes. A later
 * version may add components, so use the accessors.
 *
 * @param id chosen by the client for a question, and by the server for an answer
 * @param parts in order; each model call's begin with a {@link Part.Step}. A call that the page never answered, or
 *     that is still running, has no result
 * @param state whether and how an answer has ended; a question is {@code COMPLETED}
 * @param author the user who wrote it. Null for an agent's answer, and if nobody was signed in
 * @param createdAt null until it is stored
 * @param metadata an object: what the page sent with a question, and what {@link ChatHistory#annotate} has added
 * @param usage one for each model call of an answer, once that has ended
 * @param failure why an answer failed, if that is known. The page gets only its code
 */
public record ChatMessage(
        String id,
        Role role,
        List<Part> parts,
        StreamState state,
        @Nullable ChatUser author,
        @Nullable Instant createdAt,
        JsonNode metadata,
        List<Part.Usage> usage,
        @Nullable Failure failure) {

    /** Who speaks. */
    public enum Role {
        USER,
        ASSISTANT
    }

    /**
     * Why an answer failed.
     *
     * @param reason the error's class and message, which may hold what is not for users
     */
    public record Failure(Code code, String reason) {

        /** A later version may add codes. */
        public enum Code {
            /** The answer hit the model's limit of tokens, or its prompt does not fit the model's context. */
            TOO_LONG,
            /** The provider's content filter stopped it, or the model declined. */
            FILTERED,
            /** The provider's rate limit or quota outlasted the retries. */
            RATE_LIMITED,
            /** The model went over the limit of tool calls. */
            TOOL_LIMIT,
            /** The agent failed in a way that asking again would not mend, as when its provider refused the request. */
            REFUSED,
            /** The agent failed at every attempt, or for a reason that is not in the chat, such as a wrong key. */
            ERROR,
            /** The answer's node died or shut down, or its stream could not be stored. */
            INTERRUPTED
        }
    }

    public ChatMessage {
        requireNonNull(id, "id");
        requireNonNull(role, "role");
        requireNonNull(state, "state");
        Assert.isTrue(metadata.isObject(), "A message's metadata is a JSON object");
        parts = List.copyOf(parts);
        usage = List.copyOf(usage);
    }

    /** A message that has only its content. */
    public ChatMessage(String id, Role role, List<Part> parts, StreamState state) {
        this(id, role, parts, state, null, null, JsonMapper.shared().createObjectNode(), List.of(), null);
    }

    /** A question. */
    public static ChatMessage user(String id, String text) {
        return new ChatMessage(id, Role.USER, List.of(new Part.Text(text)), StreamState.COMPLETED);
    }

    /** A finished answer of one step. */
    public static ChatMessage assistant(String id, String text) {
        return new ChatMessage(
                id, Role.ASSISTANT, List.of(new Part.Step(), new Part.Text(text)), StreamState.COMPLETED);
    }

    /** This message with an author, such as a person who answers in the agent's place. */
    public ChatMessage by(@Nullable ChatUser user) {
        return new ChatMessage(id, role, parts, state, user, createdAt, metadata, usage, failure);
    }

    /** This message with the time at which it was written elsewhere. That does not change its place in a chat. */
    public ChatMessage at(Instant time) {
        return new ChatMessage(id, role, parts, state, author, time, metadata, usage, failure);
    }

    /** This message with other metadata, which is a map or another value that is an object in JSON. */
    public ChatMessage withMetadata(Object value) {
        JsonNode json =
                value instanceof JsonNode node ? node : JsonMapper.shared().valueToTree(value);
        return new ChatMessage(id, role, parts, state, author, createdAt, json, usage, failure);
    }

    /** This message with other parts. */
    public ChatMessage withParts(List<Part> others) {
        return new ChatMessage(id, role, others, state, author, createdAt, metadata, usage, failure);
    }

    /** The parts of one type, in order. */
    public <P extends Part> List<P> parts(Class<P> type) {
        return parts.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The requests for approval that nobody has decided on, in order. */
    public List<Part.Approval> waitingApprovals() {
        Map<String, Part.Approval> latest = new LinkedHashMap<>();
        parts(Part.Approval.class).forEach(approval -> latest.put(approval.id(), approval));
        return latest.values().stream()
                .filter(approval -> approval.status() == Part.Approval.Status.REQUESTED)
                .toList();
    }

    /** Its text parts, with a line break between them. */
    public String text() {
        return parts(Part.Text.class).stream().map(Part.Text::text).collect(joining("\n"));
    }
}

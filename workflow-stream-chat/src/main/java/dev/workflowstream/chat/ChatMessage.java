package dev.workflowstream.chat;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.workflowstream.StreamState;
import java.util.List;

/**
 * A question or an answer. An answer is one message, however many model calls and tool calls it takes.
 *
 * @param id chosen by the client for a question, and by the server for an answer
 * @param parts in order; each model call's begin with a {@link Part.Step}. A call that the page never answered, or
 *     that is still running, has no result
 * @param state whether and how an answer has ended; a question is {@code COMPLETED}
 */
public record ChatMessage(String id, Role role, List<Part> parts, StreamState state) {

    /** Who speaks. */
    public enum Role {
        USER,
        ASSISTANT
    }

    public ChatMessage {
        requireNonNull(id, "id");
        requireNonNull(role, "role");
        requireNonNull(state, "state");
        parts = List.copyOf(parts);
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

    /** The parts of one type, in order. */
    public <P extends Part> List<P> parts(Class<P> type) {
        return parts.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** Its text parts, with a line break between them. */
    public String text() {
        return parts(Part.Text.class).stream().map(Part.Text::text).collect(joining("\n"));
    }
}

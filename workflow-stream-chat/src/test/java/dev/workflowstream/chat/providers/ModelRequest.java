package dev.workflowstream.chat.providers;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/**
 * A request to a model, in one form for all providers.
 *
 * @param messages without the system prompt. Tool results that follow each other are one message
 * @param tools their names
 * @param json the body as it came
 */
public record ModelRequest(String system, List<Message> messages, List<String> tools, JsonNode json) {

    public enum Role {
        USER,
        ASSISTANT,
        TOOL
    }

    /** A piece of a message. A string that the request lacks is empty. */
    public sealed interface Block {}

    public record Text(String text) implements Block {}

    /** Anthropic's redacted thinking has no text, and its data as the signature. */
    public record Thought(String text, String signature) implements Block {}

    public record ToolCall(String id, String name, JsonNode input, String signature) implements Block {}

    public record ToolResult(String id, String name, String text) implements Block {

        private boolean answers(ToolCall call) {
            return (id.isEmpty() || id.equals(call.id())) && (name.isEmpty() || name.equals(call.name()));
        }
    }

    public record File(String base64) implements Block {}

    public record Message(Role role, List<Block> blocks) {

        public <B extends Block> List<B> blocks(Class<B> type) {
            return blocks.stream().filter(type::isInstance).map(type::cast).toList();
        }

        public String text() {
            return blocks(Text.class).stream().map(Text::text).collect(joining());
        }

        private String line() {
            String name = role.name().toLowerCase(Locale.ROOT);
            List<String> calls =
                    blocks(ToolCall.class).stream().map(ToolCall::name).toList();
            return role == Role.TOOL ? name : name + ": " + text() + (calls.isEmpty() ? "" : calls);
        }
    }

    /** Takes blocks as a wire has them, where a user's message may begin with tool results. */
    static void add(List<Message> messages, Role role, List<Block> blocks) {
        List<Block> results = new ArrayList<>(
                blocks.stream().takeWhile(ToolResult.class::isInstance).toList());
        List<Block> rest = blocks.subList(results.size(), blocks.size());
        if (!results.isEmpty()) {
            int last = messages.size() - 1;
            if (last >= 0 && messages.get(last).role() == Role.TOOL) {
                results.addAll(0, messages.remove(last).blocks());
            }
            messages.add(new Message(Role.TOOL, results));
        }
        if (results.isEmpty() || !rest.isEmpty()) {
            messages.add(new Message(role, rest));
        }
    }

    /** Each message as {@code role: text[tools that it calls]}, and tool results as {@code tool}. */
    public List<String> lines() {
        return messages.stream().map(Message::line).toList();
    }

    public <B extends Block> List<B> blocks(Class<B> type) {
        return messages.stream()
                .flatMap(message -> message.blocks(type).stream())
                .toList();
    }

    public List<String> results() {
        return blocks(ToolResult.class).stream().map(ToolResult::text).toList();
    }

    public Message last() {
        return messages.get(messages.size() - 1);
    }

    /** The model's messages with tool calls since the user last spoke. */
    List<Message> callsOfThisTurn() {
        return messages.subList(roles().lastIndexOf(Role.USER) + 1, messages.size()).stream()
                .filter(message -> !message.blocks(ToolCall.class).isEmpty())
                .toList();
    }

    boolean beginsWithUser() {
        return roles().indexOf(Role.USER) == 0;
    }

    boolean alternates() {
        return !hasNeighbours(Role.USER, Role.USER) && !hasNeighbours(Role.ASSISTANT, Role.ASSISTANT);
    }

    boolean hasNeighbours(Role first, Role second) {
        List<Role> roles = roles();
        return IntStream.range(1, roles.size()).anyMatch(i -> roles.get(i - 1) == first && roles.get(i) == second);
    }

    boolean hasEmptyMessage() {
        return messages.stream().anyMatch(message -> message.blocks().isEmpty());
    }

    /** Whether each message's calls are answered by the next one, and no result is anywhere else. */
    boolean pairsCallsWithResults() {
        List<ToolCall> open = new ArrayList<>();
        for (Message message : messages) {
            for (ToolResult result : message.blocks(ToolResult.class)) {
                ToolCall call =
                        open.stream().filter(result::answers).findFirst().orElse(null);
                if (message.role() != Role.TOOL || !open.remove(call)) {
                    return false;
                }
            }
            if (!open.isEmpty()) {
                return false;
            }
            open.addAll(message.blocks(ToolCall.class));
        }
        return open.isEmpty();
    }

    boolean hasIdsLike(String pattern) {
        return blocks(ToolCall.class).stream().allMatch(call -> call.id().matches(pattern))
                && blocks(ToolResult.class).stream()
                        .allMatch(result -> result.id().matches(pattern));
    }

    private List<Role> roles() {
        return messages.stream().map(Message::role).toList();
    }
}

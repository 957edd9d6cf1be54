package dev.workflowstream.chat.internal.models;

import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.springframework.util.StringUtils;

/** Gives each tool call an id of its own. Some models give none, and some the same ones in every step. One thread at a time. */
final class CallIds {

    private final Set<String> taken = new HashSet<>();

    /** For the calls whose input has begun, by the model's id. */
    private final Map<String, String> begun = new HashMap<>();

    CallIds(List<ChatMessage> history) {
        history.forEach(message -> message.parts(Part.ToolCall.class).forEach(call -> taken.add(call.id())));
    }

    /** Empty if it has no id, since its call could not be told from others. */
    Optional<Part> named(Part.ToolInput input) {
        return Optional.of(input.callId())
                .filter(StringUtils::hasText)
                .map(id -> new Part.ToolInput(
                        begun.computeIfAbsent(id, this::unique), input.name(), input.delta(), input.onClient()));
    }

    Part.ToolCall named(Part.ToolCall call) {
        String id = requireNonNullElseGet(begun.remove(call.id()), () -> unique(call.id()));
        return new Part.ToolCall(id, call.name(), call.input(), call.onClient());
    }

    private String unique(String id) {
        return StringUtils.hasText(id) && taken.add(id)
                ? id
                : unique(Conversation.callId(UUID.randomUUID().toString()));
    }
}

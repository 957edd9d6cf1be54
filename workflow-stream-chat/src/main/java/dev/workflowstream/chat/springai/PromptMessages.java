package dev.workflowstream.chat.springai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.FileNotes;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.content.Media;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Turns a chat's messages into Spring AI's, where each step of an answer is a message, and its tool results another.
 */
final class PromptMessages {

    private PromptMessages() {}

    static List<Message> of(List<ChatMessage> history) {
        List<Message> messages = new ArrayList<>();
        for (ChatMessage message : history) {
            if (message.role() == ChatMessage.Role.USER) {
                messages.add(ofQuestion(message));
                continue;
            }
            Map<Integer, Part.ToolResult> results = ToolCalls.results(message.parts());
            int start = 0;
            for (List<Part> step : steps(message)) {
                messages.addAll(ofStep(step, start, results));
                start += step.size();
            }
        }
        return messages;
    }

    /** Every provider takes text, but few take a text file as media. */
    private static Message ofQuestion(ChatMessage question) {
        List<String> texts = new ArrayList<>();
        List<Media> media = new ArrayList<>();
        for (Part part : question.parts()) {
            if (part instanceof Part.Text text) {
                texts.add(text.text());
            } else if (part instanceof Part.File file) {
                MimeType type = MimeTypeUtils.parseMimeType(file.mediaType());
                byte[] bytes = load(file);
                if (bytes == null) {
                    texts.add(FileNotes.leftOut(file));
                } else if (type.getType().equals("text") || type.equalsTypeAndSubtype(MimeTypeUtils.APPLICATION_JSON)) {
                    texts.add("[" + FileNotes.describe(file) + ":]\n"
                            + new String(bytes, requireNonNullElse(type.getCharset(), UTF_8)));
                } else {
                    media.add(Media.builder()
                            .mimeType(new MimeType(type.getType(), type.getSubtype()))
                            .data(bytes)
                            .build());
                }
            }
        }
        return UserMessage.builder().text(String.join("\n", texts)).media(media).build();
    }

    /** Null if it has been erased. */
    private static byte @Nullable [] load(Part.File file) {
        try {
            return file.content().getContentAsByteArray();
        } catch (FileNotFoundException erased) {
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<List<Part>> steps(ChatMessage answer) {
        List<List<Part>> steps = new ArrayList<>();
        for (Part part : answer.parts()) {
            if (part instanceof Part.Step || steps.isEmpty()) {
                steps.add(new ArrayList<>());
            }
            steps.get(steps.size() - 1).add(part);
        }
        return steps;
    }

    private static List<Message> ofStep(List<Part> step, int start, Map<Integer, Part.ToolResult> results) {
        StringBuilder text = new StringBuilder();
        StringBuilder reasoning = new StringBuilder();
        List<AssistantMessage.ToolCall> calls = new ArrayList<>();
        List<ToolResponse> responses = new ArrayList<>();
        for (int i = 0; i < step.size(); i++) {
            Part part = step.get(i);
            if (part instanceof Part.Text said) {
                text.append(said.text());
            } else if (part instanceof Part.Reasoning thought) {
                reasoning.append(thought.text());
            } else if (part instanceof Part.File file) {
                text.append(FileNotes.leftOut(file)); // Providers take no media from the assistant.
            } else if (part instanceof Part.ToolCall call) {
                Part.ToolResult result = results.get(start + i);
                if (result != null) {
                    calls.add(new AssistantMessage.ToolCall(call.id(), "function", call.name(), arguments(call)));
                    responses.add(new ToolResponse(call.id(), call.name(), response(result)));
                }
            }
        }
        if (calls.isEmpty()) {
            return text.isEmpty() ? List.of() : List.of(new AssistantMessage(text.toString()));
        }
        // Some providers refuse a tool call without the reasoning that led to it.
        return List.of(
                AssistantMessage.builder()
                        .content(text.toString())
                        .properties(
                                reasoning.isEmpty() ? Map.of() : Map.of(Tokens.REASONING_SO_FAR, reasoning.toString()))
                        .toolCalls(calls)
                        .build(),
                ToolResponseMessage.builder().responses(responses).build());
    }

    /** A model's malformed arguments would otherwise have every later request of the chat refused. */
    private static String arguments(Part.ToolCall call) {
        return call.input().isObject() ? call.input().toString() : "{}";
    }

    private static String response(Part.ToolResult result) {
        return result.failed()
                ? JsonNodeFactory.instance
                        .objectNode()
                        .set("error", result.output())
                        .toString()
                : result.output().toString();
    }
}

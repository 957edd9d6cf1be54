package dev.workflowstream.chat.internal.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts a history to a size. */
public final class Window {

    private Window() {}

    /** The latest whole turns that fit, and always the last. */
    public static List<ChatMessage> fit(List<ChatMessage> history, long maxBytes, ToLongFunction<Part> size) {
        int from = history.size();
        long bytes = 0;
        for (int i = history.size() - 1; i >= 0; i--) {
            bytes += history.get(i).parts().stream().mapToLong(size).sum();
            if (bytes > maxBytes && from < history.size()) {
                break;
            }
            if (i == 0 || history.get(i).role() == ChatMessage.Role.USER) {
                from = i;
            }
        }
        return history.subList(from, history.size());
    }

    /** What a part takes of a model's context, unless it is a file. */
    public static long textBytes(Part part) {
        String text = Draft.textOf(part);
        if (part instanceof Part.ToolCall call) {
            text = call.input().toString();
        } else if (part instanceof Part.ToolResult result) {
            text = result.text();
        }
        return text == null ? 0 : text.getBytes(UTF_8).length;
    }

    /** At most half of a history whose files are in memory, or the whole if it has only one turn. */
    static List<ChatMessage> halve(List<ChatMessage> history) {
        ToLongFunction<Part> size =
                part -> part instanceof Part.File file ? Conversation.bytesOf(file).length : textBytes(part);
        return fit(
                history,
                history.stream()
                                .flatMap(message -> message.parts().stream())
                                .mapToLong(size)
                                .sum()
                        / 2,
                size);
    }
}

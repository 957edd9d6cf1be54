package dev.workflowstream.chat.internal.models;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Turn;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Tells the model what an AG-UI page has sent as its {@code context} and {@code state}. */
final class PageContext {

    private PageContext() {}

    /** In {@code useChat}'s request, which has no thread, AG-UI's fields would be the app's own. */
    static JsonNode agUiField(Turn turn, String name) {
        JsonNode request = turn.request();
        return request.has("threadId") && request.has("runId") ? request.path(name) : MissingNode.getInstance();
    }

    /**
     * Adds an exchange of its own before the last question. It is the client's word, so it is no system message. Nor is it
     * a part of the question, which a retriever searches for.
     */
    static List<ChatMessage> addedTo(List<ChatMessage> history, Turn turn) {
        List<String> lines = new ArrayList<>();
        for (JsonNode entry : agUiField(turn, "context").values()) {
            lines.add(text(entry.path("description")) + ": " + text(entry.path("value")));
        }
        JsonNode state = agUiField(turn, "state");
        if (!state.isEmpty()) {
            lines.add("The page's state: " + state);
        }
        if (lines.isEmpty()) {
            return history;
        }
        int question = history.size() - 1;
        while (question > 0 && history.get(question).role() != ChatMessage.Role.USER) {
            question--;
        }
        List<ChatMessage> all = new ArrayList<>(history);
        all.addAll(
                Math.max(0, question),
                List.of(
                        ChatMessage.user("context", "[Context from the user's page:]\n" + String.join("\n", lines)),
                        ChatMessage.assistant("noted", "[Noted.]")));
        return all;
    }

    private static String text(JsonNode value) {
        return value.isString() ? value.stringValue() : value.toString();
    }
}

package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Messages as the AI SDK's {@code UIMessage}: what its client makes of {@link AiSdkFraming}'s events. */
final class AiSdkMessages {

    private AiSdkMessages() {}

    /** {@code queued} has the ids of the answers that wait for those before them. */
    static List<ObjectNode> of(List<ChatMessage> messages, Set<String> queued, PageFiles files) {
        return messages.stream()
                .map(message -> of(message, queued.contains(message.id()), files))
                .toList();
    }

    static boolean isDenial(Part.@Nullable Approval approval) {
        return approval != null
                && (approval.status() == Part.Approval.Status.DENIED
                        || approval.status() == Part.Approval.Status.EXPIRED);
    }

    /** A source or data is the same as an event and as a part. */
    static ObjectNode source(int position, Part.Source source) {
        if (source.isDocument()) {
            return Json.typed("source-document")
                    .put("sourceId", source.url())
                    .put("mediaType", "text/plain")
                    .put("title", requireNonNullElse(source.title(), ""));
        }
        ObjectNode json =
                Json.typed("source-url").put("sourceId", partId(position)).put("url", source.url());
        return source.title() == null ? json : json.put("title", source.title());
    }

    static ObjectNode data(Part.Data data) {
        ObjectNode json = Json.typed("data-" + data.name()).set("data", data.value());
        return data.id() == null ? json : json.put("id", data.id());
    }

    static String partId(int position) {
        return Integer.toString(position);
    }

    static ObjectNode of(ChatMessage message, boolean isQueued, PageFiles files) {
        boolean isAnswer = message.role() == ChatMessage.Role.ASSISTANT;
        ObjectNode json = Json.object().put("id", message.id()).put("role", isAnswer ? "assistant" : "user");
        json.put("createdAt", Json.time(requireNonNull(message.createdAt())));
        if (message.author() != null) {
            json.put("author", message.author().name());
        }
        if (isAnswer) {
            json.set("metadata", PageMetadata.ofAnswer(message, isQueued));
        } else if (!message.metadata().isEmpty()) {
            json.set("metadata", message.metadata());
        }
        ArrayNode out = json.putArray("parts");
        List<Part> parts = message.parts();
        Map<Integer, Part.ToolResult> results = ToolCalls.results(parts);
        Map<Integer, Part.Approval> approvals = ToolCalls.approvals(parts);
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            String state = message.state() == StreamState.OPEN && i == parts.size() - 1 ? "streaming" : "done";
            if (part instanceof Part.Text text) {
                ObjectNode said = Json.typed("text").put("text", text.text());
                out.add(isAnswer ? said.put("state", state) : said);
            } else if (part instanceof Part.Reasoning reasoning) {
                out.add(Json.typed("reasoning")
                        .put("id", partId(i))
                        .put("text", reasoning.text())
                        .put("state", state));
            } else if (part instanceof Part.ToolCall call) {
                out.add(tool(call, approvals.get(i), results.get(i)));
            } else if (part instanceof Part.Source source) {
                out.add(source(i, source));
            } else if (part instanceof Part.Data data) {
                out.add(data(data));
            } else if (part instanceof Part.File file) {
                out.add(files.toJson(file));
            } else if (part instanceof Part.Step) {
                out.add(Json.typed("step-start"));
            }
        }
        return json;
    }

    private static ObjectNode tool(
            Part.ToolCall call, Part.@Nullable Approval approval, Part.@Nullable ToolResult result) {
        ObjectNode json =
                Json.typed("tool-" + call.name()).put("toolCallId", call.id()).set("input", call.input());
        if (!call.onClient()) {
            json.put("providerExecuted", true);
        }
        if (approval != null) {
            json.set("approval", approval(approval));
        }
        if (result == null) {
            return json.put(
                    "state",
                    approval == null
                            ? "input-available"
                            : approval.status() == Part.Approval.Status.REQUESTED
                                    ? "approval-requested"
                                    : "approval-responded");
        } else if (isDenial(approval)) {
            return json.put("state", "output-denied");
        }
        return result.failed()
                ? json.put("state", "output-error").put("errorText", result.text())
                : json.put("state", "output-available").set("output", result.output());
    }

    private static ObjectNode approval(Part.Approval approval) {
        ObjectNode json = Json.object()
                .put("id", approval.id())
                .put("reason", approval.reason())
                .put("by", approval.by() == null ? null : approval.by().name())
                .put("expiresAt", approval.expiresAt() == null ? null : Json.time(approval.expiresAt()));
        if (approval.status() != Part.Approval.Status.REQUESTED) {
            json.put("approved", !isDenial(approval));
        }
        return json.removeNulls();
    }
}

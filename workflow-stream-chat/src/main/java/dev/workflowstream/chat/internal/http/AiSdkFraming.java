package dev.workflowstream.chat.internal.http;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.spi.web.UiMessages;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.node.ObjectNode;

/** An answer as the AI SDK's UI message stream. */
final class AiSdkFraming extends AnswerFraming {

    private final Set<Integer> answeredCalls;
    private final boolean resetsAsData;
    private boolean isQueued;
    private boolean inStep;

    AiSdkFraming(Entry entry, int firstPart, boolean isQueued, PageFiles files, HttpHeaders request) {
        super(entry, firstPart, files);
        this.isQueued = isQueued;
        this.answeredCalls = ToolCalls.results(entry.message().parts()).keySet();
        // Before version 7 the SDK rejects reset-step. Its requests do not tell its version, so the page has to ask.
        this.resetsAsData = "data".equals(request.getFirst("X-Reset-Step"));
    }

    /** The message's id makes a replay replace what the page shows, and a continuation extend it. */
    @Override
    void begin(HttpHeaders headers) {
        UiMessages.announce(headers);
        ObjectNode metadata = PageMetadata.ofAnswer(answer.metadata(), StreamState.OPEN, null, List.of());
        send(Json.typed("start")
                .put("messageId", answer.id())
                .set("messageMetadata", isQueued ? metadata.put(PageMetadata.QUEUED, true) : metadata));
    }

    @Override
    void started() {
        if (isQueued) {
            isQueued = false;
            send(Json.typed("message-metadata")
                    .set("messageMetadata", Json.object().put(PageMetadata.QUEUED, false)));
        }
    }

    @Override
    public void opened(int position, Part token) {
        send(textEvent(position, token, "start"));
    }

    @Override
    public void added(int position, Part part) {
        if (part instanceof Part.Step) {
            finishStep();
            inStep = true;
            send(Json.typed("start-step"));
        } else if (part instanceof Part.ToolCall call) {
            sendCall(call, answeredCalls.contains(position));
        } else if (part instanceof Part.Approval approval) {
            sendRequest(approval);
        } else if (part instanceof Part.ToolResult result
                && AiSdkMessages.isDenial(
                        ToolCalls.approval(soFar().parts(), result.callId()).orElse(null))) {
            send(toolEvent("output-denied", result.callId()));
        } else if (part instanceof Part.ToolResult result) {
            send(
                    result.failed()
                            ? toolEvent("output-error", result.callId()).put("errorText", result.text())
                            : toolEvent("output-available", result.callId()).set("output", result.output()));
        } else if (part instanceof Part.Source source) {
            send(AiSdkMessages.source(position, source));
        } else if (part instanceof Part.Data data) {
            send(AiSdkMessages.data(data));
        } else if (part instanceof Part.File file) {
            send(files.toJson(file));
        } else if (!(part instanceof Part.Opaque)) {
            send(textEvent(position, part, "delta").put("delta", Draft.textOf(part)));
        }
    }

    @Override
    public void input(Part.ToolInput input) {
        if (streamingCalls.add(input.callId())) {
            ObjectNode start = toolEvent("input-start", input.callId()).put("toolName", input.name());
            send(input.onClient() ? start : start.put("providerExecuted", true));
        }
        if (!input.delta().isEmpty()) {
            send(toolEvent("input-delta", input.callId()).put("inputTextDelta", input.delta()));
        }
    }

    @Override
    public void closed(int position, Part whole) {
        send(textEvent(position, whole, "end"));
    }

    @Override
    public void discarded(List<Part> kept, List<Part> gone) {
        if (streamingCalls.isEmpty() && gone.stream().allMatch(Part.Opaque.class::isInstance)) {
            return;
        }
        streamingCalls.clear();
        if (resetsAsData) {
            send(Json.typed("data-reset-step").put("transient", true).set("data", Json.object()));
            // Transient data does not make the page render.
            sendMetadata(StreamState.OPEN, null, List.of());
        } else {
            send(Json.typed("reset-step"));
        }
    }

    @Override
    void finish(StreamState state, ChatMessage.@Nullable Failure failure, List<Part.Usage> usage) {
        started();
        finishStep();
        sendMetadata(state, failure, usage);
        send(
                switch (state) {
                    case COMPLETED -> Json.typed("finish");
                    case CANCELLED -> Json.typed("abort");
                    default -> error(UiMessages.FAILED);
                });
        sendFrame(UiMessages.DONE);
    }

    @Override
    void breakOff() {
        send(error(UiMessages.INTERRUPTED));
    }

    /**
     * The page runs a tool when its input is "available", unless the server runs it. A replay must not run it again.
     */
    private void sendCall(Part.ToolCall call, boolean answered) {
        if (call.onClient() && answered) {
            input(new Part.ToolInput(call.id(), call.name(), call.input().toString(), true));
        } else {
            ObjectNode event = toolEvent("input-available", call.id())
                    .put("toolName", call.name())
                    .set("input", call.input());
            send(call.onClient() ? event : event.put("providerExecuted", true));
        }
        streamingCalls.remove(call.id());
    }

    /** Version 6 has no event for a decision, so a replay leaves out a request that was approved. */
    private void sendRequest(Part.Approval approval) {
        boolean wasApproved = answer.parts(Part.Approval.class).stream()
                .anyMatch(each -> each.id().equals(approval.id()) && each.status() == Part.Approval.Status.APPROVED);
        if (approval.status() == Part.Approval.Status.REQUESTED && !wasApproved) {
            send(toolEvent("approval-request", approval.callId()).put("approvalId", approval.id()));
        }
    }

    private void sendMetadata(StreamState state, ChatMessage.@Nullable Failure failure, List<Part.Usage> usage) {
        send(Json.typed("message-metadata")
                .set("messageMetadata", PageMetadata.ofAnswer(Json.object(), state, failure, usage)));
    }

    private void finishStep() {
        if (inStep) {
            send(Json.typed("finish-step"));
        }
    }

    private static ObjectNode textEvent(int position, Part part, String phase) {
        return Json.typed((part instanceof Part.Text ? "text-" : "reasoning-") + phase)
                .put("id", AiSdkMessages.partId(position));
    }

    private static ObjectNode toolEvent(String phase, String callId) {
        return Json.typed("tool-" + phase).put("toolCallId", callId);
    }

    private static ObjectNode error(String text) {
        return Json.typed("error").put("errorText", text);
    }
}

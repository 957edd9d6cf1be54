package dev.workflowstream.chat.internal.http;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.spi.web.UiMessages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An answer as the events of an AG-UI run. */
final class AgUiFraming extends AnswerFraming {

    private static final int NO_STEP = -1;
    private static final JsonNode DECISION = StoredJson.parse("""
            {"type": "object", "required": ["approved"],
             "properties": {"approved": {"type": "boolean"}, "reason": {"type": "string"}}}""");

    private final String threadId;
    private final String runId;
    private final List<? extends JsonNode> shown;
    private final boolean beginsWithSnapshot;
    private final boolean takesCancelledOutcome;
    private final Set<String> withArguments = new HashSet<>();
    private int step = NO_STEP;

    private AgUiFraming(
            AgUiRequest request, Entry entry, int firstPart, @Nullable List<ChatMessage> history, PageFiles files) {
        super(entry, firstPart, files);
        this.threadId = request.threadId();
        this.runId = request.runId();
        this.shown = history == null ? request.messages() : AgUiMessages.of(history, files);
        this.beginsWithSnapshot = history != null;
        this.takesCancelledOutcome = request.takesCancelledOutcome();
    }

    /** Adds an answer to the messages that the client has sent. */
    static Plan answer(AgUiRequest request, Entry entry, int firstPart, PageFiles files) {
        return new AgUiFraming(request, entry, firstPart, null, files).plan();
    }

    /** Replaces the client's messages by the history, and adds an answer in progress. */
    static Plan catchUp(AgUiRequest request, List<ChatMessage> history, Entry open, PageFiles files) {
        return new AgUiFraming(request, open, 0, history, files).plan();
    }

    /** Replaces the client's messages by the history. */
    static Plan catchUp(AgUiRequest request, List<ChatMessage> history, PageFiles files) {
        ObjectNode finished = runEvent("RUN_FINISHED", request.threadId(), request.runId());
        Reply reply = Reply.events();
        reply.body()
                .addData(runEvent("RUN_STARTED", request.threadId(), request.runId()))
                .addData(snapshot(AgUiMessages.of(history, files)))
                .addData(history.stream()
                        .filter(message -> !message.waitingApprovals().isEmpty())
                        .reduce((earlier, later) -> later)
                        .map(waiting -> interrupted(finished, waiting))
                        .orElse(finished));
        return reply;
    }

    @Override
    void begin(HttpHeaders headers) {
        send(runEvent("RUN_STARTED", threadId, runId));
        if (beginsWithSnapshot) {
            send(snapshot(shown));
        }
    }

    @Override
    public void opened(int position, Part token) {
        if (token instanceof Part.Text) {
            send(event("TEXT_MESSAGE_START", step).put("role", "assistant"));
        } else {
            send(event("REASONING_START", position));
            send(event("REASONING_MESSAGE_START", position).put("role", "reasoning"));
        }
    }

    @Override
    public void added(int position, Part part) {
        if (part instanceof Part.Text text) {
            send(event("TEXT_MESSAGE_CONTENT", step).put("delta", text.text()));
        } else if (part instanceof Part.Reasoning reasoning) {
            send(event("REASONING_MESSAGE_CONTENT", position).put("delta", reasoning.text()));
        } else if (part instanceof Part.ToolCall call) {
            sendCall(call);
        } else if (part instanceof Part.ToolResult result) {
            send(event("TOOL_CALL_RESULT", position)
                    .put("toolCallId", result.callId())
                    .put("content", result.text()));
        } else if (part instanceof Part.Source source) {
            send(custom("source", Json.object().put("url", source.url()).put("title", source.title())));
        } else if (part instanceof Part.Data data) {
            send(custom(data.name(), data.value()));
        } else if (part instanceof Part.File file) {
            send(custom("file", files.toJson(file)));
        } else if (part instanceof Part.Step) {
            finishStep();
            step = position;
            send(stepEvent("STEP_STARTED"));
        }
    }

    @Override
    public void input(Part.ToolInput input) {
        if (streamingCalls.add(input.callId())) {
            send(Json.typed("TOOL_CALL_START")
                    .put("toolCallId", input.callId())
                    .put("toolCallName", input.name())
                    .put("parentMessageId", id(step)));
        }
        if (!input.delta().isEmpty()) {
            withArguments.add(input.callId());
            send(Json.typed("TOOL_CALL_ARGS").put("toolCallId", input.callId()).put("delta", input.delta()));
        }
    }

    @Override
    public void closed(int position, Part whole) {
        if (whole instanceof Part.Text) {
            send(event("TEXT_MESSAGE_END", step));
        } else {
            send(event("REASONING_MESSAGE_END", position));
            send(event("REASONING_END", position));
        }
    }

    /** AG-UI can take something back only by a snapshot of all messages. */
    @Override
    public void discarded(List<Part> kept, List<Part> gone) {
        List.copyOf(streamingCalls).forEach(this::endCall);
        List<JsonNode> messages = new ArrayList<>(shown);
        messages.addAll(AgUiMessages.of(answer.id(), kept, firstPart, files));
        // The client keeps all of its reasoning if a snapshot has none, so one is emptied and not left out.
        if (messages.stream().noneMatch(message -> Json.is(message, "role", "reasoning"))) {
            IntStream.range(0, gone.size())
                    .filter(i -> gone.get(i) instanceof Part.Reasoning)
                    .limit(1)
                    .forEach(i -> messages.add(AgUiMessages.reasoning(id(kept.size() + i), "")));
        }
        send(snapshot(messages));
    }

    @Override
    void finish(StreamState state, ChatMessage.@Nullable Failure failure, List<Part.Usage> usage) {
        finishStep();
        ObjectNode finished = runEvent("RUN_FINISHED", threadId, runId);
        ObjectNode end = switch (state) {
            case COMPLETED -> interrupted(finished, soFar());
            case CANCELLED -> takesCancelledOutcome ? finished.set("outcome", Json.typed("cancelled")) : finished;
            default ->
                failure == null
                        ? error(UiMessages.FAILED)
                        : error(UiMessages.FAILED).put("code", failure.code().name());
        };
        boolean continues = firstPart > 0 && answer.state() == StreamState.OPEN;
        addUsage(end, usage.subList(continues ? answer.usage().size() : 0, usage.size()));
        send(end);
    }

    @Override
    void breakOff() {
        send(error(UiMessages.INTERRUPTED));
    }

    /** The requests for approval that an answer waits for are the interrupts of its run. */
    private static ObjectNode interrupted(ObjectNode finished, ChatMessage answer) {
        for (Part.Approval request : answer.waitingApprovals()) {
            ObjectNode interrupt = finished.withObjectProperty("outcome")
                    .put("type", "interrupt")
                    .withArrayProperty("interrupts")
                    .addObject()
                    .put("id", request.id())
                    .put("reason", "tool_call")
                    .put("toolCallId", request.callId())
                    .set("responseSchema", DECISION);
            if (request.expiresAt() != null) {
                interrupt.put("expiresAt", Json.time(request.expiresAt()));
            }
        }
        return finished;
    }

    /** The protocol wants one sum for each model, of the run's own calls. */
    private static void addUsage(ObjectNode end, List<Part.Usage> calls) {
        Map<Optional<String>, List<Part.Usage>> byModel = calls.stream()
                .filter(Part.Usage::isKnown)
                .collect(groupingBy(call -> Optional.ofNullable(call.model()), LinkedHashMap::new, toList()));
        byModel.forEach((model, some) -> {
            ObjectNode sum = PageMetadata.sum(some);
            model.ifPresent(name -> sum.put("model", name));
            end.withArrayProperty("usage").add(sum);
        });
    }

    private void sendCall(Part.ToolCall call) {
        if (!withArguments.contains(call.id())) {
            input(new Part.ToolInput(call.id(), call.name(), call.input().toString(), call.onClient()));
        }
        endCall(call.id());
    }

    private void endCall(String callId) {
        streamingCalls.remove(callId);
        withArguments.remove(callId);
        send(Json.typed("TOOL_CALL_END").put("toolCallId", callId));
    }

    private void finishStep() {
        if (step != NO_STEP) {
            send(stepEvent("STEP_FINISHED"));
        }
    }

    private ObjectNode stepEvent(String type) {
        return Json.typed(type).put("stepName", id(step));
    }

    private ObjectNode event(String type, int position) {
        return Json.typed(type).put("messageId", id(position));
    }

    private String id(int position) {
        return AgUiMessages.id(answer.id(), position);
    }

    private static ObjectNode runEvent(String type, String threadId, String runId) {
        return Json.typed(type).put("threadId", threadId).put("runId", runId);
    }

    private static ObjectNode snapshot(List<? extends JsonNode> messages) {
        ObjectNode event = Json.typed("MESSAGES_SNAPSHOT");
        event.putArray("messages").addAll(messages);
        return event;
    }

    private static ObjectNode custom(String name, JsonNode value) {
        return Json.typed("CUSTOM").put("name", name).set("value", value);
    }

    private static ObjectNode error(String message) {
        return Json.typed("RUN_ERROR").put("message", message);
    }
}

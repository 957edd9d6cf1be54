package dev.workflowstream.faults;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatTool;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.ToolInvocation;
import dev.workflowstream.chat.Turn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A tool of each kind. Each notes its run in a file, which no kill and no failover changes. The transactional one also
 * adds a row. A question's extra fields say which one the agent calls.
 */
record ScriptedTools(Path journal, JdbcTemplate jdbc) {

    static final String TABLE = "create table payment (question text)";
    static final String ORDINARY = "ordinary";
    static final String IDEMPOTENT = "idempotent";
    static final String TRANSACTIONAL = "transactional";
    static final List<String> ALL = List.of(ORDINARY, IDEMPOTENT, TRANSACTIONAL);

    private static final JsonMapper JSON = JsonMapper.shared();

    /**
     * @param question its id, which no other chat has
     * @param hangsIn the process in which the tool never returns, or 0
     */
    record Order(String question, String tool, boolean needsApproval, long hangsIn) {}

    /** @param nonce differs each time that the agent makes the call */
    record Input(Order order, String nonce) {}

    /** What a tool was told. */
    record Call(String id, String key, Input input, String owner, String approver) {}

    record Run(Call call, long process, Instant time) {}

    static List<Run> runs(Path journal) throws IOException {
        String lines = Files.readString(journal);
        return lines.substring(0, lines.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> JSON.readValue(line, Run.class))
                .toList();
    }

    /** The call that a turn has yet to make. */
    static Optional<Part.ToolCall> due(Turn turn) {
        JsonNode field = turn.request().path("order");
        ChatMessage last = turn.history().get(turn.history().size() - 1);
        return field.isMissingNode() || !last.parts(Part.ToolResult.class).isEmpty()
                ? Optional.empty()
                : Optional.of(JSON.treeToValue(field, Order.class))
                        .map(order -> Part.ToolCall.of(
                                "call",
                                order.tool(),
                                new Input(order, UUID.randomUUID().toString())));
    }

    Chat.Builder addTo(Chat.Builder chat) {
        return chat.tools(
                        ChatTool.of(ORDINARY, this::run),
                        ChatTool.of(IDEMPOTENT, this::run).idempotent(),
                        ChatTool.of(TRANSACTIONAL, this::run).transactional())
                .requiringApprovalFor(
                        (turn, call) -> call.input().at("/order/needsApproval").asBoolean());
    }

    private String run(JsonNode json) throws IOException, InterruptedException {
        ToolInvocation invocation = ToolInvocation.current();
        Input input = JSON.treeToValue(json, Input.class);
        String approver =
                invocation.approver() == null ? null : invocation.approver().name();
        Call call = new Call(
                invocation.callId(),
                invocation.key(),
                input,
                invocation.turn().owner().name(),
                approver);
        long process = ProcessHandle.current().pid();
        Files.writeString(journal, JSON.writeValueAsString(new Run(call, process, Instant.now())) + "\n", APPEND);
        if (input.order().tool().equals(TRANSACTIONAL)) {
            jdbc.update("insert into payment values (?)", input.order().question());
        }
        Thread.sleep(process == input.order().hangsIn() ? Long.MAX_VALUE : 50);
        return "paid";
    }
}

package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.spi.Rider;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The results of transactional tools, each of which commits with the tool's own writes. They are kept until their answer's
 * parts are stored. Any thread that may block may call.
 */
public final class ToolCommits {

    private final ChatRows rows;
    private final Supplier<@Nullable PlatformTransactionManager> manager;
    private final Duration leaseTime;

    /** One call, by its {@link ToolCalls#key}. */
    public record Call(String chatId, long seq, String key) {}

    public ToolCommits(ChatRows rows, Supplier<@Nullable PlatformTransactionManager> manager, Duration leaseTime) {
        this.rows = rows;
        this.manager = manager;
        this.leaseTime = leaseTime;
    }

    /**
     * Runs a tool in a transaction. That commits only with a result that has not failed, while the producer still has the
     * answer's stream, and if the call has no result yet. After an exception, only {@link #find} can tell whether it did.
     */
    public Part.ToolResult commit(Call call, StreamProducer producer, Supplier<Part.ToolResult> tool) {
        PlatformTransactionManager transactions = manager.get();
        if (transactions == null) {
            throw unusable();
        }
        return requireNonNull(new TransactionTemplate(transactions).execute(transaction -> {
            if (!rows.joinsTransaction()) {
                throw unusable();
            }
            Part.ToolResult result = tool.get();
            if (result.failed()) {
                transaction.setRollbackOnly();
                return result;
            }
            String verdict = rows.write(ChatRows.change("result", call.chatId())
                    .put("seq", call.seq())
                    .put("key", call.key())
                    .put("stream", producer.info().name())
                    .put("token", ((Rider.Carrier) producer).token())
                    .put("patience", leaseTime.toMillis())
                    .put("body", new String(StoredForm.chunk(result), UTF_8)));
            if (!verdict.equals(ChatRows.DONE)) {
                throw new StreamUnavailableException(
                        producer.info().name(), "a tool is rolled back, since its answer has gone on without it", null);
            }
            return result;
        }));
    }

    /** The call's result, once no commit of it can be under way. */
    public Optional<Part.ToolResult> find(Call call, ChatFiles files) {
        rows.write(ChatRows.change("renew", call.chatId())); // Such a commit has the chat's lock.
        return read(rows, call, files);
    }

    /** For an answer whose stream has ended, which no commit can follow. */
    static void settle(Entry answer, Draft draft, ChatRows rows, ChatFiles files) {
        for (Draft.Begun tool : draft.begun()) {
            if (tool.effect() == Effect.TRANSACTIONAL) {
                String key = ToolCalls.key(answer.message().id(), draft.parts(), tool.callId());
                read(rows, new Call(files.chatId(), answer.seq(), key), files)
                        .ifPresentOrElse(result -> draft.settle(tool, result), () -> draft.rolledBack(tool.callId()));
            }
        }
    }

    private static Optional<Part.ToolResult> read(ChatRows rows, Call call, ChatFiles files) {
        return rows
                .inChat(
                        call.chatId(),
                        "select body::text from {schema}.stored_result where shard = ? and chat_id = ? and seq = ? and key = ?",
                        (row, n) -> (Part.ToolResult) StoredForm.toPart(StoredJson.parse(row.getString(1)), files),
                        call.seq(),
                        call.key())
                .stream()
                .findFirst();
    }

    private static AgentFailure unusable() {
        return AgentFailure.permanent(
                ChatMessage.Failure.Code.ERROR,
                "A transactional tool needs the app's only or primary PlatformTransactionManager to be one for the chat's DataSource",
                null);
    }
}

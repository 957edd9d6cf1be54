package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * The results of transactional tools, each of which commits with the tool's own writes. They are kept until their answer's
 * parts are stored. Any thread that may block may call.
 */
public final class ToolCommits {

    private static final String STORED = "STORED";

    /** The transaction's snapshot is too old to tell whose the stream is, so another connection has to look. */
    private static final String UNCHECKED = "UNCHECKED";

    /** There is a synchronous standby, and the app's commit also succeeds if its wait for that is cancelled. */
    private static final String UNCONFIRMED = "UNCONFIRMED";

    private final ChatRows rows;
    private final Supplier<@Nullable PlatformTransactionManager> manager;
    private final Duration leaseTime;
    private final Executor threads;

    /** One call, by its {@link ToolCalls#key}. */
    public record Call(ChatFiles files, long seq, String key) {}

    public ToolCommits(
            ChatRows rows,
            Supplier<@Nullable PlatformTransactionManager> manager,
            Duration leaseTime,
            Executor threads) {
        this.threads = threads;
        this.rows = rows;
        this.manager = manager;
        this.leaseTime = leaseTime;
    }

    /**
     * Runs a tool in a transaction. That commits only with a result that has not failed, while the producer still has the
     * answer's stream, and if the call has no result yet. After an exception, only {@link #find} can tell whether it did.
     *
     * @param isWanted is asked under the lock that {@link #find} waits for, so no commit follows a find after it is false
     */
    public void commit(Call call, StreamProducer producer, BooleanSupplier isWanted, Supplier<Part.ToolResult> tool) {
        PlatformTransactionManager transactions = manager.get();
        if (transactions == null) {
            throw unusable();
        }
        String verdict = requireNonNull(new TransactionTemplate(transactions).execute(transaction -> {
            if (!rows.joinsTransaction()) {
                throw unusable();
            }
            Part.ToolResult result = tool.get();
            if (result.failed()) {
                transaction.setRollbackOnly();
                return ChatRows.DONE;
            }
            String stored = rows.write(ChatRows.change("result", call.files().chatId())
                    .put("seq", call.seq())
                    .put("key", call.key())
                    .put("stream", producer.info().name())
                    .put("token", ((Rider.Carrier) producer).producerId())
                    .put("patience", leaseTime.toMillis())
                    .put("body", new String(StoredForm.chunk(result), UTF_8)));
            if (!stored.startsWith(STORED)
                    || (stored.contains(UNCHECKED) && !isOurs(call, producer))
                    || !isWanted.getAsBoolean()) {
                throw new StreamUnavailableException(
                        producer.info().name(), "a tool is rolled back, since its answer has gone on without it", null);
            }
            return stored;
        }));
        if (verdict.contains(UNCONFIRMED) && find(call).isEmpty()) {
            throw new StreamUnavailableException(producer.info().name(), "a failover has lost a tool's commit", null);
        }
    }

    /** The call's result, once no commit of it can be under way, and any synchronous standby has it. */
    public Optional<Part.ToolResult> find(Call call) {
        rows.write(ChatRows.change("renew", call.files().chatId())); // Such a commit has the chat's lock.
        return read(rows, call);
    }

    /** For an answer whose stream has ended, which no commit can follow. */
    static void settle(Entry answer, Draft draft, ChatRows rows, ChatFiles files) {
        for (Draft.Begun tool : draft.begun()) {
            if (tool.effect() == Effect.TRANSACTIONAL) {
                String key = ToolCalls.key(answer.message().id(), draft.parts(), tool.callId());
                read(rows, new Call(files, answer.seq(), key))
                        .ifPresentOrElse(result -> draft.settle(tool, result), () -> draft.rolledBack(tool.callId()));
            }
        }
    }

    /** Asks on another thread, which is outside the transaction. */
    private boolean isOurs(Call call, StreamProducer producer) {
        Callable<Boolean> query = () -> !rows.inChat(
                        call.files().chatId(),
                        """
                        select 1 from {schema}.stored_message m join {schema}.stream s on s.shard = m.shard and s.name = m.stream
                        where m.shard = ? and m.chat_id = ? and m.seq = ? and s.state = 'OPEN' and s.producer = ?""",
                        (row, n) -> true,
                        call.seq(),
                        ((Rider.Carrier) producer).producerId())
                .isEmpty();
        return Boolean.TRUE.equals(Mono.fromCallable(query)
                .subscribeOn(Schedulers.fromExecutor(threads))
                .block());
    }

    private static Optional<Part.ToolResult> read(ChatRows rows, Call call) {
        return rows
                .inChat(
                        call.files().chatId(),
                        "select body::text from {schema}.stored_result where shard = ? and chat_id = ? and seq = ? and key = ?",
                        (row, n) ->
                                (Part.ToolResult) StoredForm.toPart(StoredJson.parse(row.getString(1)), call.files()),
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

package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Does what no request waits for: it stores the answers whose nodes died, ends the wait for overdue approvals, and deletes idle chats, unsent uploads and old
 * traces of deleted chats. Every node sweeps, and whichever comes first does the work.
 */
public final class Sweeper {

    private static final Log log = LogFactory.getLog(Sweeper.class);
    private static final int BATCH = 200;
    private static final int SWEEPS_IN_A_LEASE = 15;

    private static final String DUE = """
            (select 'answer', m.chat_id, m.seq, '' from {schema}.stored_message m
             left join {schema}.stream s on s.shard = m.shard and s.name = m.stream
             where m.state = 'OPEN' and s.state is distinct from 'OPEN' limit %1$d)
            union all
            (select 'approval', chat_id, seq, id from {schema}.stored_message
             where ? and deadline < now() and replaced_at is null order by deadline limit %1$d)
            union all
            (select 'chat', id, key, '' from {schema}.stored_chat where expires_at < now() order by expires_at limit %1$d)
            union all
            (select 'file', chat_id, 0, id from {schema}.stored_file where unused_since < now() - interval '1 day'
             order by unused_since limit %1$d)
            union all
            (select 'deletion', '', 0, '' from {schema}.deleted_chat where deleted_at < now() - interval '31 days'
             order by deleted_at limit 1)""".formatted(BATCH);

    private static final String FORGET = """
            with gone as (delete from {schema}.deleted_chat where deleted_at < now() - interval '30 days' returning 1)
            select count(*) from gone""";

    private final ChatRows rows;
    private final Endings endings;
    private final Threads threads;
    private final Job job;
    private final @Nullable Expiry expiry;

    private record Due(String kind, String chatId, long number, String id) {}

    /** Has an answer go on without the approvals that are overdue. */
    @FunctionalInterface
    public interface Expiry {

        /** Returns whether there were any. */
        boolean expire(String chatId, String answerId);
    }

    /** A node without an agent has no expiry, and leaves approvals to the others. */
    public Sweeper(ChatStore store, Threads threads, @Nullable Expiry expiry) {
        this.expiry = expiry;
        this.rows = store.rows();
        this.endings = store.endings();
        this.threads = threads;
        this.job = new Job(threads, "chats", Duration.ZERO, this::sweep);
    }

    public void start(Duration leaseTime) {
        threads.every(leaseTime.dividedBy(SWEEPS_IN_A_LEASE), job::request);
    }

    private void sweep() {
        List<Due> due = rows.everywhere(
                DUE,
                (row, n) -> new Due(row.getString(1), row.getString(2), row.getLong(3), row.getString(4)),
                expiry != null);
        List<ObjectNode> deletions = new ArrayList<>();
        int done = 0;
        for (Due each : due) {
            switch (each.kind) {
                case "answer" -> done += attempt(each, () -> endings.settle(each.chatId, each.number));
                case "approval" ->
                    done += attempt(each, () -> requireNonNull(expiry).expire(each.chatId, each.id));
                case "chat" ->
                    deletions.add(Deletions.deleting(each.chatId, each.number).put("ifExpired", true));
                case "file" -> deletions.add(ChatFiles.dropping(each.chatId, each.id, false));
                default -> rows.everywhere(FORGET, (row, n) -> true);
            }
        }
        rows.writeAll(deletions, (change, verdict) -> {});
        if (done + deletions.size() >= BATCH) {
            job.request();
        }
    }

    /** One answer that cannot be stored must not keep the others waiting. */
    private static int attempt(Due answer, BooleanSupplier work) {
        try {
            return work.getAsBoolean() ? 1 : 0;
        } catch (StreamUnavailableException | UnknownOutcomeException outage) {
            throw outage;
        } catch (RuntimeException e) {
            log.warn("An answer of chat '" + answer.chatId + "' could not be stored: " + e);
            return 0;
        }
    }
}

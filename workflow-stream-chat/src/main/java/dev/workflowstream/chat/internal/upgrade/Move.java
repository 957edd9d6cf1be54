package dev.workflowstream.chat.internal.upgrade;

import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.chat.internal.history.ChatRows;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Tables;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves every old chat, before the first use of the tables. A chat's stream is deleted in the commit that stores its last
 * rows, and storing a row again changes nothing. So a move that was cut off goes on at the next start, and several nodes
 * can move at once. Any thread may call.
 */
public final class Move {

    private static final Log log = LogFactory.getLog(Move.class);
    private static final int CHATS_AT_ONCE = 200;

    /** An old node renews this subscription, so one that is there again means that such a node has run since. */
    private static final String OLD_GROUP = "workflow-stream-chat";

    private static final String IS_DONE = """
            select 1 from {schema}.chat_move
            where not exists (select 1 from {schema}.stream_subscription where group_name = ?)""";

    private static final String LOGS = """
            select name, run, expires_at from {schema}.stream
            where run > ? and run < 'chat;' and media_type = ? and name = run || '/messages' order by run limit ?""";

    /** A delete that raced a question left that question's answer behind. */
    private static final String STRAY_ANSWERS = """
            select s.name from {schema}.stream s where s.run > 'chat:' and s.run < 'chat;' and s.media_type = ?
            and not exists (select 1 from {schema}.stored_chat c where c.shard = s.shard and c.id = substr(s.run, 6))""";

    private final ChatRows rows;
    private final StreamReader reader;
    private final StreamWriter writer;
    private final Executor background;
    private final Duration patience;
    private final List<ObjectNode> pending = new ArrayList<>();

    private volatile boolean done;
    private @Nullable CompletableFuture<Void> running;
    private long pendingWeight;
    private long left;

    private record Listed(String name, String run, @Nullable OffsetDateTime expiresAt) {}

    public Move(Tables tables, StreamReader reader, StreamWriter writer, Executor background, Duration patience) {
        this.rows = new ChatRows(tables, () -> {});
        this.reader = reader;
        this.writer = writer;
        this.background = background;
        this.patience = patience;
    }

    /** Returns once the chats are moved, and throws if that takes longer than a query may. */
    public void await() {
        if (!done) {
            CompletableFuture<Void> move = start();
            Deadline.after(patience).await(move::isDone);
            if (!done) {
                throw new StreamUnavailableException(
                        "chat:*",
                        "the chats of an earlier version are not moved yet",
                        move.handle((none, error) -> error).getNow(null));
            }
        }
    }

    /** On a thread of its own, so that it joins no caller's transaction. */
    public synchronized CompletableFuture<Void> start() {
        if (running == null || running.isCompletedExceptionally()) {
            running = CompletableFuture.runAsync(this::run, background);
        }
        return running;
    }

    private void run() {
        if (rows.everywhere(IS_DONE, (row, n) -> true, OLD_GROUP).isEmpty()) {
            left = 0;
            pending.clear();
            long seen = 0;
            for (List<Listed> logs = after("chat:"); !logs.isEmpty(); logs = after(logs.get(logs.size() - 1).run)) {
                if (seen % (50 * CHATS_AT_ONCE) == 0) {
                    log.info("Moving chats into their tables. " + seen + " are done");
                }
                logs.forEach(this::move);
                flush();
                seen += logs.size();
            }
            if (left == 0) {
                finish();
            }
        }
        done = true;
    }

    private List<Listed> after(String run) {
        return rows.everywhere(
                LOGS,
                (row, n) -> new Listed(row.getString(1), row.getString(2), row.getObject(3, OffsetDateTime.class)),
                run,
                OldChat.LOG_TYPE,
                CHATS_AT_ONCE);
    }

    private void move(Listed old) {
        try {
            new OldChat(reader, rows, old.name, old.expiresAt).toChanges(this::add);
        } catch (StreamNotFoundException | StreamGoneException movedOrExpired) {
            // There is nothing left to do for it.
        } catch (StreamUnavailableException | UnknownOutcomeException outage) {
            throw outage;
        } catch (RuntimeException e) {
            left++;
            log.error(
                    "The stream '" + old.name + "' could not be moved. It is kept, and tried again at the next start",
                    e);
        }
    }

    private void add(ObjectNode change, long weight) {
        pending.add(change);
        pendingWeight += weight;
        if (pendingWeight >= OldChat.ENOUGH_BYTES) {
            flush();
        }
    }

    private void flush() {
        rows.writeAll(pending, (change, verdict) -> {
            if (verdict.equals("MISSING")) {
                left++;
                log.error("The stream " + change.path("log")
                        + " was not moved, because a node of version 0.2.0 is writing it, "
                        + "or its id is that of another chat. It is kept, and tried again at the next start");
            }
        });
        pending.clear();
        pendingWeight = 0;
    }

    private void finish() {
        rows.everywhere(STRAY_ANSWERS, (row, n) -> row.getString(1), OldChat.ANSWER_TYPE)
                .forEach(writer::delete);
        rows.everywhere(
                "insert into {schema}.chat_move values (true) on conflict do nothing returning 1", (row, n) -> true);
        for (String table : List.of("stream_event", "stream_subscription")) {
            rows.everywhere(
                    "delete from {schema}." + table + " where group_name = ? returning 1", (row, n) -> true, OLD_GROUP);
        }
    }
}

package dev.workflowstream.chat.internal.history;

import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import reactor.core.publisher.Mono;

/** Reads chats, within a lease's room. It blocks, and any thread may call. */
public final class Transcripts {

    private static final Log log = LogFactory.getLog(Transcripts.class);
    private static final int TOKENS_PER_PAGE = 8192;

    private final ChatRows rows;
    private final StreamReader reader;
    private final Executor background;

    /**
     * Messages with their content.
     *
     * @param snapshot what they were read with
     * @param entries as they are stored, oldest first
     */
    public record Loaded(Snapshot snapshot, List<Entry> entries, long weight) {

        public @Nullable Entry last() {
            return entries.isEmpty() ? null : entries.get(entries.size() - 1);
        }
    }

    public Transcripts(ChatRows rows, StreamReader reader, Executor background) {
        this.rows = rows;
        this.reader = reader;
        this.background = background;
    }

    public ChatFiles files(String chatId) {
        return new ChatFiles(rows, reader, chatId);
    }

    /** One query, which brings no more content than any thread may have. It counts as a use of the chat. */
    public Snapshot read(String chatId, Query query, Room room) {
        return rows.read(chatId, query, room.unreserved(), () -> renew(chatId));
    }

    /** The same, but it does not put off the chat's expiry. */
    Snapshot readUnnoticed(String chatId, Query query, Room room) {
        return rows.read(chatId, query, room.enough(), () -> {});
    }

    /** Likewise, and without any content. */
    public Snapshot readHeads(String chatId, Query query) {
        return rows.read(chatId, query, -1, () -> {});
    }

    /** Another query on a chat. Throws a {@link Refusal} if that is gone, so that its reader sees no other in its place. */
    public Snapshot readMore(Snapshot earlier, Query query, long allowance) {
        Snapshot snapshot = rows.read(earlier.chatId(), query, allowance, () -> {});
        if (!snapshot.isOfSameChatAs(earlier)) {
            throw snapshot.chat() == null && snapshot.deletion() == null
                    ? new Refusal(
                            HttpStatus.SERVICE_UNAVAILABLE, "The database has lost the chat for a moment. Try again.")
                    : Refusal.notFound("The chat has been deleted.");
        }
        return snapshot;
    }

    /** Reserves room for the nearest messages, until they weigh {@link Room#enough()}, and reads those that it lacks. */
    public Loaded load(Snapshot snapshot, Room.Lease lease) {
        for (long reserved = 0; ; snapshot = readMore(snapshot, snapshot.query(), reserved)) {
            List<Snapshot.Row> wanted = new ArrayList<>();
            long weight = 0;
            for (Snapshot.Row row : snapshot.rows()) {
                if (weight < lease.room().enough()) {
                    wanted.add(row);
                    weight += row.weight();
                }
            }
            lease.take(Room.COPIES * Math.max(0, weight - reserved));
            reserved = Math.max(reserved, weight);
            if (wanted.stream().allMatch(row -> row.parts() != null)) {
                ChatFiles files = files(snapshot.chatId());
                List<Entry> entries = wanted.stream()
                        .map(row -> MessageRow.toEntry(row, files))
                        .sorted(Comparator.comparingLong(Entry::seq))
                        .toList();
                return new Loaded(snapshot, entries, weight);
            }
        }
    }

    /** The messages as they stand, so an open answer has all that its stream has. */
    public List<ChatMessage> messages(Loaded loaded, Room.Lease lease) {
        return loaded.entries().stream()
                .map(entry -> current(loaded.snapshot().chatId(), entry, lease).message())
                .toList();
    }

    /** Whether an answer's stream is still being written. Its row can be open for a moment longer. */
    public boolean isRunning(String stream) {
        return reader.info(stream)
                .filter(info -> info.state() == StreamState.OPEN)
                .isPresent();
    }

    /** Completes when an answer's stream ends, and holds no thread meanwhile. */
    public Mono<Void> endOf(String stream) {
        return reader.followFlux(stream, -1)
                .then()
                .onErrorComplete(
                        error -> error instanceof StreamEndedException || error instanceof StreamNotFoundException);
    }

    /** Whether a user's edit from a seq on would remove what somebody else has written. */
    public boolean hasOtherAuthor(String chatId, long fromSeq, @Nullable ChatUser user) {
        String sql = """
                select 1 from {schema}.stored_message
                where shard = ? and branch = ? and seq >= ? and stream is null and user_name is not null
                  and (user_name is distinct from ? or user_realm <> ?) limit 1""";
        return !rows.inChat(
                        chatId,
                        sql,
                        (row, n) -> true,
                        fromSeq,
                        user == null ? null : user.name(),
                        user == null ? null : user.realm())
                .isEmpty();
    }

    /** Whether that edit would remove somebody else's decision, which is the record of who allowed a tool to run. */
    public boolean hasOthersDecision(String chatId, long fromSeq, @Nullable ChatUser user) {
        // PostgreSQL's JSON operators refuse a part that has a NUL, so it is matched as text.
        String sql = """
                select body::text from {schema}.stored_message join {schema}.stored_part using (shard, chat_id, seq)
                where shard = ? and branch = ? and seq >= ? and starts_with(body::text, '{"type":"approval"')""";
        return rows.inChat(chatId, sql, (row, n) -> StoredJson.parse(row.getString(1)), fromSeq).stream()
                .map(StoredForm::toUser)
                .anyMatch(by -> by != null && !by.equals(user));
    }

    /** An entry with all that its stream has, if it is open. */
    public Entry current(String chatId, Entry entry, Room.Lease lease) {
        if (!entry.isOpen()) {
            return entry;
        }
        Draft draft = new Draft(entry.message().parts());
        try {
            StreamInfo info = fold(chatId, entry, draft, lease);
            if (info.state() != StreamState.OPEN) {
                ToolCommits.settle(entry, draft, rows, files(chatId));
                draft.end(info.state());
            }
            return entry.with(draft, info.state(), failure(draft, info.reason()), info.endedAt());
        } catch (StreamNotFoundException | StreamGoneException gone) {
            draft.end(StreamState.FAILED);
            return entry.with(draft, StreamState.FAILED, failure(draft, "The answer's stream is gone"), null);
        }
    }

    /** Adds an open entry's stream to a draft of its parts. */
    public StreamInfo fold(String chatId, Entry open, Draft draft, Room.Lease lease) {
        return fold(chatId, open, draft, lease, Long.MAX_VALUE);
    }

    /** Likewise, but only the chunks before an index. */
    public StreamInfo fold(String chatId, Entry open, Draft draft, Room.Lease lease, long end) {
        ChatFiles files = files(chatId);
        for (long index = 0; ; ) {
            ChunkPage page = reader.page(open.requireOrigin().stream(), index, TOKENS_PER_PAGE);
            lease.take(index == 0 ? Room.COPIES * page.info().size() : 0);
            page.chunks().stream()
                    .filter(chunk -> chunk.index() < end)
                    .forEach(chunk -> StoredForm.apply(chunk.bytes(), draft, files));
            if (!page.hasMore() || page.nextIndex() >= end) {
                return page.info();
            }
            index = page.nextIndex();
        }
    }

    private static ChatMessage.@Nullable Failure failure(Draft draft, @Nullable String reason) {
        return reason == null ? null : new ChatMessage.Failure(draft.failure(), reason);
    }

    /** Not on the caller's thread, whose transaction may be one that only reads. */
    private void renew(String chatId) {
        background.execute(() -> {
            try {
                rows.write(ChatRows.change("renew", chatId));
            } catch (StreamException e) {
                log.debug("A chat's expiry was not put off. Its next use will do that", e);
            }
        });
    }
}

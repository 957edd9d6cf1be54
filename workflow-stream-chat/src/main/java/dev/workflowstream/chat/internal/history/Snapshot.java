package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.workflowstream.chat.ChatMessage;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A chat's rows as of one moment.
 *
 * @param chat null if there is none
 * @param deletion null unless a chat with this id was deleted, and none has taken its place
 * @param known the messages with the query's ids
 * @param open the open answers, if the query asks for any message. The first is running, and the others are queued
 * @param rows the query's messages, nearest to its place first
 */
public record Snapshot(
        String chatId,
        Query query,
        @Nullable StoredChat chat,
        Revision revision,
        @Nullable Deletion deletion,
        Map<String, List<Head>> known,
        List<Open> open,
        List<Row> rows) {

    /** An answer whose row is open. Its stream may have ended a moment ago. */
    public record Open(long seq, String id, String stream) {}

    /** {@code hadQuestion} is whether the query's first id was that of the chat's last question. */
    public record Deletion(long key, boolean hadQuestion) {}

    /** A message without its content. Only a question has a {@link MessageRow#digest}. */
    public record Head(
            long seq,
            String id,
            ChatMessage.Role role,
            @Nullable Instant replacedAt,
            long digest) {

        static Head of(ResultSet row) throws SQLException {
            return new Head(
                    row.getLong("seq"),
                    row.getString("id"),
                    row.getString("role").equals("USER") ? ChatMessage.Role.USER : ChatMessage.Role.ASSISTANT,
                    time(row, "replaced_at"),
                    row.getLong("digest"));
        }
    }

    /** A message's columns. Its metadata, request and parts are null if they were over the allowance. */
    public record Row(
            Head head,
            String state,
            Instant createdAt,
            long weight,
            @Nullable String user,
            @Nullable String realm,
            @Nullable String stream,
            int firstPart,
            @Nullable String requestId,
            boolean isReported,
            @Nullable Instant endedAt,
            @Nullable String failureCode,
            @Nullable String failure,
            @Nullable String usage,
            @Nullable String metadata,
            @Nullable String request,
            @Nullable List<String> parts,
            long changed) {

        static Row of(ResultSet row) throws SQLException {
            Array parts = row.getArray("parts");
            return new Row(
                    Head.of(row),
                    row.getString("state"),
                    requireNonNull(time(row, "created_at")),
                    row.getLong("weight"),
                    row.getString("user_name"),
                    row.getString("user_realm"),
                    row.getString("stream"),
                    row.getInt("first_part"),
                    row.getString("request_id"),
                    row.getBoolean("is_reported"),
                    time(row, "ended_at"),
                    row.getString("failure_code"),
                    row.getString("failure"),
                    row.getString("usage"),
                    row.getString("metadata"),
                    row.getString("request"),
                    parts == null ? null : List.of((String[]) parts.getArray()),
                    row.getLong("changed"));
        }

        /** Its stream, if it is open. */
        public @Nullable String openStream() {
            return state.equals("OPEN") ? stream : null;
        }
    }

    /** Every message that has or had one of the query's ids. */
    public List<Head> versions(@Nullable String messageId) {
        return known.getOrDefault(messageId, List.of());
    }

    /** The message in the history that has one of the query's ids. */
    public Optional<Head> find(@Nullable String messageId) {
        return versions(messageId).stream()
                .filter(head -> head.replacedAt() == null)
                .findFirst();
    }

    public Optional<Open> running() {
        return open.stream().findFirst();
    }

    public Optional<Open> openAt(long seq) {
        return open.stream().filter(answer -> answer.seq() == seq).findFirst();
    }

    /** The ids of the answers that are queued. */
    public Set<String> queued() {
        return open.stream().skip(1).map(Open::id).collect(toSet());
    }

    public Snapshot withoutRows() {
        return new Snapshot(chatId, query, chat, revision, deletion, Map.of(), open, List.of());
    }

    boolean isOfSameChatAs(Snapshot other) {
        return chat != null && other.chat != null && chat.key() == other.chat.key();
    }

    private static @Nullable Instant time(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }
}

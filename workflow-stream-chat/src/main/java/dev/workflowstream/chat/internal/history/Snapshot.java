package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.ChatMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A chat's rows as of one moment.
 *
 * @param chat null if there is none
 * @param deletion null unless a chat with this id was deleted, and none has taken its place
 * @param known the messages with the query's ids
 * @param rows the query's messages, nearest to its place first
 */
public record Snapshot(
        String chatId,
        Query query,
        @Nullable StoredChat chat,
        @Nullable Deletion deletion,
        Map<String, List<Head>> known,
        List<Row> rows) {

    /** {@code hadQuestion} is whether the query's first id was that of the chat's last question. */
    public record Deletion(long key, boolean hadQuestion) {}

    /** A message without its content. Its {@link MessageRow#digest} is 0 unless the query's ids found it. */
    public record Head(long seq, String id, ChatMessage.Role role, boolean replaced, long digest) {

        static Head of(JsonNode json) {
            return new Head(
                    json.required("seq").longValue(),
                    StoredJson.string(json, "id"),
                    StoredJson.string(json, "role").equals("USER") ? ChatMessage.Role.USER : ChatMessage.Role.ASSISTANT,
                    json.hasNonNull("replacedAt"),
                    json.path("digest").longValue(0));
        }
    }

    /** A message as it was read. Its content is null if that was over the allowance. */
    public record Row(
            JsonNode columns,
            @Nullable String metadata,
            @Nullable String request,
            @Nullable List<String> parts) {

        public Head head() {
            return Head.of(columns);
        }

        /** Its stream, if it is open. */
        public @Nullable String openStream() {
            return columns.path("state").asString().equals("OPEN") ? StoredJson.optional(columns, "stream") : null;
        }

        long weight() {
            return columns.required("weight").longValue();
        }
    }

    /** Every message that has or had one of the query's ids. */
    public List<Head> versions(@Nullable String messageId) {
        return known.getOrDefault(messageId, List.of());
    }

    /** The message in the history that has one of the query's ids. */
    public Optional<Head> find(@Nullable String messageId) {
        return versions(messageId).stream().filter(head -> !head.replaced()).findFirst();
    }

    /** The stream of the nearest message, if that is open. */
    public Optional<String> openStream() {
        return rows.stream().findFirst().map(Row::openStream);
    }

    boolean isOfSameChatAs(Snapshot other) {
        return chat != null && other.chat != null && chat.key() == other.chat.key();
    }
}

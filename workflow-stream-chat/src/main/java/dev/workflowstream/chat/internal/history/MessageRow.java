package dev.workflowstream.chat.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.util.List;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A message on its way into its rows, and back. */
public final class MessageRow {

    private static final Log log = LogFactory.getLog(MessageRow.class);

    private MessageRow() {}

    /**
     * What {@code chat_put_message} takes. It has all parts, since a failover may lose those that were stored.
     *
     * @param stored the parts that the rows have already
     * @param opened the stamp of the request that it answers
     */
    public static ObjectNode toJson(Entry entry, List<Part> stored, @Nullable Owner owner, long opened) {
        ChatMessage message = entry.message();
        Entry.Origin origin = entry.origin();
        ChatUser user = origin == null ? message.author() : origin.asker();
        String metadata = Metadata.text(message.metadata());
        String request = origin == null || origin.request() == null ? null : StoredJson.text(origin.request());
        ObjectNode json = StoredJson.object().put("metadata", metadata).put("request", request);
        ObjectNode row = json.putObject("row")
                .put("seq", entry.seq())
                .put("id", message.id())
                .put("role", message.role().name())
                .put("state", message.state().name())
                .put("created_at", requireNonNull(message.createdAt()).toString())
                .put(
                        "weight",
                        putParts(json, message.parts(), List.of())
                                + Metadata.weight(metadata)
                                + Metadata.weight(request))
                .put("is_guest", user != null && (owner == null || !owner.is(user)));
        if (!stored.isEmpty() && message.parts().size() > stored.size()) {
            json.put("lastNew", message.parts().size() - 1);
        }
        if (user != null) {
            row.put("user_name", user.name()).put("user_realm", user.realm());
        }
        if (message.role() == ChatMessage.Role.USER) {
            row.put("digest", digest(message));
        }
        if (origin != null) {
            row.put("stream", origin.stream())
                    .put("opened", opened)
                    .put("first_part", origin.firstPart())
                    .put("deadline", entry.deadline())
                    .put("request_id", origin.requestId())
                    .put("is_reported", origin.reported())
                    .put("ended_at", Objects.toString(origin.endedAt(), null));
        }
        ChatMessage.Failure failure = message.failure();
        if (failure != null) {
            row.put("failure_code", failure.code().name()).put("failure", Endings.reason(failure.reason()));
        }
        // An answer that is repaired after its continuation brings its own.
        if (!message.usage().isEmpty() && stored.isEmpty()) {
            row.set("usage", StoredForm.toJson(message.usage()));
        }
        row.put("replaced_at", Objects.toString(entry.replacedAt(), null));
        return json;
    }

    /** Adds the parts that differ from the stored ones, by position, and returns the weight of all. */
    static long putParts(ObjectNode json, List<Part> parts, List<Part> stored) {
        ArrayNode changed = json.putArray("parts");
        long weight = 0;
        for (int i = 0; i < parts.size(); i++) {
            byte[] chunk = StoredForm.chunk(parts.get(i));
            weight += StoredJson.weight(chunk);
            if (i >= stored.size() || !Objects.equals(parts.get(i), stored.get(i))) {
                changed.addArray().add(i).add(new String(chunk, UTF_8));
            }
        }
        return weight;
    }

    /** Tells a question that is sent again from one that was edited. A file counts by its content. */
    public static long digest(ChatMessage question) {
        ArrayNode content = StoredJson.object().arrayNode();
        question.parts()
                .forEach(part -> content.add(
                        part instanceof Part.File file
                                ? StoredJson.object().put("file", StoredFile.fingerprint(file.content()))
                                : StoredForm.toJson(part)));
        return Long.parseUnsignedLong(
                StoredFile.fingerprint(StoredJson.text(content).getBytes(UTF_8)).substring(0, 16), 16);
    }

    /** A damaged row costs only its own message, which is then an empty one that has failed. */
    static Entry toEntry(Snapshot.Row row, ChatFiles files) {
        Snapshot.Head head = row.head();
        Entry.Origin origin = null;
        try {
            ChatUser user = row.user() == null ? null : new ChatUser(row.user(), requireNonNullElse(row.realm(), ""));
            origin = row.stream() == null ? null : toOrigin(row, user);
            ChatMessage message = new ChatMessage(
                    head.id(),
                    head.role(),
                    requireNonNull(row.parts()).stream()
                            .map(part -> StoredForm.toPart(StoredJson.parse(part), files))
                            .toList(),
                    StreamState.valueOf(row.state()),
                    origin == null ? user : null,
                    row.createdAt(),
                    Metadata.parse(row.metadata()),
                    row.usage() == null ? List.of() : StoredForm.toUsages(StoredJson.parse(row.usage())),
                    row.failureCode() == null
                            ? null
                            : new ChatMessage.Failure(
                                    ChatMessage.Failure.Code.valueOf(row.failureCode()),
                                    requireNonNull(row.failure())));
            return new Entry(head.seq(), message, origin, head.replacedAt());
        } catch (RuntimeException e) {
            log.error("Message '" + head.id() + "' of chat '" + files.chatId() + "' is damaged", e);
            boolean open = origin != null && row.openStream() != null;
            ChatMessage empty = new ChatMessage(
                    head.id(),
                    head.role(),
                    open ? List.of(new Part.Step()) : List.of(),
                    open ? StreamState.OPEN : StreamState.FAILED);
            return new Entry(head.seq(), empty.at(row.createdAt()), open ? origin : null, head.replacedAt());
        }
    }

    private static Entry.Origin toOrigin(Snapshot.Row row, @Nullable ChatUser asker) {
        return new Entry.Origin(
                requireNonNull(row.stream()),
                row.firstPart(),
                row.requestId(),
                asker,
                row.request() == null ? null : StoredJson.parse(row.request()),
                row.isReported(),
                row.endedAt());
    }
}

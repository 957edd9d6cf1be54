package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Messages to add to a chat in one commit, provided that it is still as its snapshot says. It creates the chat too. */
public final class Change {

    private static final int TITLE_LENGTH = 80;

    private final @Nullable Owner owner;
    private final ObjectNode json;
    private final ObjectNode row;
    private long stamp;
    private @Nullable Long cutFrom;

    /**
     * @param beginner gets the chat if it is new
     * @param requester settles the owner's realm, if it is the owner
     */
    public Change(
            Snapshot snapshot, @Nullable Owner beginner, @Nullable ChatUser requester, @Nullable Duration idleTtl) {
        StoredChat chat = snapshot.chat();
        Snapshot.Deletion deletion = snapshot.deletion();
        String chatId = snapshot.chatId();
        owner = chat == null ? beginner : chat.belongsTo(requester) ? Owner.of(requester) : chat.owner();
        stamp = Stamps.after(chat != null ? chat.version() : deletion != null ? deletion.key() : 0);
        json = ChatRows.change("add", chatId).put("expected", chat == null ? 0 : chat.version());
        row = putChat(json, chatId, chat == null ? stamp : chat.key(), owner, idleTtl)
                .put("version", stamp)
                .put("title", chat == null ? null : chat.title());
    }

    /** Begins what {@code chat_add} takes, and returns the chat's row in it. */
    public static ObjectNode putChat(
            ObjectNode json, String chatId, long key, @Nullable Owner owner, @Nullable Duration idleTtl) {
        json.putArray("messages");
        json.putArray("files");
        return json.putObject("row")
                .put("id", chatId)
                .put("key", key)
                .put("owner", owner == null ? null : owner.name())
                .put("realm", owner == null ? null : owner.realm())
                .put("idle_ttl", idleTtl == null ? null : ChatRows.interval(idleTtl));
    }

    /** What a chat is called after this message, or null if it gives no title. */
    public static @Nullable String title(ChatMessage message) {
        Stream<String> fileNames =
                message.parts(Part.File.class).stream().flatMap(file -> Stream.ofNullable(file.name()));
        return Stream.concat(Stream.of(message.text().strip()), fileNames)
                .filter(text -> message.role() == ChatMessage.Role.USER)
                .map(text -> StoredJson.line(text, TITLE_LENGTH))
                .filter(title -> !title.isEmpty())
                .findFirst()
                .orElse(null);
    }

    /** The next message that is added replaces those from this seq on. */
    public void cutFrom(long seq) {
        cutFrom = seq;
    }

    /** If a repair brings an earlier version of the next message, that will be replaced with all that follows it. */
    public void markAsRedone() {
        cutFrom = requireNonNullElse(cutFrom, Long.MAX_VALUE);
    }

    /** Its files must be stored already. */
    public Entry add(ChatMessage message, Entry.@Nullable Origin origin) {
        long seq = next();
        Entry entry =
                new Entry(seq, message.createdAt() == null ? message.at(Stamps.time(seq)) : message, origin, null);
        ObjectNode added = MessageRow.toJson(entry, List.of(), owner, seq);
        added.withObjectProperty("row").put("cuts_from", cutFrom);
        cutFrom = null;
        json.withArrayProperty("messages").add(added);
        // A guest's words would outlast the guest's erasure in a title.
        if (!row.hasNonNull("title") && !added.at("/row/is_guest").booleanValue()) {
            row.put("title", title(message));
        }
        message.parts(Part.File.class)
                .forEach(file -> json.withArrayProperty("files")
                        .add(ChatFiles.toRow(
                                StoredFile.of(file).id(), file.mediaType(), file.name(), message.author(), true)));
        return entry;
    }

    /** Gives an answer that has ended more parts, and stores its request as the entry has it. With an origin, it is open again. */
    public Entry extend(Entry stored, List<Part> parts, Entry.@Nullable Origin origin) {
        ChatMessage old = stored.message();
        ChatMessage message = origin == null
                ? old.withParts(parts)
                : new ChatMessage(
                        old.id(),
                        old.role(),
                        parts,
                        StreamState.OPEN,
                        null,
                        old.createdAt(),
                        old.metadata(),
                        old.usage(),
                        null);
        Entry entry = new Entry(stored.seq(), message, origin == null ? stored.origin() : origin, null);
        json.withArrayProperty("messages")
                .add(MessageRow.toJson(entry, old.parts(), owner, origin == null ? 0 : next()));
        json.withArrayProperty("ends")
                .addObject()
                .put("seq", stored.seq())
                .put("id", old.id())
                .put("at", Objects.toString(stored.requireOrigin().endedAt(), null));
        return entry;
    }

    ObjectNode json() {
        return json;
    }

    private long next() {
        row.put("version", stamp);
        return stamp++;
    }
}

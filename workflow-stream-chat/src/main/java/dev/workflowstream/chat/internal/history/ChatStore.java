package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.limits.Room;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.node.ObjectNode;

/** The app's view of the chats. Any thread may call. */
public final class ChatStore implements ChatHistory {

    public static final int MAX_PAGE = 1000;

    private static final int LONGEST_TITLE = 500;

    private final ChatRows rows;
    private final Transcripts transcripts;
    private final Endings endings;
    private final Deletions deletions;
    private final Supplier<Optional<Duration>> idleTtl;
    private final long maxMessage;

    /** The TTL is asked for late, since the bean that has it may need the history to be made. */
    public ChatStore(
            ChatRows rows,
            Transcripts transcripts,
            Endings endings,
            Supplier<Optional<Duration>> idleTtl,
            long maxMessage) {
        this.rows = rows;
        this.transcripts = transcripts;
        this.endings = endings;
        this.deletions = new Deletions(rows, transcripts, endings);
        this.idleTtl = idleTtl;
        this.maxMessage = maxMessage;
    }

    public Transcripts transcripts() {
        return transcripts;
    }

    public ChatRows rows() {
        return rows;
    }

    public Endings endings() {
        return endings;
    }

    @Override
    public List<ChatInfo> list(ChatUser owner, @Nullable Instant before, int limit) {
        try (Room.Lease lease = Room.UNLIMITED.lease()) {
            return list(owner, before, limit, lease);
        }
    }

    /** The page ends early if its chats have more metadata than {@link Room#unreserved()}. */
    public List<ChatInfo> list(ChatUser owner, @Nullable Instant before, int limit, Room.Lease lease) {
        List<StoredChat> page = new Belongings(rows)
                .chats(owner, before, checked(limit), lease.room().unreserved());
        lease.take(Room.COPIES
                * page.stream()
                        .mapToLong(chat -> Metadata.weight(chat.metadata()))
                        .sum());
        return page.stream().map(StoredChat::info).toList();
    }

    @Override
    public Optional<ChatInfo> find(String chatId) {
        return stored(chatId).map(StoredChat::info);
    }

    @Override
    public Optional<ChatInfo> find(ChatUser owner, String chatId) {
        return stored(chatId).filter(chat -> chat.belongsTo(owner)).map(StoredChat::info);
    }

    @Override
    public void create(ChatUser owner, String chatId) {
        Snapshot snapshot;
        do {
            snapshot = transcripts.readHeads(chatId, Query.NONE);
        } while (snapshot.chat() == null && !commit(change(snapshot, owner)));
        Assert.state(snapshot.chat() == null || snapshot.chat().belongsTo(owner), "The chat is somebody else's");
        if (snapshot.chat() != null && !Objects.equals(snapshot.chat().owner(), Owner.of(owner))) {
            Assert.state(
                    rows.write(labelling(snapshot.chat()).put("realm", owner.realm()))
                            .equals(ChatRows.DONE),
                    "The chat is somebody else's");
        }
    }

    @Override
    public void rename(String chatId, String title) {
        rename(stored(chatId).orElseThrow(ChatStore::noChat), title);
    }

    /** Never renames another chat that has taken its id. */
    public ChatInfo rename(StoredChat chat, String title) {
        String line = StoredJson.line(title.strip(), LONGEST_TITLE + 1);
        Assert.isTrue(
                !line.isEmpty()
                        && line.codePointCount(0, line.length()) <= LONGEST_TITLE
                        && title.length() <= 8 * LONGEST_TITLE,
                "A title has 1 to " + LONGEST_TITLE + " characters.");
        if (!rows.write(labelling(chat).put("title", line)).equals(ChatRows.DONE)) {
            throw noChat();
        }
        return new StoredChat(
                        chat.id(), chat.key(), chat.version(), chat.owner(), line, chat.metadata(), chat.updatedAt())
                .info();
    }

    @Override
    public void annotate(String chatId, Map<String, ?> fields) {
        StoredChat chat;
        do {
            chat = stored(chatId).orElseThrow(ChatStore::noChat);
        } while (!merge(labelling(chat), chat.metadata(), fields));
    }

    @Override
    public void annotate(String chatId, String messageId, Map<String, ?> fields) {
        record Found(long seq, @Nullable String metadata) {}
        String sql = """
                select seq, metadata::text from {schema}.stored_message
                where shard = ? and chat_id = ? and id = ? and replaced_at is null""";
        Found message;
        do {
            message = rows
                    .inChat(
                            chatId,
                            sql,
                            (row, n) -> new Found(row.getLong(1), row.getString(2)),
                            ChatNames.isId(messageId) ? messageId : "")
                    .stream()
                    .findFirst()
                    .orElseThrow(ChatStore::noMessage);
        } while (!merge(
                ChatRows.change("label", chatId).put("id", messageId).put("seq", message.seq()),
                message.metadata(),
                fields));
    }

    @Override
    public List<ChatMessage> latest(String chatId, int limit) {
        return messages(transcripts.read(chatId, Query.latest(checked(limit)), Room.UNLIMITED));
    }

    @Override
    public List<ChatMessage> before(String chatId, String messageId, int limit) {
        Snapshot snapshot = transcripts.read(chatId, Query.before(messageId, checked(limit)), Room.UNLIMITED);
        if (snapshot.find(messageId).isEmpty()) {
            throw noMessage();
        }
        return messages(snapshot);
    }

    @Override
    public void append(String chatId, @Nullable String owner, List<ChatMessage> messages) {
        Map<String, ChatMessage> wanted = new LinkedHashMap<>();
        messages.forEach(message -> wanted.putIfAbsent(message.id(), folded(message)));
        ChatFiles files = transcripts.files(chatId);
        Map<String, ChatMessage> prepared = new HashMap<>();
        for (boolean stored = false; !stored; ) {
            Snapshot snapshot = transcripts.readHeads(chatId, Query.NONE.lookingFor(List.copyOf(wanted.keySet())));
            wanted.keySet().removeAll(snapshot.known().keySet());
            if (wanted.isEmpty()) {
                return;
            }
            Change change = change(snapshot, StringUtils.hasLength(owner) ? ChatUser.named(owner) : null);
            wanted.forEach((id, message) ->
                    change.add(prepared.computeIfAbsent(id, same -> withOwnFiles(message, files)), null));
            stored = commit(change);
        }
    }

    @Override
    public void delete(String chatId) {
        delete(() -> transcripts.readHeads(chatId, Query.NONE));
    }

    public void delete(Supplier<Snapshot> reading) {
        deletions.delete(reading);
    }

    @Override
    public void export(ChatUser user, OutputStream out) throws IOException {
        new Export(rows, transcripts, requireNonNull(user, "user"), out).write();
    }

    @Override
    public long erase(ChatUser user) {
        return deletions.erase(requireNonNull(user, "user"));
    }

    private Optional<StoredChat> stored(String chatId) {
        return Optional.ofNullable(transcripts.readHeads(chatId, Query.NONE).chat());
    }

    private List<ChatMessage> messages(Snapshot snapshot) {
        try (Room.Lease lease = Room.UNLIMITED.lease()) {
            return transcripts.messages(transcripts.load(snapshot, lease), lease);
        }
    }

    private Change change(Snapshot snapshot, @Nullable ChatUser beginner) {
        return new Change(snapshot, Owner.of(beginner), null, idleTtl.get().orElse(null));
    }

    /** False, with nothing stored, if the chat has changed since it was read. */
    public boolean commit(Change change) {
        return rows.write(change.json()).equals(ChatRows.DONE);
    }

    private boolean merge(ObjectNode change, @Nullable String earlier, Map<String, ?> fields) {
        String later = Metadata.merged(earlier, fields);
        change.put("earlier", earlier)
                .put("metadata", later)
                .put("growth", Metadata.weight(later) - Metadata.weight(earlier));
        return rows.write(change).equals(ChatRows.DONE);
    }

    private ChatMessage withOwnFiles(ChatMessage message, ChatFiles files) {
        ChatMessage own = message.withParts(message.parts().stream()
                .map(part -> part instanceof Part.File file ? files.store(file, message.author(), false) : part)
                .toList());
        if (own.parts().stream()
                        .mapToLong(part -> StoredForm.chunk(part).length)
                        .sum()
                > maxMessage) {
            throw new InvalidStreamInputException(
                    ChatNames.run(files.chatId()), "a message is over workflow.stream.max-chunk-size");
        }
        return own;
    }

    /** An answer from elsewhere gets the steps, and meets the rules, of one that an agent gave. */
    public static ChatMessage folded(ChatMessage message) {
        Assert.isTrue(message.state() != StreamState.OPEN, "Only finished messages can be appended");
        Assert.isTrue(ChatNames.isId(message.id()), "A message's id has 1 to 128 characters and no control character");
        Assert.isTrue(
                message.parts(Part.Usage.class).isEmpty(),
                "Usage is a component of a message, and not one of its parts");
        Assert.isTrue(message.waitingApprovals().isEmpty(), "Only an answer of the agent can wait for an approval");
        if (message.role() == ChatMessage.Role.USER) {
            return message;
        }
        Draft draft = new Draft(List.of(new Part.Step()));
        message.parts().forEach(draft::add);
        draft.end(message.state());
        return message.withParts(draft.parts());
    }

    private static ObjectNode labelling(StoredChat chat) {
        return ChatRows.change("label", chat.id()).put("key", chat.key());
    }

    private static NoSuchElementException noChat() {
        return new NoSuchElementException("There is no chat with this id.");
    }

    private static NoSuchElementException noMessage() {
        return new NoSuchElementException("The chat has no message with this id.");
    }

    private static int checked(int limit) {
        Assert.isTrue(limit >= 1 && limit <= MAX_PAGE, "limit is 1 to 1,000");
        return limit;
    }
}

package dev.workflowstream.chat.internal.upgrade;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkCursor;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Change;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatRows;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.MessageRow;
import dev.workflowstream.chat.internal.history.Owner;
import dev.workflowstream.chat.internal.history.Stamps;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.history.StoredJson;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A chat as version 0.2.0 kept it, which is chat format 1. Its log is a stream of entries, each a whole message with the
 * index of its parent. The history is the chain of parents from the last entry. An answer has a new entry with the same
 * parent whenever it ends or goes on. The log is read twice, so that only its links are in memory.
 */
final class OldChat {

    static final String LOG_TYPE = "application/vnd.workflow-stream.chat-log.v1+json";
    static final long ENOUGH_BYTES = 1 << 20;

    static final String ANSWER_TYPE = "application/vnd.workflow-stream.chat-answer.v1+json";
    private static final int ENTRIES_PER_PAGE = 8192;

    private final StreamReader reader;
    private final String chatId;
    private final ChatFiles files;
    private final @Nullable OffsetDateTime expiresAt;
    private final ChunkPage firstPage;
    private final StreamInfo log;

    private final List<Integer> parents = new ArrayList<>();
    private final List<String> ids = new ArrayList<>();

    /** Who asked for the first answer after an entry, by the entry's index. */
    private final Map<Integer, Optional<ChatUser>> askers = new HashMap<>();

    /** The entries that a later one of the same answer has taken the place of. */
    private final BitSet outdated = new BitSet();

    private final BitSet inHistory = new BitSet();

    private @Nullable Owner owner;
    private @Nullable String title;
    private @Nullable String openStream;
    private Instant time;
    private ObjectNode change;
    private long bytes;

    OldChat(StreamReader reader, ChatRows rows, String name, @Nullable OffsetDateTime expiresAt) {
        this.reader = reader;
        this.chatId = ChatNames.chatOf(name);
        this.files = new ChatFiles(rows, reader, chatId);
        this.expiresAt = expiresAt;
        this.firstPage = reader.page(name, 0, ENTRIES_PER_PAGE);
        this.log = firstPage.info();
        this.time = log.createdAt();
        this.change = StoredJson.object();
    }

    /** Gives what {@code chat_move_log} takes, in order, each with its size. */
    void toChanges(ObjLongConsumer<ObjectNode> changes) {
        link();
        begin();
        forEachEntry((json, index) -> {
            if (!outdated.get(index)) {
                add(json, index);
            }
            if (bytes >= ENOUGH_BYTES) {
                changes.accept(change, bytes);
                begin();
            }
        });
        change.put("spared", openStream).putArray("types").add(LOG_TYPE).add(ANSWER_TYPE);
        changes.accept(change, bytes);
    }

    private void link() {
        Map<String, Integer> answers = new HashMap<>();
        forEachEntry((json, index) -> {
            int parent = json.required("parent").intValue();
            Assert.state(parent < index, "An entry's parent is not before it");
            parents.add(parent);
            ids.add(StoredJson.string(json, "id"));
            owner = Owner.named(StoredJson.optional(json, "owner"));
            Integer earlier = json.has("origin") ? answers.put(parent + " " + ids.get(index), index) : null;
            if (json.has("origin")) {
                askers.putIfAbsent(
                        parent,
                        Optional.ofNullable(toOrigin(json.required("origin")).asker()));
            }
            if (earlier != null) {
                outdated.set(earlier);
            }
        });
        // Of the messages with one id, a page that names it means the latest.
        Set<String> taken = new HashSet<>();
        for (int index = parents.size() - 1; index >= 0; index = parents.get(index)) {
            inHistory.set(index);
            while (!taken.add(ids.get(index))) {
                ids.set(index, StringUtils.truncate(ids.get(index), 100) + "-" + index);
            }
        }
    }

    private void begin() {
        long key = Stamps.of(log.createdAt());
        long updated = Stamps.of(log.updatedAt());
        bytes = 0;
        change = ChatRows.change("move", chatId)
                .put("log", log.name())
                .put("logId", log.id())
                .put("entries", log.nextIndex());
        Change.putChat(change, chatId, key, owner, log.idleTtl())
                .put("version", Math.max(updated, key + log.nextIndex()))
                .put("title", title)
                .put("expires_at", Objects.toString(expiresAt, null));
    }

    private void add(JsonNode json, int index) {
        Entry.Origin origin = json.has("origin") ? toOrigin(json.required("origin")) : null;
        if (origin != null && origin.endedAt() != null) {
            time = origin.endedAt();
        }
        ChatMessage message = toMessage(json, index, origin);
        if (message.role() == ChatMessage.Role.USER) {
            message = message.by(askers.getOrDefault(index, Optional.empty()).orElse(null));
        }
        if (message.state() == StreamState.OPEN) {
            openStream = requireNonNull(origin).stream();
        }
        if (title == null && inHistory.get(index)) {
            title = Change.title(message);
            change.withObjectProperty("row").put("title", title);
        }
        long seq = Stamps.of(log.createdAt()) + index;
        Entry entry = new Entry(seq, message, origin, inHistory.get(index) ? null : log.updatedAt());
        ObjectNode row = MessageRow.toJson(entry, List.of(), owner, seq);
        row.withObjectProperty("row").putNull("user_realm");
        change.withArrayProperty("messages").add(row);
        bytes += row.at("/row/weight").longValue();
    }

    /** Only an answer's end has a time of its own. Any other message gets the last time that is known before it. */
    private ChatMessage toMessage(JsonNode json, int index, Entry.@Nullable Origin origin) {
        List<Part> parts = json.required("parts")
                .valueStream()
                .map(part -> StoredForm.toPart(part, files))
                .toList();
        StreamState state = StreamState.valueOf(StoredJson.string(json, "state"));
        if (state == StreamState.OPEN && index < parents.size() - 1) {
            // An edit came before the copy of its end.
            Draft draft = new Draft(parts);
            state = fold(requireNonNull(origin).stream(), draft);
            parts = draft.parts();
        }
        int calls = origin == null
                ? 0
                : Collections.frequency(parts, new Part.Step()) - (state == StreamState.OPEN ? 1 : 0);
        return new ChatMessage(
                ids.get(index),
                ChatMessage.Role.valueOf(StoredJson.string(json, "role")),
                parts,
                state,
                null,
                time,
                StoredJson.object(),
                Collections.nCopies(Math.max(0, calls), Part.Usage.UNKNOWN),
                origin != null && state == StreamState.FAILED ? failureOf(origin.stream()) : null);
    }

    private StreamState fold(String stream, Draft draft) {
        StreamState state = reader.info(stream).map(StreamInfo::state).orElse(null);
        if (state != null) {
            try (ChunkCursor chunks = reader.read(stream, 0)) {
                chunks.forEach(chunk -> StoredForm.apply(chunk.bytes(), draft, files));
            }
        }
        state = state == null || state == StreamState.OPEN ? StreamState.FAILED : state;
        draft.end(state);
        return state;
    }

    private ChatMessage.@Nullable Failure failureOf(String stream) {
        return reader.info(stream)
                .map(StreamInfo::reason)
                .map(reason -> new ChatMessage.Failure(ChatMessage.Failure.Code.ERROR, reason))
                .orElse(null);
    }

    private Entry.Origin toOrigin(JsonNode json) {
        String user = StoredJson.optional(json, "user");
        return new Entry.Origin(
                StoredJson.string(json, "stream"),
                json.required("firstPart").intValue(),
                StoredJson.optional(json, "requestId"),
                StringUtils.hasLength(user) ? ChatUser.named(user) : null,
                json.hasNonNull("request") ? json.required("request") : null,
                false,
                StoredJson.time(json, "endedAt"));
    }

    /** The entries that the log had when it was first read. */
    private void forEachEntry(ObjIntConsumer<JsonNode> action) {
        for (ChunkPage page = firstPage; ; page = reader.page(log.name(), page.nextIndex(), ENTRIES_PER_PAGE)) {
            for (Chunk chunk : page.chunks()) {
                if (chunk.index() < log.nextIndex()) {
                    action.accept(StoredJson.parse(chunk.bytes()), Math.toIntExact(chunk.index()));
                }
            }
            if (!page.hasMore() || page.nextIndex() >= log.nextIndex()) {
                return;
            }
        }
    }
}

package dev.workflowstream.chat.internal.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredChat;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.web.Frames;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads what a page lacks of a chat's rows, and turns it into events. Each read is one moment of the chat, which the
 * viewer is admitted to before anything of it is sent. Changes come in the order of their revisions, and then new
 * messages in their own, so that one cursor can stand between any two. It blocks. One thread at a time.
 */
final class ChatEvents {

    private static final int SNAPSHOT_MESSAGES = 50;

    /** A page that lacks so many messages or changes gets a snapshot. */
    private static final int TOO_MANY = 100;

    private final String chatId;
    private final Transcripts transcripts;
    private final Viewer viewer;
    private final Room.Lease lease;
    private Cursor cursor;
    private boolean resumable;
    private boolean deleted;
    private @Nullable RunningAnswer answer;

    /** The chat as it was last read, without its messages. */
    private @Nullable Snapshot admitted;

    ChatEvents(String chatId, @Nullable String lastEventId, Transcripts transcripts, Viewer viewer, Room.Lease lease) {
        this.chatId = chatId;
        this.transcripts = transcripts;
        this.viewer = viewer;
        this.lease = lease;
        Cursor given = Cursor.parse(lastEventId);
        this.resumable = given != null;
        this.cursor = given != null ? given : new Cursor();
    }

    static ObjectNode typed(String type) {
        return JsonMapper.shared().createObjectNode().put("type", type);
    }

    long revision() {
        return cursor.revision;
    }

    boolean isDeleted() {
        return deleted;
    }

    @Nullable
    RunningAnswer answer() {
        return answer;
    }

    /** The memory that it keeps between reads. */
    long memory() {
        return answer == null ? 0 : answer.memory();
    }

    /** The page may have text that the database has lost, so the next read gives a snapshot. */
    void distrust() {
        resumable = false;
    }

    /** Asks again whether the viewer may read the chat, without a query. */
    void admitAgain() {
        viewer.admit(requireNonNull(admitted));
    }

    /** The events that bring the page up to date. The lease holds their memory. */
    Frames read() {
        Frames out = new Frames();
        if (!resumable || !tellNews(loadNews(), out)) {
            lease.shrinkTo(memory());
            tellAll(load(Query.latest(SNAPSHOT_MESSAGES)), out);
        }
        resumable = true;
        lease.shrinkTo(memory() + out.array().length);
        return out;
    }

    private Transcripts.Loaded loadNews() {
        return load(Query.news(cursor.lastSeq, cursor.revision, TOO_MANY));
    }

    private Transcripts.Loaded load(Query query) {
        Snapshot snapshot = transcripts.read(chatId, query, lease.room());
        viewer.admit(snapshot);
        admitted = snapshot.withoutRows();
        return transcripts.load(snapshot, lease);
    }

    private void tellAll(Transcripts.Loaded loaded, Frames out) {
        Snapshot snapshot = loaded.snapshot();
        if (tellIfDeleted(snapshot, out)) {
            return;
        }
        cursor = new Cursor();
        answer = null;
        cursor.pass(snapshot.revision());
        ObjectNode event =
                typed("snapshot").set("chat", snapshot.chat() == null ? null : show(snapshot.chat(), snapshot));
        ArrayNode messages = event.putArray("messages");
        for (Entry entry : loaded.entries()) {
            cursor.lastSeq = entry.seq();
            messages.add(show(entry, snapshot));
        }
        cursor.send(event, out);
        if (cursor.answer != running(snapshot)) { // It is older than these messages.
            tellNews(loadNews(), out);
        }
    }

    /** Returns false if it takes a snapshot. */
    private boolean tellNews(Transcripts.Loaded loaded, Frames out) {
        Snapshot snapshot = loaded.snapshot();
        StoredChat chat = snapshot.chat();
        if (chat == null) {
            return tellIfDeleted(snapshot, out) || (cursor.key == 0 && cursor.revision == 0);
        }
        int rows = snapshot.rows().size();
        if (!cursor.leadsTo(chat, snapshot.revision())
                || rows >= TOO_MANY
                || loaded.entries().size() < rows) {
            return false;
        }
        boolean relabelled = cursor.key == 0 || cursor.label != label(chat);
        ObjectNode described = show(chat, snapshot);
        if (relabelled) {
            cursor.send(typed("chat").set("chat", described), out);
        }
        tellChanges(loaded, out);
        for (Entry entry : loaded.entries()) {
            if (entry.seq() > cursor.lastSeq) {
                cursor.lastSeq = entry.seq();
                if (entry.replacedAt() == null) {
                    tell("added", entry, snapshot, out);
                }
            } else if (entry.seq() == running(snapshot) && !follows(entry)) {
                if (cursor.answer == entry.seq()) {
                    return false; // A node's cache gave the page text that the database had just lost.
                }
                tell("changed", entry, snapshot, out);
            }
        }
        return true;
    }

    private void tellChanges(Transcripts.Loaded loaded, Frames out) {
        Snapshot snapshot = loaded.snapshot();
        Map<Long, Entry> entries = loaded.entries().stream().collect(toMap(Entry::seq, entry -> entry));
        List<Snapshot.Row> changed = snapshot.rows().stream()
                .filter(cursor::lacksChangeOf)
                .sorted(Comparator.comparingLong(Snapshot.Row::changed)
                        .thenComparingLong(row -> row.head().seq()))
                .toList();
        for (Snapshot.Row row : changed) {
            Entry entry = requireNonNull(entries.get(row.head().seq()));
            cursor.passChangeOf(row);
            if (entry.replacedAt() == null) {
                tell("changed", entry, snapshot, out);
            } else {
                leave(entry);
                cursor.send(typed("removed").put("id", entry.message().id()), out);
            }
        }
        cursor.pass(snapshot.revision());
    }

    private boolean tellIfDeleted(Snapshot snapshot, Frames out) {
        deleted = cursor.key != 0
                && snapshot.deletion() != null
                && snapshot.deletion().key() >= cursor.key;
        if (deleted) {
            new Cursor().send(typed("deleted"), out);
        }
        return deleted;
    }

    private void tell(String type, Entry entry, Snapshot snapshot, Frames out) {
        cursor.send(typed(type).set("message", show(entry, snapshot)), out);
    }

    /** Whether the page has the running answer, and can be sent its next chunk. */
    private boolean follows(Entry running) {
        if (cursor.answer != running.seq()) {
            return false;
        } else if (answer != null) {
            return true;
        }
        answer = fold(running, cursor.index);
        return answer.folded() == cursor.index;
    }

    /** The running answer has all its text so far, and is followed from there. */
    private ObjectNode show(Entry entry, Snapshot snapshot) {
        if (entry.seq() != running(snapshot)) {
            leave(entry);
            return viewer.toJson(entry.message(), entry.isOpen());
        }
        answer = fold(entry, Long.MAX_VALUE);
        cursor.follow(entry.seq(), answer.folded());
        return answer.message();
    }

    private ObjectNode show(StoredChat chat, Snapshot snapshot) {
        cursor.key = chat.key();
        cursor.era = snapshot.revision().era();
        cursor.label = label(chat);
        return viewer.toJson(chat.info());
    }

    private void leave(Entry entry) {
        if (cursor.answer == entry.seq()) {
            cursor.follow(0, 0);
            answer = null;
        }
    }

    private RunningAnswer fold(Entry running, long end) {
        return new RunningAnswer(running, end, transcripts.files(chatId), transcripts, viewer, cursor, lease);
    }

    private static long running(Snapshot snapshot) {
        return snapshot.running().map(Snapshot.Open::seq).orElse(0L);
    }

    private static long label(StoredChat chat) {
        CRC32 sum = new CRC32();
        sum.update(Arrays.asList(chat.title() == null, chat.title(), chat.metadata())
                .toString()
                .getBytes(UTF_8));
        return sum.getValue();
    }
}

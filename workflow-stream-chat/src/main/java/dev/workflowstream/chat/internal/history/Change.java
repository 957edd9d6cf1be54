package dev.workflowstream.chat.internal.history;

import dev.workflowstream.Batch;
import dev.workflowstream.chat.ChatMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Entries to add to a chat in one commit, provided that it is still as its transcript says. */
public final class Change {

    private final Transcript transcript;
    private final @Nullable String owner;
    private final List<byte[]> chunks = new ArrayList<>();
    private long parent;

    private Change(Transcript transcript, long parent, @Nullable String user) {
        this.transcript = transcript;
        this.owner = transcript.isEmpty() ? user : transcript.owner();
        this.parent = parent;
    }

    /** Goes on from the entry at an index, and cuts off whatever followed it. */
    public static Change after(long index, Transcript transcript, @Nullable String user) {
        return new Change(transcript, index, user);
    }

    /** Goes on from the last message, which must have ended. If the log does not say so yet, that comes first. */
    public static Change atEnd(Transcript transcript, @Nullable String user) {
        if (transcript.lastStored().filter(Entry::isOpen).isEmpty()) {
            return after(transcript.lastIndex(), transcript, user);
        }
        Entry ended = transcript.last().orElseThrow();
        Change change = after(ended.parent(), transcript, user);
        change.add(ended.message(), ended.origin());
        return change;
    }

    public Entry add(ChatMessage message, Entry.@Nullable Origin origin) {
        Entry entry = new Entry(transcript.nextIndex() + chunks.size(), parent, message, origin);
        chunks.add(StoredForm.chunk(entry, owner));
        parent = entry.index();
        return entry;
    }

    Transcript transcript() {
        return transcript;
    }

    Batch batch() {
        Batch batch = Batch.bytes(chunks).as(StoredForm.LOG_TYPE).at(transcript.nextIndex());
        return transcript.isEmpty() ? batch : batch.ifExists();
    }
}

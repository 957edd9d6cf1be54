package dev.workflowstream.chat.internal.live;

import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.ChatFiles;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.web.Frames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns the chunks of the running answer into events. A token of the open part is a {@code delta}. After any other change
 * the message is rendered as the history would, and the page gets what differs, so the two cannot disagree. A chunk
 * gives the same events on every node, which lets a page resume between them. One thread at a time.
 */
final class RunningAnswer implements Draft.Listener {

    private final Entry entry;
    private final Viewer viewer;
    private final ChatFiles files;
    private final Cursor cursor;
    private final Draft draft;

    /** The message as the page has it, apart from the tokens that have come since. */
    private ObjectNode shown;

    private long shownWeight;

    private final StringBuilder tokens = new StringBuilder();
    private int tokensSent;

    /** What the draft has said of the last chunk: how much in all, and the text if that was a token. */
    private int changes;

    private @Nullable String token;

    /** 0 if the stream is gone. */
    private long streamId;

    private long folded;

    /** Folds the stream's chunks before an index, or all that it has. It blocks. */
    RunningAnswer(
            Entry entry,
            long end,
            ChatFiles files,
            Transcripts transcripts,
            Viewer viewer,
            Cursor cursor,
            Room.Lease lease) {
        this.entry = entry;
        this.viewer = viewer;
        this.files = files;
        this.cursor = cursor;
        this.draft = new Draft(entry.message().parts(), this);
        try {
            StreamInfo info = transcripts.fold(files.chatId(), entry, draft, lease, end);
            streamId = info.id();
            folded = Math.min(end, info.nextIndex());
        } catch (StreamNotFoundException | StreamGoneException gone) {
            // Its row is about to be closed, which the page will hear of.
        }
        this.shown = render();
    }

    /** How many chunks it began with. */
    long folded() {
        return folded;
    }

    /** The message with those chunks. */
    ObjectNode message() {
        return shown;
    }

    /** The memory that it takes. */
    long memory() {
        return Room.COPIES * (shownWeight + tokens.length());
    }

    /** Where its next chunk is, or null if its stream is gone. */
    @Nullable
    StreamPosition position() {
        return streamId == 0
                ? null
                : new StreamPosition(entry.requireOrigin().stream(), streamId, cursor.index, true, 0);
    }

    /** Adds the next chunk's events. A token waits for {@link #flush}, so that neighbours share an event. */
    void add(byte[] chunk, Frames out) {
        changes = 0;
        token = null;
        StoredForm.apply(chunk, draft, files);
        if (changes == 0 || (changes == 1 && token != null)) {
            tokens.append(token == null ? "" : token);
            cursor.follow(entry.seq(), cursor.index + 1);
            return;
        }
        flush(out);
        List<ObjectNode> events = differences();
        while (cursor.eventsOfChunk < events.size() - 1) {
            cursor.send(events.get((int) cursor.eventsOfChunk++), out);
        }
        cursor.follow(entry.seq(), cursor.index + 1);
        if (!events.isEmpty()) {
            cursor.send(events.get(events.size() - 1), out);
        }
    }

    void flush(Frames out) {
        if (tokensSent < tokens.length()) {
            cursor.send(event("delta").put("index", parts().size() - 1).put("text", tokens.substring(tokensSent)), out);
            tokensSent = tokens.length();
        }
    }

    @Override
    public void opened(int position, Part first) {
        changes++;
    }

    @Override
    public void added(int position, Part part) {
        changes++;
        token = Draft.textOf(part);
    }

    @Override
    public void closed(int position, Part whole) {
        changes++;
    }

    @Override
    public void discarded(List<Part> kept, List<Part> gone) {
        changes++;
    }

    private List<ObjectNode> differences() {
        JsonNode before = parts();
        if (!tokens.isEmpty()) {
            ObjectNode open = (ObjectNode) before.get(before.size() - 1);
            open.put("text", open.path("text").asString() + tokens);
            tokens.setLength(0);
            tokensSent = 0;
        }
        shown = render();
        JsonNode after = parts();
        List<ObjectNode> events = new ArrayList<>();
        if (after.size() < before.size()) {
            events.add(event("cut").put("length", after.size()));
        }
        for (int i = 0; i < after.size(); i++) {
            if (!after.get(i).equals(before.get(i))) {
                events.add(event("part").put("index", i).set("part", after.get(i)));
            }
        }
        return events;
    }

    private ObjectNode render() {
        List<Part> parts = draft.parts();
        shownWeight = parts.stream()
                .map(StoredForm::chunk)
                .mapToLong(StoredJson::weight)
                .sum();
        return viewer.toJson(entry.message().withParts(parts), false);
    }

    private JsonNode parts() {
        return shown.required("parts");
    }

    private ObjectNode event(String type) {
        return ChatEvents.typed(type).put("id", entry.message().id());
    }
}

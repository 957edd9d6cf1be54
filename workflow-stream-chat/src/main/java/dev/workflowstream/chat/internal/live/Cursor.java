package dev.workflowstream.chat.internal.live;

import static java.util.stream.Collectors.joining;

import dev.workflowstream.chat.internal.history.Revision;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredChat;
import dev.workflowstream.spi.web.Frames;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a page has been told of a chat, which is each event's id. It comes back from clients, so it only ever chooses
 * among things that its sender may read. One thread at a time.
 */
final class Cursor {

    private static final Pattern FORM = Pattern.compile("[0-9a-z]{1,12}(\\.[0-9a-z]{1,12}){8}");

    /** The chat's key, or 0 while there is no chat. */
    long key;

    long era;

    /** A checksum of the chat's title and metadata. */
    long label;

    /** It has the changes up to this revision, and those of the next one up to the message {@link #changedSeq}. */
    long revision;

    long changedSeq;

    /** The messages after this one are new to it. */
    long lastSeq;

    /** The seq of the running answer, or 0. It has the chunks before {@link #index}, and some events of that one. */
    long answer;

    long index;
    long eventsOfChunk;

    /** Null unless {@link #toString()} could have written it. */
    static @Nullable Cursor parse(@Nullable String id) {
        if (id == null || !FORM.matcher(id).matches()) {
            return null;
        }
        long[] fields = Stream.of(id.split("\\.", -1))
                .mapToLong(field -> Long.parseLong(field, Character.MAX_RADIX))
                .toArray();
        Cursor cursor = new Cursor();
        cursor.key = fields[0];
        cursor.era = fields[1];
        cursor.label = fields[2];
        cursor.revision = fields[3];
        cursor.changedSeq = fields[4];
        cursor.lastSeq = fields[5];
        cursor.answer = fields[6];
        cursor.index = fields[7];
        cursor.eventsOfChunk = fields[8];
        return cursor;
    }

    /** Whether the page can be brought up to date message by message. */
    boolean leadsTo(StoredChat chat, Revision now) {
        // The database has lost nothing that the page has seen if the chat is just as the page knows it.
        boolean intact = era == now.era() || (revision == now.number() && changedSeq == 0 && answer == 0);
        return (key == 0 || (key == chat.key() && intact)) && now.reshaped() <= revision && revision <= now.number();
    }

    boolean lacksChangeOf(Snapshot.Row row) {
        long seq = row.head().seq();
        return seq <= lastSeq && row.changed() > (seq <= changedSeq ? revision + 1 : revision);
    }

    /** One revision can change many messages, so a page may have only some of them. */
    void passChangeOf(Snapshot.Row row) {
        revision = row.changed() - 1;
        changedSeq = row.head().seq();
    }

    void pass(Revision now) {
        revision = now.number();
        changedSeq = 0;
    }

    void follow(long seq, long nextIndex) {
        answer = seq;
        index = nextIndex;
        eventsOfChunk = 0;
    }

    /** Adds an event whose id is this cursor as it stands. */
    void send(ObjectNode event, Frames out) {
        out.add("id: " + this + "\n").addData(event);
    }

    @Override
    public String toString() {
        return LongStream.of(key, era, label, revision, changedSeq, lastSeq, answer, index, eventsOfChunk)
                .mapToObj(field -> Long.toString(field, Character.MAX_RADIX))
                .collect(joining("."));
    }
}

package dev.workflowstream.chat.internal.history;

import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Writes all that one user has, a few messages at a time. One thread at a time. */
final class Export {

    private static final int MESSAGES_AT_ONCE = 200;

    /** It bounds each page, and is never waited for. */
    private static final long MEMORY = 8 << 20;

    private final Transcripts transcripts;
    private final Belongings belongings;
    private final ChatUser user;
    private final JsonGenerator out;
    private final Room room = new Room(MEMORY);

    Export(ChatRows rows, Transcripts transcripts, ChatUser user, OutputStream target) {
        this.transcripts = transcripts;
        this.belongings = new Belongings(rows);
        this.user = user;
        this.out = JsonMapper.shared()
                .writer()
                .without(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
                .createGenerator(target);
    }

    /** If it throws, the JSON is left unfinished, so that nobody takes it for the whole. */
    void write() throws IOException {
        out.writeStartObject();
        writeFields(StoredForm.put(StoredJson.object(), user));
        out.writeArrayPropertyStart("chats");
        for (String chatId : belongings.chatIds(user)) {
            writeChat(chatId);
        }
        out.writeEndArray().writeArrayPropertyStart("messagesInOtherChats");
        for (Belongings.GuestMessage guest : belongings.guestMessages(user)) {
            for (Entry entry : page(transcripts.readHeads(guest.chatId(), Query.at(guest.seq())))) {
                if (entry.seq() == guest.seq() && entry.message().author() != null) {
                    writeMessage(entry, StoredJson.object().put("chatId", guest.chatId()));
                }
            }
        }
        out.writeEndArray().writeArrayPropertyStart("unsentFiles");
        for (Belongings.File file : belongings.files(user)) {
            Part.File unsent = file.isUsed()
                    ? null
                    : transcripts.files(file.chatId()).find(file.id()).orElse(null);
            if (unsent != null) {
                writePart(unsent);
            }
        }
        out.writeEndArray().writeEndObject().close();
    }

    private void writeChat(String chatId) throws IOException {
        Snapshot snapshot = transcripts.readUnnoticed(chatId, Query.after(0, MESSAGES_AT_ONCE), room);
        StoredChat stored = snapshot.chat();
        if (stored == null || !stored.belongsTo(user)) {
            return;
        }
        ChatInfo chat = stored.info();
        out.writeStartObject();
        writeFields(StoredJson.object()
                .put("id", chat.id())
                .put("title", chat.title())
                .put("createdAt", chat.createdAt().toString())
                .put("updatedAt", chat.updatedAt().toString())
                .set("metadata", chat.metadata()));
        out.writeArrayPropertyStart("messages");
        while (true) {
            List<Entry> page = page(snapshot);
            for (Entry entry : page) {
                writeMessage(entry, StoredJson.object());
            }
            if (page.isEmpty() || (page.size() == snapshot.rows().size() && page.size() < MESSAGES_AT_ONCE)) {
                break;
            }
            Snapshot next = transcripts.readUnnoticed(
                    chatId, Query.after(page.get(page.size() - 1).seq(), MESSAGES_AT_ONCE), room);
            if (!next.isOfSameChatAs(snapshot)) {
                break;
            }
            snapshot = next;
        }
        out.writeEndArray().writeEndObject();
    }

    private List<Entry> page(Snapshot snapshot) {
        try (Room.Lease lease = room.lease()) {
            return transcripts.load(snapshot, lease).entries().stream()
                    .map(entry -> transcripts.current(snapshot.chatId(), entry, lease))
                    .toList();
        } catch (Refusal deletedMeanwhile) {
            return List.of();
        }
    }

    private void writeMessage(Entry entry, ObjectNode json) throws IOException {
        ChatMessage message = entry.message();
        json.put("id", message.id())
                .put("role", message.role().name())
                .put("state", message.state().name())
                .put(
                        "author",
                        message.author() == null ? null : message.author().name())
                .put("createdAt", Objects.toString(message.createdAt(), null))
                .put("replacedAt", Objects.toString(entry.replacedAt(), null))
                .put(
                        "failureCode",
                        message.failure() == null
                                ? null
                                : message.failure().code().name())
                .set("metadata", message.metadata())
                .set("usage", StoredForm.toJson(message.usage()));
        out.writeStartObject();
        writeFields(json);
        out.writeArrayPropertyStart("parts");
        for (Part part : message.parts()) {
            if (!(part instanceof Part.Opaque)) {
                writePart(part);
            }
        }
        out.writeEndArray().writeEndObject();
    }

    private void writePart(Part part) throws IOException {
        out.writeStartObject();
        writeFields(StoredForm.toJson(part));
        if (part instanceof Part.File file && file.content().exists()) {
            try (InputStream content = file.content().getInputStream()) {
                out.writeName("base64").writeBinary(content, -1);
            }
        }
        out.writeEndObject();
    }

    private void writeFields(JsonNode fields) {
        fields.forEachEntry(out::writePOJOProperty);
    }
}

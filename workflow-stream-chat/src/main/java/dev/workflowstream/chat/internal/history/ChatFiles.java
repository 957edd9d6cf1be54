package dev.workflowstream.chat.internal.history;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.node.ObjectNode;

/** The files of one chat. Each is a row and a stream, which are created and deleted together. Its methods block. */
public final class ChatFiles {

    /** The chat's own rows say when its streams go, whatever the retention of other streams is. */
    static final Duration FOR_EVER = Duration.ofDays(365_000);

    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int LONGEST_NAME = 255;
    private static final Pattern ID = Pattern.compile("[0-9a-f]{32}-[-0-9a-f]{36}");

    private final ChatRows rows;
    private final StreamReader reader;
    private final String chatId;

    public ChatFiles(ChatRows rows, StreamReader reader, String chatId) {
        this.rows = rows;
        this.reader = reader;
        this.chatId = chatId;
    }

    public String chatId() {
        return chatId;
    }

    /**
     * Copies a file into the chat, in flat memory. If that fails, nothing is left of it.
     *
     * @param used false if it is to be deleted unless a message gets it within a day
     */
    public Part.File store(Part.File file, @Nullable ChatUser user, boolean used) {
        String id = StoredFile.fingerprint(file.content()) + "-" + UUID.randomUUID();
        String name = file.name() == null ? null : StoredJson.line(file.name(), LONGEST_NAME);
        ObjectNode row = ChatRows.change("file", chatId).setAll(toRow(id, file.mediaType(), name, user, used));
        StreamOptions options = StreamOptions.binary().retainedFor(FOR_EVER);
        boolean stored = false;
        try (InputStream in = file.content().getInputStream();
                StreamProducer producer =
                        rows.produce(ChatNames.file(chatId, id), options, row).orElseThrow()) {
            try {
                for (byte[] chunk = in.readNBytes(CHUNK_BYTES); chunk.length > 0; chunk = in.readNBytes(CHUNK_BYTES)) {
                    var unused = producer.appendAsync(chunk);
                }
                StreamInfo end = producer.complete();
                stored = end.state() == StreamState.COMPLETED;
                Assert.state(stored, "The file's stream was ended by somebody else");
                return new Part.File(file.mediaType(), name, content(id, end.size()));
            } finally {
                if (!stored) {
                    rows.write(dropping(chatId, id, true));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The file with this id, if it is stored whole. */
    public Optional<Part.File> find(String id) {
        if (!ID.matcher(id).matches()) {
            return Optional.empty();
        }
        return reader.info(ChatNames.file(chatId, id))
                .filter(stream -> stream.state() == StreamState.COMPLETED)
                .flatMap(stream -> rows
                        .inChat(
                                chatId,
                                "select media_type, name from {schema}.stored_file where shard = ? and chat_id = ? and id = ?",
                                (row, n) ->
                                        new Part.File(row.getString(1), row.getString(2), content(id, stream.size())),
                                id)
                        .stream()
                        .findFirst());
    }

    /** Stands for the file with this id, without looking for it. Empty if no file can have the id. */
    public Optional<StoredFile> reference(String id) {
        return ID.matcher(id).matches() ? Optional.of(content(id, 0)) : Optional.empty();
    }

    /** Deletes a file, unless a message has it. */
    public void dropIfUnused(Part.File file) {
        rows.write(dropping(chatId, StoredFile.of(file).id(), false));
    }

    StoredFile content(String id, long size) {
        return new StoredFile(reader, chatId, id, size, null);
    }

    static ObjectNode dropping(String chatId, String id, boolean evenUsed) {
        return ChatRows.change("dropFile", chatId).put("id", id).put("evenUsed", evenUsed);
    }

    static ObjectNode toRow(String id, String mediaType, @Nullable String name, @Nullable ChatUser user, boolean used) {
        return StoredForm.put(StoredJson.object(), user)
                .put("id", id)
                .put("mediaType", StoredJson.line(mediaType, LONGEST_NAME))
                .put("name", name == null ? null : StoredJson.line(name, LONGEST_NAME))
                .put("used", used);
    }
}

package dev.workflowstream.chat.internal.history;

import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.AgentFailure;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.limits.Room;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.AbstractResource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;

/** The content of a file that a chat has. */
public final class StoredFile extends AbstractResource {

    /** Other answers have the room, and end sooner or later. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final StreamReader reader;
    private final String chatId;
    private final String id;
    private final long size;
    private final Room.@Nullable Lease lease;

    StoredFile(StreamReader reader, String chatId, String id, long size, Room.@Nullable Lease lease) {
        this.reader = reader;
        this.chatId = chatId;
        this.id = id;
        this.size = size;
        this.lease = lease;
    }

    /** The content of a part that is stored. */
    public static StoredFile of(Part.File file) {
        return (StoredFile) file.content();
    }

    /** An id begins with it. It stands for the bytes of a file that was in memory, and is random for any other. */
    static String fingerprint(Resource content) {
        if (content instanceof StoredFile stored) {
            return stored.id.substring(0, stored.id.indexOf('-'));
        }
        return content instanceof ByteArrayResource bytes
                ? fingerprint(bytes.getByteArray())
                : UUID.randomUUID().toString().replace("-", "");
    }

    static String fingerprint(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 16);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public String id() {
        return id;
    }

    public String stream() {
        return ChatNames.file(chatId, id);
    }

    /** The same file, which takes room from a lease if it is loaded whole. */
    public StoredFile countedIn(Room.Lease room) {
        return new StoredFile(reader, chatId, id, size, room);
    }

    @Override
    public boolean exists() {
        return reader.info(stream())
                .filter(info -> info.state() == StreamState.COMPLETED)
                .isPresent();
    }

    @Override
    public long contentLength() {
        return size;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        if (!exists()) {
            throw new FileNotFoundException(getDescription() + " has been deleted");
        }
        return reader.inputStream(stream());
    }

    /** Whoever loads a file whole, as a model's client does, goes on to encode it and to put that into a request. */
    @Override
    public byte[] getContentAsByteArray() throws IOException {
        if (lease != null) {
            if (!lease.couldTake(size * Room.COPIES)) {
                throw AgentFailure.permanent(
                        ChatMessage.Failure.Code.TOO_LONG,
                        "A file of " + size + " bytes is too large to load within the chat's option 'memory'",
                        null);
            }
            lease.take(size * Room.COPIES, PATIENCE);
        }
        byte[] bytes = new byte[Math.toIntExact(size)];
        try (DataInputStream in = new DataInputStream(getInputStream())) {
            in.readFully(bytes);
        }
        return bytes;
    }

    @Override
    public String getDescription() {
        return "The file '" + stream() + "'";
    }
}

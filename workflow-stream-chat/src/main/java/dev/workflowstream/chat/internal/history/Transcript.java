package dev.workflowstream.chat.internal.history;

import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A chat as of one moment. Its last messages take one query, however long it is. It blocks; one thread at a time. */
public final class Transcript {

    private static final int TOKENS_PER_PAGE = 8192;

    private final StreamReader reader;
    private final String chatId;
    private final ChatLog log;
    private final @Nullable Entry stored;
    private final @Nullable String owner;
    private @Nullable Entry last;

    Transcript(StreamReader reader, String chatId, int expectedMessages) {
        this.reader = reader;
        this.chatId = chatId;
        // An answer has two entries, one from its start and one from its end.
        this.log = new ChatLog(reader, ChatNames.log(chatId), 2 * expectedMessages);
        this.stored = isEmpty() ? null : log.entry(lastIndex());
        this.owner = log.owner();
    }

    public String chatId() {
        return chatId;
    }

    public boolean isEmpty() {
        return nextIndex() == 0;
    }

    /** The name of the principal who began the chat, if any did. */
    public @Nullable String owner() {
        return owner;
    }

    /** The log's last entry, which stays open for a moment after its stream has ended, or longer after a crash. */
    public Optional<Entry> lastStored() {
        return Optional.ofNullable(stored);
    }

    /** The last message, with all that its stream has. */
    public Optional<Entry> last() {
        if (last == null && stored != null) {
            last = stored.isOpen() ? withStream(stored) : stored;
        }
        return Optional.ofNullable(last);
    }

    public boolean isAnswering() {
        return last().filter(Entry::isOpen).isPresent();
    }

    /** The history, newest first. It is read as it is consumed. */
    public Stream<Entry> newestFirst() {
        return Stream.iterate(lastIndex(), i -> i != Entry.NONE, i -> entry(i).parent())
                .map(this::entry);
    }

    /** Up to {@code limit} messages that end with the one at an index, oldest first. */
    public List<ChatMessage> upTo(long index, int limit) {
        return upTo(index, limit, Long.MAX_VALUE);
    }

    /** Takes no further message once those that it has were stored in {@code enoughBytes}. */
    public List<ChatMessage> upTo(long index, int limit, long enoughBytes) {
        Deque<ChatMessage> messages = new ArrayDeque<>();
        long bytes = 0;
        while (index != Entry.NONE && messages.size() < limit && bytes < enoughBytes) {
            Entry entry = entry(index);
            messages.addFirst(entry.message());
            bytes += log.size(index);
            index = entry.parent();
        }
        return List.copyOf(messages);
    }

    /** The index of the last message, or {@link Entry#NONE}. */
    public long lastIndex() {
        return nextIndex() - 1;
    }

    /** The entry of a message that the history has. */
    public Optional<Entry> find(String messageId) {
        return newestFirst()
                .filter(entry -> entry.message().id().equals(messageId))
                .findFirst();
    }

    /** An open entry's parts, ready for more from its agent. */
    public Draft resume(Entry open) {
        Draft draft = new Draft(open.message().parts());
        fold(open, draft);
        return draft;
    }

    long nextIndex() {
        return log.nextIndex();
    }

    private Entry entry(long index) {
        return index == lastIndex() ? last().orElseThrow() : log.entry(index);
    }

    private Entry withStream(Entry open) {
        Draft draft = new Draft(open.message().parts());
        try {
            StreamInfo info = fold(open, draft);
            if (info.state() != StreamState.OPEN) {
                draft.end();
            }
            return open.with(draft.parts(), info.state(), info.endedAt());
        } catch (StreamNotFoundException gone) {
            return open.with(open.message().parts(), StreamState.FAILED, null);
        }
    }

    private StreamInfo fold(Entry open, Draft draft) {
        for (long index = 0; ; ) {
            ChunkPage page = reader.page(open.requireOrigin().stream(), index, TOKENS_PER_PAGE);
            StoredForm.require(page.info(), StoredForm.ANSWER_TYPE);
            page.chunks().forEach(chunk -> StoredForm.apply(chunk.bytes(), draft));
            if (!page.hasMore()) {
                return page.info();
            }
            index = page.nextIndex();
        }
    }
}

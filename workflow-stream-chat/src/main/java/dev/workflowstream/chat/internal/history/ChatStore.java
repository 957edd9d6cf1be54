package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatHistory;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Reads and changes chats. Every change is an append at an expected index, which is a chat's only lock. Any thread may
 * call.
 */
public final class ChatStore implements ChatHistory {

    public static final int MAX_MESSAGES = 1000;

    private final StreamReader reader;
    private final StreamWriter writer;
    private final Supplier<Optional<Duration>> idleTtl;

    /** The TTL is asked for late, since the bean that has it may need the history to be made. */
    public ChatStore(StreamReader reader, StreamWriter writer, Supplier<Optional<Duration>> idleTtl) {
        this.reader = reader;
        this.writer = writer;
        this.idleTtl = idleTtl;
    }

    public Transcript read(String chatId, int expectedMessages) {
        return new Transcript(reader, chatId, expectedMessages);
    }

    /** False, with nothing stored, if the chat has changed since it was read. */
    public boolean commit(Change change) {
        String log = ChatNames.log(change.transcript().chatId());
        try {
            if (change.transcript().isEmpty()) {
                idleTtl.get()
                        .ifPresent(ttl -> writer.create(
                                log, StreamOptions.of(StoredForm.LOG_TYPE).expiringWhenIdle(ttl)));
            }
            writer.write(log, change.batch());
            return true;
        } catch (StreamNotFoundException deleted) {
            return false;
        } catch (StreamConflictException e) {
            if (e.conflict() == StreamConflictException.Conflict.INDEX) {
                return false;
            }
            throw e;
        }
    }

    /** Copies an answer that has ended into the log. Until then readers fold its stream, and any change copies it. */
    public void settle(String chatId) {
        Transcript transcript = read(chatId, 1);
        if (transcript.lastStored().filter(Entry::isOpen).isPresent() && !transcript.isAnswering()) {
            commit(Change.atEnd(transcript, null));
        }
    }

    @Override
    public List<ChatMessage> latest(String chatId, int limit) {
        Transcript transcript = read(chatId, checked(limit));
        return transcript.upTo(transcript.lastIndex(), limit);
    }

    @Override
    public List<ChatMessage> before(String chatId, String messageId, int limit) {
        Transcript transcript = read(chatId, Math.max(checked(limit), 100));
        Entry next = transcript
                .find(requireNonNull(messageId, "messageId"))
                .orElseThrow(() -> new NoSuchElementException("The chat has no message with this id"));
        return transcript.upTo(next.parent(), limit);
    }

    @Override
    public void append(String chatId, @Nullable String owner, List<ChatMessage> messages) {
        List<ChatMessage> folded = messages.stream().map(ChatStore::folded).toList();
        for (boolean stored = messages.isEmpty(); !stored; ) {
            Transcript transcript = read(chatId, 1);
            Assert.state(!transcript.isAnswering(), "The chat has an answer in progress");
            Change change = Change.atEnd(transcript, owner);
            folded.forEach(message -> change.add(message, null));
            stored = commit(change);
        }
    }

    @Override
    public void delete(String chatId) {
        writer.deleteRun(ChatNames.run(chatId));
    }

    /** An answer from elsewhere gets the steps, and meets the rules, of one that an agent gave. */
    private static ChatMessage folded(ChatMessage message) {
        Assert.isTrue(message.state() != StreamState.OPEN, "Only finished messages can be appended");
        Assert.isTrue(ChatNames.isId(message.id()), "A message's id has 1 to 128 characters and no control character");
        if (message.role() == ChatMessage.Role.USER) {
            return message;
        }
        Draft draft = new Draft(List.of(new Part.Step()));
        message.parts().forEach(draft::add);
        draft.end();
        return new ChatMessage(message.id(), message.role(), draft.parts(), message.state());
    }

    private static int checked(int limit) {
        Assert.isTrue(limit >= 1 && limit <= MAX_MESSAGES, "limit is 1 to 1,000");
        return limit;
    }
}

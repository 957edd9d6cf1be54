package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Change;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.StoredForm;
import dev.workflowstream.chat.internal.history.Transcript;
import dev.workflowstream.events.StreamEndedListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.core.Ordered;

/**
 * Starts, takes over and stops answers. An answer's stream is claimed before the log names it, so whenever a node dies,
 * an open entry has a stream whose lease will end it. Any thread that may block may call.
 */
public final class Answers implements HandOverHandler, Ordered {

    private static final Duration UNTIL_COPIED = Duration.ofDays(365_000);

    private final Chat chat;
    private final ChatStore store;
    private final StreamWriter writer;
    private final long maxEntry;
    private final StreamOptions options;

    public Answers(Chat chat, ChatStore store, StreamWriter writer, StreamSettings settings) {
        this.chat = chat;
        this.store = store;
        this.writer = writer;
        this.maxEntry = settings.getMaxChunkSize().toBytes();
        StreamOptions held = StreamOptions.of(StoredForm.ANSWER_TYPE).retainedFor(UNTIL_COPIED);
        StreamOptions expiring = chat.idleTtl() == null ? held : held.expiringWhenIdle(chat.idleTtl());
        this.options = chat.handOverGrace() == null ? expiring : expiring.handingOverWithin(chat.handOverGrace());
    }

    /** Gives the new answer's entry. Empty, with nothing started, if the chat has changed since it was read. */
    public Optional<Entry> start(Decision.Ask ask, Transcript transcript, Asker asker) {
        Long after = ask.after();
        Change change =
                after == null ? Change.atEnd(transcript, asker.user()) : Change.after(after, transcript, asker.user());
        ask.messages().forEach(message -> change.add(message, null));
        Entry answer = change.add(ask.answer(), origin(ask.answer(), transcript.chatId(), asker));
        Turn question = new Turn(transcript.chatId(), asker.user(), historyFor(ask, transcript), asker.request());
        Attempts attempts = new Attempts(
                chat, question, ask.answer().id(), new Draft(ask.answer().parts()), maxEntry, false);
        if (!attempts.hasRoom()) {
            throw Refusal.tooLarge("The answer would outgrow the size of a stored message.");
        }
        String stream = answer.requireOrigin().stream();
        try (StreamProducer producer = writer.produce(stream, options)) {
            if (!store.commit(change)) {
                writer.delete(stream);
                return Optional.empty();
            }
            producer.pipeBytes(attempts.chunks().contextWrite(asker.context()));
            return Optional.of(answer);
        }
    }

    /** Does nothing unless an answer is in progress. */
    public void stop(Transcript transcript) {
        try {
            transcript
                    .lastStored()
                    .filter(Entry::isOpen)
                    .ifPresent(answer -> writer.cancel(answer.requireOrigin().stream()));
        } catch (StreamNotFoundException gone) {
            // It is over already.
        }
    }

    @Override
    public boolean accepts(StreamInfo stream) {
        return stream.mediaType().equals(StoredForm.ANSWER_TYPE);
    }

    @Override
    public void resume(StreamProducer producer) {
        StreamInfo stream = producer.info();
        Transcript transcript = store.read(ChatNames.chatOf(stream.name()), chat.historyLimit() + 1);
        Entry answer = transcript
                .lastStored()
                .filter(last -> last.isOpen() && last.requireOrigin().stream().equals(stream.name()))
                .orElse(null);
        if (answer == null) {
            producer.fail("The answer's node died before the question was stored");
            return;
        }
        Entry.Origin origin = answer.requireOrigin();
        Turn question = new Turn(
                transcript.chatId(),
                origin.user(),
                transcript.upTo(answer.parent(), chat.historyLimit()),
                requireNonNull(origin.request(), "request"));
        Attempts attempts =
                new Attempts(chat, question, answer.message().id(), transcript.resume(answer), maxEntry, true);
        producer.pipeBytes(attempts.chunks());
    }

    /** Copies an answer into its log, on any node and however late. Only then may any retention remove its stream. */
    @StreamEndedListener(group = "workflow-stream-chat")
    void ended(StreamEndedEvent stream) {
        if (ChatNames.isAnswer(stream.name())) {
            store.settle(ChatNames.chatOf(stream.name()));
            writer.applyRetention(stream.name(), null);
        }
    }

    /** Ahead of an app's handler that accepts every stream. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private Entry.Origin origin(ChatMessage answer, String chatId, Asker asker) {
        boolean mayMove = chat.handOverGrace() != null;
        return new Entry.Origin(
                ChatNames.newAnswer(chatId),
                answer.parts().size() - 1,
                asker.requestId(),
                mayMove ? asker.user() : null,
                mayMove ? asker.request() : null,
                null);
    }

    private List<ChatMessage> historyFor(Decision.Ask ask, Transcript transcript) {
        Long after = ask.after();
        int limit = chat.historyLimit();
        List<ChatMessage> all = new ArrayList<>(transcript.upTo(after == null ? transcript.lastIndex() : after, limit));
        all.addAll(ask.messages());
        return all.subList(Math.max(0, all.size() - limit), all.size());
    }
}

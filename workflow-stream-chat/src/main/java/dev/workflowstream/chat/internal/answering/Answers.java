package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.AnswerMeters;
import dev.workflowstream.chat.internal.history.Change;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Endings;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Owner;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.StreamNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;
import tools.jackson.databind.JsonNode;

/**
 * Starts and takes over answers. An answer's rows commit with the claim of its stream, so whenever a node dies, an open
 * answer has a stream whose lease will end it. Any thread that may block may call.
 */
public final class Answers implements HandOverHandler, Ordered {

    private static final Log log = LogFactory.getLog(Answers.class);

    /** Its first step is in the rows and not in its stream, whose first chunk is the one that never waits. */
    private static final List<Part> NEW_ANSWER = List.of(new Part.Step());

    /** A running answer has its prompt, and the request that a model's client has made of it. */
    private static final int PROMPT_COPIES = 2;

    private final Chat chat;
    private final Transcripts transcripts;
    private final Endings endings;
    private final Attempts.Setting setting;

    public Answers(Chat chat, ChatStore store, StreamNode node, Room room, AnswerMeters meters) {
        this.chat = chat;
        this.transcripts = store.transcripts();
        this.endings = store.endings();
        this.setting = new Attempts.Setting(
                chat,
                node.threads().sources(),
                room,
                meters,
                node.settings().getMaxChunkSize().toBytes());
    }

    /** The messages that a decision and a prompt need. */
    public Query recent() {
        return Query.latest(chat.historyLimit() + 1);
    }

    /** Gives the new answer's entry. Empty, with nothing started, if the chat has changed since it was read. */
    public Optional<Entry> ask(Decision.Ask ask, Loaded recent, Asker asker) {
        Snapshot snapshot = recent.snapshot();
        Change change = change(snapshot, asker);
        Loaded earlier = recent;
        if (ask.cutFrom() != null) {
            if (transcripts.hasOtherAuthor(snapshot.chatId(), ask.cutFrom(), asker.user())) {
                throw Refusal.conflict("That would remove a message that somebody else has written.");
            }
            change.cutFrom(ask.cutFrom());
            Query query = Query.before(ask.cutFrom(), chat.historyLimit());
            earlier = transcripts.load(
                    transcripts.readMore(snapshot, query, setting.room().unreserved()), asker.lease());
        }
        List<ChatMessage> history = messages(earlier.entries());
        if (!ask.results().isEmpty()) {
            Entry last = requireNonNull(recent.last());
            List<Part> parts = Stream.concat(last.message().parts().stream(), ask.results().stream())
                    .toList();
            history.set(
                    history.size() - 1,
                    change.extend(last, requireRoom(parts), null).message());
        }
        String id = UUID.randomUUID().toString();
        try (QuestionFiles files = new QuestionFiles(transcripts.files(snapshot.chatId()))) {
            List<ChatMessage> questions = files.resolve(ask.questions()).stream()
                    .map(each -> each.by(asker.user()))
                    .toList();
            check(
                    turn(id, Stream.concat(history.stream(), questions.stream()).toList(), earlier, asker),
                    NEW_ANSWER,
                    asker);
            long askedAt = System.nanoTime();
            for (ChatMessage question : questions) {
                if (ask.redoes() && question.equals(questions.get(questions.size() - 1))) {
                    change.markAsRedone();
                }
                history.add(change.add(files.store(question), null).message());
            }
            ChatMessage empty = new ChatMessage(id, ChatMessage.Role.ASSISTANT, NEW_ANSWER, StreamState.OPEN);
            Entry answer = change.add(empty, origin(snapshot, NEW_ANSWER, asker));
            long weight = earlier.weight()
                    + questions.stream().mapToLong(each -> each.text().length()).sum();
            Optional<Entry> started = start(change, answer, turn(id, history, earlier, asker), asker, weight, askedAt);
            started.ifPresent(unused -> files.keep());
            return started;
        }
    }

    /** Like {@link #ask}, for the last answer. */
    public Optional<Entry> goOn(Decision.Continue next, Loaded recent, Asker asker) {
        Entry last = requireNonNull(recent.last());
        Turn question = turn(last.message().id(), beforeLast(recent), recent, asker);
        check(question, requireRoom(next.parts()), asker);
        Change change = change(recent.snapshot(), asker);
        Entry answer = change.extend(last, next.parts(), origin(recent.snapshot(), next.parts(), asker));
        return start(change, answer, question, asker, recent.weight(), System.nanoTime());
    }

    @Override
    public boolean accepts(StreamInfo stream) {
        return ChatNames.isAnswer(stream.name());
    }

    @Override
    public void resume(StreamProducer producer) {
        String stream = producer.info().name();
        String chatId = ChatNames.chatOf(stream);
        try (Room.Lease lease = setting.room().lease()) {
            Loaded recent = transcripts.load(transcripts.read(chatId, recent(), setting.room()), lease);
            if (recent.snapshot().openStream().filter(stream::equals).isEmpty()) {
                producer.fail("The chat has gone on without this answer");
                return;
            }
            Entry answer = requireNonNull(recent.last());
            Entry.Origin origin = answer.requireOrigin();
            JsonNode request = requireNonNullElseGet(origin.request(), StoredJson::object);
            Asker asker = new Asker(origin.asker(), origin.requestId(), request, Context.empty(), lease);
            Draft draft = new Draft(answer.message().parts());
            transcripts.fold(chatId, answer, draft, lease);
            run(
                    producer,
                    answer,
                    turn(answer.message().id(), beforeLast(recent), recent, asker),
                    draft,
                    asker,
                    recent.weight(),
                    null);
        }
    }

    /** Ahead of an app's handler that accepts every stream. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private Optional<Entry> start(Change change, Entry answer, Turn question, Asker asker, long weight, long askedAt) {
        return endings.open(change, answer.requireOrigin().stream(), chat.handOverGrace())
                .map(claimed -> {
                    try (StreamProducer producer = claimed) {
                        run(
                                producer,
                                answer,
                                question,
                                new Draft(answer.message().parts()),
                                asker,
                                weight,
                                askedAt);
                        return answer;
                    }
                });
    }

    private void run(
            StreamProducer producer,
            Entry answer,
            Turn question,
            Draft draft,
            Asker asker,
            long weight,
            @Nullable Long askedAt) {
        String chatId = question.chatId();
        long seq = answer.seq();
        Attempts attempts = new Attempts(setting, question, draft, transcripts.files(chatId), askedAt);
        AtomicBoolean failedHere = new AtomicBoolean();
        Flux<byte[]> chunks = attempts.chunks()
                .doOnError(error -> {
                    endings.closeWithStream(producer, answer, draft, attempts.failure(error));
                    failedHere.set(true);
                })
                .doOnComplete(() -> endings.closeWithStream(producer, answer, draft, null))
                .contextWrite(asker.context());
        CompletionStage<StreamInfo> piped = producer.pipeBytes(chunks);
        Room.Lease lease =
                asker.lease().split(PROMPT_COPIES * weight + Room.COPIES * StoredJson.weight(asker.request()));
        var unused = piped.whenCompleteAsync(
                (end, error) -> {
                    lease.close();
                    if (end != null) {
                        ended(chatId, seq, end.state(), failedHere.get());
                    }
                },
                setting.threads());
    }

    /** A stream that somebody else has ended did not take the answer along. */
    private void ended(String chatId, long seq, StreamState state, boolean failedHere) {
        try {
            if (state == StreamState.COMPLETED
                    || (!endings.settle(chatId, seq) && failedHere && state == StreamState.FAILED)) {
                setting.meters().ended(state);
            }
        } catch (StreamException e) {
            log.debug("An answer is left to the sweeper", e);
        }
    }

    private void check(Turn question, List<Part> soFar, Asker asker) {
        if (chat.beforeAnswer() == null) {
            return;
        }
        try {
            chat.beforeAnswer().accept(Attempts.turn(chat, question, soFar, asker.lease()));
        } catch (ResponseStatusException refusal) {
            throw Refusal.of(refusal);
        }
    }

    private List<Part> requireRoom(List<Part> parts) {
        if (setting.bytesLeft(parts) < 0) {
            throw Refusal.tooLarge("The answer would outgrow the size of a stored message.");
        }
        return parts;
    }

    private Change change(Snapshot snapshot, Asker asker) {
        return new Change(snapshot, Owner.of(asker.user()), asker.user(), chat.idleTtl());
    }

    private Turn turn(String answerId, List<ChatMessage> history, Loaded source, Asker asker) {
        boolean hasOlder = source.entries().size() < source.snapshot().rows().size();
        return new Turn(
                source.snapshot().chatId(),
                answerId,
                asker.user(),
                Prompts.window(history, chat.historyLimit(), hasOlder),
                asker.request());
    }

    private Entry.Origin origin(Snapshot snapshot, List<Part> soFar, Asker asker) {
        return new Entry.Origin(
                ChatNames.newAnswer(snapshot.chatId()),
                soFar.size() - 1,
                asker.requestId(),
                asker.user(),
                chat.handOverGrace() == null ? null : asker.request(),
                chat.afterAnswer() != null,
                null);
    }

    private static List<ChatMessage> beforeLast(Loaded recent) {
        return messages(recent.entries().subList(0, recent.entries().size() - 1));
    }

    private static List<ChatMessage> messages(List<Entry> entries) {
        return new ArrayList<>(entries.stream().map(Entry::message).toList());
    }
}

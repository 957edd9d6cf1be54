package dev.workflowstream.chat.internal.history;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamEndedEvent;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.EndedAnswer;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.EndedEvents;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stores the ends of answers. An answer's own node does that from memory, in the commit that ends its stream. A stream
 * that somebody else has ended is folded, by whichever node comes first. Any thread that may block may call.
 */
public final class Endings {

    /** The group of the events that tell the app. */
    public static final String GROUP = EndedEvents.MODULE_GROUP + "chat-answers";

    private static final int LONGEST_REASON = 4096;

    /** A follower on another node still needs the stream for a moment. */
    private static final Duration SHORTEST_KEEP = Duration.ofSeconds(5);

    /** How long a queued answer waits for another node, even if all are down. */
    private static final Duration QUEUE_GRACE = Duration.ofDays(1);

    private static final String ONLY_WHILE_QUEUED = ";hand-over=queued";

    private final ChatRows rows;
    private final Transcripts transcripts;
    private final StreamWriter writer;
    private final Supplier<Duration> replayWindow;
    private final AnswerMeters meters;

    public Endings(
            ChatRows rows,
            Transcripts transcripts,
            StreamWriter writer,
            Supplier<Duration> replayWindow,
            AnswerMeters meters) {
        this.rows = rows;
        this.transcripts = transcripts;
        this.writer = writer;
        this.replayWindow = replayWindow;
        this.meters = meters;
    }

    /** Reads the event that an end has stored. */
    public static EndedAnswer toEvent(StreamEndedEvent stored) {
        JsonNode json = StoredJson.parse(requireNonNull(stored.reason()));
        return new EndedAnswer(
                stored.name().substring(stored.name().lastIndexOf('/') + 1),
                ChatNames.chatOf(stored.name()),
                StoredJson.string(json, "id"),
                StoredForm.toUser(json),
                stored.state(),
                StoredForm.toFailure(json),
                StoredForm.toUsages(json.required("usage")),
                json.path("approvals").valueStream().map(StoredForm::toApproval).toList());
    }

    public static String reason(String text) {
        return StoredJson.line(text, LONGEST_REASON);
    }

    /** Whether an answer's stream is handed over only so that its place in the queue outlasts its node. */
    public static boolean endsWithItsNodeOnceBegun(StreamInfo stream) {
        return stream.mediaType().endsWith(ONLY_WHILE_QUEUED);
    }

    public boolean isOverloaded() {
        return writer.isOverloaded();
    }

    /** Opens an answer, in the commit that creates its stream. Empty, with neither done, if the chat has changed. */
    public Optional<StreamProducer> open(
            Change change, String stream, @Nullable Duration handOverGrace, boolean isQueued) {
        String type = StoredForm.ANSWER_TYPE + (isQueued && handOverGrace == null ? ONLY_WHILE_QUEUED : "");
        StreamOptions kept = StreamOptions.of(type).retainedFor(ChatFiles.FOR_EVER);
        Duration grace = isQueued && (handOverGrace == null || handOverGrace.compareTo(QUEUE_GRACE) < 0)
                ? QUEUE_GRACE
                : handOverGrace;
        return rows.produce(stream, grace == null ? kept : kept.handingOverWithin(grace), change.json());
    }

    /** Has the producer's end store the answer, which must be all in the draft. It does not block. */
    public void closeWithStream(
            StreamProducer producer, Entry open, Draft draft, ChatMessage.@Nullable Failure failure) {
        StreamState state = failure == null ? StreamState.COMPLETED : StreamState.FAILED;
        draft.end(state);
        Entry ended = open.with(draft, state, failure, null);
        ObjectNode change = closing(open, ended, true);
        // A tool that the app has hidden has no call among the parts, but may have a stored result too.
        if (!ended.message().parts(Part.ToolCall.class).isEmpty()
                || !draft.begun().isEmpty()) {
            change.put("hasTools", true);
        }
        ((Rider.Carrier) producer).endWith(state, ChatRows.rider(change));
    }

    /** Stores an answer from its stream, if that has ended and its row is still open. Returns whether it did. */
    public boolean settle(String chatId, long seq) {
        Snapshot snapshot = transcripts.readHeads(chatId, Query.at(seq));
        if (snapshot.openAt(seq)
                .filter(open -> !transcripts.isRunning(open.stream()))
                .isEmpty()) {
            return false;
        }
        try (Room.Lease lease = Room.UNLIMITED.lease()) {
            for (Entry open : transcripts.load(snapshot, lease).entries()) {
                Entry ended = transcripts.current(chatId, open, lease);
                boolean hasRun = !snapshot.queued().contains(open.message().id())
                        || !ended.message().parts().equals(open.message().parts());
                if (open.isOpen()
                        && !ended.isOpen()
                        && rows.write(closing(open, ended, hasRun).put("folded", true))
                                .equals(ChatRows.DONE)) {
                    meters.ended(ended.message().state());
                    return true;
                }
            }
            return false;
        } catch (Refusal deleted) {
            return false;
        }
    }

    /** Stops an answer, on whichever node it runs, and stores it. */
    public void stop(String chatId, Snapshot.Open answer) {
        try {
            writer.cancel(answer.stream());
        } catch (StreamNotFoundException gone) {
            // It is over already.
        }
        settle(chatId, answer.seq());
    }

    /** Stops the first answer whose stream has not ended. */
    public void stopRunning(Snapshot chat) {
        for (Snapshot.Open answer : chat.open()) {
            if (chat.open().size() == 1 || !settle(chat.chatId(), answer.seq())) {
                stop(chat.chatId(), answer);
                return;
            }
        }
    }

    private ObjectNode closing(Entry open, Entry ended, boolean hasRun) {
        Entry.Origin origin = open.requireOrigin();
        ChatMessage answer = ended.message();
        List<Part.Usage> calls = hasRun
                ? answer.usage()
                        .subList(open.message().usage().size(), answer.usage().size())
                : List.of();
        String request = origin.request() != null && ended.mayGoOn() ? StoredJson.text(origin.request()) : null;
        ObjectNode outcome = StoredForm.put(StoredJson.object(), answer.failure())
                .put("id", answer.id())
                .set("usage", StoredForm.toJson(calls));
        ObjectNode json = ChatRows.change("close", ChatNames.chatOf(origin.stream()))
                .put("seq", open.seq())
                .put("stream", origin.stream())
                .put("state", answer.state().name())
                .put("keptFor", ChatRows.interval(Collections.max(List.of(replayWindow.get(), SHORTEST_KEEP))))
                .put("request", request)
                .put("deadline", ended.deadline())
                .setAll(outcome);
        json.put(
                "weight",
                MessageRow.putParts(json, answer.parts(), open.message().parts()) + Metadata.weight(request));
        answer.waitingApprovals()
                .forEach(each -> outcome.withArrayProperty("approvals").add(StoredForm.toJson(each)));
        return origin.reported()
                ? json.put("group", GROUP)
                        .put("event", StoredForm.put(outcome, origin.asker()).toString())
                : json;
    }
}

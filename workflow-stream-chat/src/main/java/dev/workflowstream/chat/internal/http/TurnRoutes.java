package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess.Action;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.answering.Asker;
import dev.workflowstream.chat.internal.answering.Desk;
import dev.workflowstream.chat.internal.answering.Withdrawals;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Owner;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes that start, show and stop answers. */
record TurnRoutes(Chat chat, Gate gate, ChatStore store, Desk desk) {

    private static final int USUAL_MESSAGES = 50;

    Plan submitAiSdk(Call call) {
        Gate.Caller caller = gate.identify(call);
        ObjectNode body = read(caller, "id", Action.SEND);
        PageFiles files = files(call, Json.string(body, "id"));
        AiSdkRequest request = AiSdkRequest.parse(body, maxQuestion(), files);
        Desk.Outcome outcome = desk.submit(
                        gate.to(files.chatId(), caller), request.submission(), asker(caller, null, request.rest()))
                .orElseThrow(() -> Refusal.conflict("No tool call of the chat's last answer waits for these results."));
        return keeping(
                0,
                call,
                new AiSdkFraming(outcome.answer(), outcome.firstPart(), outcome.isQueued(), files, call.headers())
                        .plan());
    }

    /** Until its messages are known it may only be a wish to catch up. */
    Plan submitAgUi(Call call) {
        Gate.Caller caller = gate.identify(call);
        ObjectNode body = read(caller, "threadId", Action.READ);
        PageFiles files = files(call, Json.string(body, "threadId"));
        AgUiRequest request = AgUiRequest.parse(body, maxQuestion(), files);
        if (!request.writes()) {
            return catchUp(caller, request, files);
        }
        // A page whose decision was not the first may have any part of what followed, and AG-UI would add it twice.
        return desk.submit(
                        gate.to(request.threadId(), caller),
                        request.submission(),
                        asker(caller, request.runId(), request.rest()))
                .filter(outcome -> !outcome.isRepeat() || outcome.firstPart() == 0)
                .map(outcome -> keeping(
                        call.body().memory(),
                        call,
                        AgUiFraming.answer(request, outcome.answer(), outcome.firstPart(), files)))
                .orElseGet(() -> catchUp(caller, request, files));
    }

    /** Only shows the chat. CopilotKit sends along the messages that it has, and the last may be a question. */
    Plan connectAgUi(Call call) {
        Gate.Caller caller = gate.identify(call);
        ObjectNode body = read(caller, "threadId", Action.READ);
        body.putArray("messages");
        PageFiles files = files(call, Json.string(body, "threadId"));
        return catchUp(caller, AgUiRequest.parse(body, maxQuestion(), files), files);
    }

    /** An answer that has just ended is sent too: the page may have loaded the history while it was open. */
    Plan resume(Call call) {
        Instant since = Instant.now().minus(chat.replayWindow());
        Snapshot heads = gate.admitToHeads(call, Action.READ, Query.latest(USUAL_MESSAGES));
        Long seq = heads.running()
                .map(Snapshot.Open::seq)
                .or(() -> heads.rows().stream()
                        .filter(row -> row.endedAt() != null && row.endedAt().isAfter(since))
                        .max(Comparator.comparing(row -> requireNonNull(row.endedAt())))
                        .map(row -> row.head().seq()))
                .orElse(null);
        Entry answer = seq == null
                ? null
                : store.transcripts()
                        .load(
                                store.transcripts()
                                        .readMore(
                                                heads,
                                                Query.upTo(seq, 1),
                                                call.lease().room().unreserved()),
                                call.lease())
                        .last();
        return answer != null && answer.origin() != null
                ? new AiSdkFraming(
                                toShow(answer, call.chatId(), call),
                                0,
                                false,
                                files(call, call.chatId()),
                                call.headers())
                        .plan()
                : Reply.empty(HttpStatus.NO_CONTENT);
    }

    /** A stop that names its answer is safe to repeat, since it cannot hit the next one in the queue. */
    Plan stop(Call call) {
        Snapshot snapshot = gate.admitToHeads(call, Action.STOP, Query.latest(1));
        call.query()
                .apply("answerId")
                .filter(StringUtils::hasText)
                .map(AgUiMessages::answerOf)
                .ifPresentOrElse(
                        id -> snapshot.open().stream()
                                .filter(open -> open.id().equals(id))
                                .forEach(open -> store.endings().stop(snapshot.chatId(), open)),
                        () -> store.endings().stopRunning(snapshot));
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    Plan withdraw(Call call) {
        Gate.Caller caller = gate.identify(call);
        String questionId = requireNonNull(call.path().get("question"));
        new Withdrawals(store)
                .withdraw(
                        gate.admit(caller, call.chatId(), Action.STOP, Withdrawals.query(questionId)),
                        questionId,
                        question -> question.user() == null
                                || new Owner(question.user(), question.realm()).is(caller.user()));
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    /** A caller who may not use the chat is refused as soon as a large body has named it. */
    private ObjectNode read(Gate.Caller caller, String idField, Action action) {
        return caller.call().body().json(chat.maxRequestSize().toBytes(), bytes -> {
            Optional<String> chatId = Json.findString(bytes, idField);
            chatId.ifPresent(id -> gate.requireAny(caller, id, action, Action.APPROVE));
            return chatId.isPresent();
        });
    }

    private Plan catchUp(Gate.Caller caller, AgUiRequest request, PageFiles files) {
        Call call = caller.call();
        Snapshot snapshot = gate.admit(caller, request.threadId(), Action.READ, Query.latest(USUAL_MESSAGES));
        Loaded recent = store.transcripts().load(snapshot, call.lease());
        List<ChatMessage> history = new ArrayList<>();
        Entry running = null;
        for (Entry stored : recent.entries()) {
            Entry entry = toShow(stored, request.threadId(), call);
            if (entry.isOpen()
                    && recent.snapshot()
                            .running()
                            .filter(open -> open.seq() == entry.seq())
                            .isPresent()) {
                running = entry;
            } else {
                history.add(entry.message());
            }
        }
        return running != null
                ? AgUiFraming.catchUp(request, history, running, files)
                : AgUiFraming.catchUp(request, history, files);
    }

    /** A message whole if it has ended, and else up to where its stream begins. */
    private Entry toShow(Entry entry, String chatId, Call call) {
        return !entry.isOpen() || store.transcripts().isRunning(entry.requireOrigin().stream())
                ? entry
                : store.transcripts().current(chatId, entry, call.lease());
    }

    private PageFiles files(Call call, String chatId) {
        return new PageFiles(chat, store.transcripts().files(chatId), call.contextPath());
    }

    private long maxQuestion() {
        return chat.maxRequestSize().toBytes() / 4;
    }

    /** A response that follows an answer lasts long, and needs little of what its request has read. */
    private static Plan keeping(long bytes, Call call, Plan plan) {
        if (plan instanceof Plan.Follow) {
            call.lease().shrinkTo(bytes);
        }
        return plan;
    }

    private static Asker asker(Gate.Caller caller, @Nullable String requestId, JsonNode rest) {
        return new Asker(
                caller.user(),
                requestId,
                rest,
                caller.call().context(),
                caller.call().lease(),
                true);
    }
}

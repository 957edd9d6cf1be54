package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess.Action;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.answering.Answers;
import dev.workflowstream.chat.internal.answering.Asker;
import dev.workflowstream.chat.internal.answering.Decision;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes that start, show and stop answers. */
record TurnRoutes(Chat chat, Gate gate, ChatStore store, Answers answers) {

    private static final int USUAL_MESSAGES = 50;
    private static final int MAX_RACES = 8;

    /** How a dialect responds to a submission. */
    private record Responses(BiFunction<Entry, Integer, Plan> answer, Supplier<Plan> nothingNew) {}

    Plan submitAiSdk(Call call) {
        Gate.Caller caller = gate.identify(call);
        ObjectNode body = read(caller, "id", Action.SEND);
        PageFiles files = files(call, Json.string(body, "id"));
        AiSdkRequest request = AiSdkRequest.parse(body, maxQuestion(), files);
        Responses responses = new Responses(
                (entry, firstPart) -> new AiSdkFraming(entry, firstPart, files, call.headers()).plan(), () -> {
                    throw Refusal.conflict("No tool call of the chat's last answer waits for these results.");
                });
        Plan plan =
                submit(caller, files.chatId(), request.submission(), asker(caller, null, request.rest()), responses);
        return keeping(0, call, plan);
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
        Responses responses = new Responses(
                (entry, firstPart) ->
                        keeping(call.body().memory(), call, AgUiFraming.answer(request, entry, firstPart, files)),
                () -> catchUp(caller, request, files));
        return submit(
                caller,
                request.threadId(),
                request.submission(),
                asker(caller, request.runId(), request.rest()),
                responses);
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
        Entry last =
                toShow(store.transcripts().load(gate.admit(call, Action.READ, Query.latest(1)), call.lease()), call);
        return last != null && (last.isOpen() || endedAfter(since, last.origin()))
                ? new AiSdkFraming(last, 0, files(call, call.chatId()), call.headers()).plan()
                : Reply.empty(HttpStatus.NO_CONTENT);
    }

    Plan stop(Call call) {
        store.endings().stop(gate.admit(call, Action.STOP, Query.latest(1)));
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    /** A caller who may not use the chat is refused as soon as a large body has named it. */
    private ObjectNode read(Gate.Caller caller, String idField, Action action) {
        return caller.call()
                .body()
                .json(
                        chat.maxRequestSize().toBytes(),
                        bytes -> Json.findString(bytes, idField)
                                .map(chatId -> gate.admit(caller, chatId, action, Query.NONE))
                                .isPresent());
    }

    /** A request that loses a race is decided again, on the chat as the winner left it. */
    private Plan submit(Gate.Caller caller, String chatId, Submission submission, Asker asker, Responses responses) {
        Transcripts transcripts = store.transcripts();
        boolean existed = false;
        for (int race = 0; race < MAX_RACES; race++) {
            Snapshot snapshot =
                    gate.admit(caller, chatId, Action.SEND, answers.recent().lookingFor(submission.ids()));
            if (existed && snapshot.deletion() != null) {
                throw Refusal.notFound("The chat has been deleted.");
            }
            existed = snapshot.chat() != null;
            if (snapshot.openStream()
                    .filter(stream -> !transcripts.isRunning(stream))
                    .isPresent()) {
                store.endings().settle(chatId, snapshot.rows().get(0).head().seq());
                continue;
            }
            Loaded recent = transcripts.load(snapshot, asker.lease());
            Decision decision = Decision.on(submission, asker.requestId(), recent.snapshot(), recent.last());
            if (decision instanceof Decision.NothingNew) {
                return responses.nothingNew().get();
            }
            Entry answer = carryOut(decision, recent, caller, asker).orElse(null);
            if (answer != null) {
                boolean continues = submission instanceof Submission.Results;
                return responses
                        .answer()
                        .apply(answer, continues ? answer.requireOrigin().firstPart() : 0);
            }
        }
        throw Refusal.conflict("The chat keeps changing. Try again.");
    }

    private Optional<Entry> carryOut(Decision decision, Loaded recent, Gate.Caller caller, Asker asker) {
        if (decision instanceof Decision.Ask ask) {
            if (ask.cutFrom() != null) {
                gate.require(caller, Action.EDIT, recent.snapshot());
            }
            return answers.ask(ask, recent, asker);
        }
        return decision instanceof Decision.Continue next
                ? answers.goOn(next, recent, asker)
                : Optional.ofNullable(recent.last());
    }

    private Plan catchUp(Gate.Caller caller, AgUiRequest request, PageFiles files) {
        Call call = caller.call();
        Snapshot snapshot = gate.admit(caller, request.threadId(), Action.READ, Query.latest(USUAL_MESSAGES));
        Loaded recent = store.transcripts().load(snapshot, call.lease());
        Entry last = toShow(recent, call);
        List<ChatMessage> history =
                new ArrayList<>(recent.entries().stream().map(Entry::message).toList());
        if (last != null) {
            history.set(history.size() - 1, last.message());
        }
        return last != null && last.isOpen()
                ? AgUiFraming.catchUp(request, history.subList(0, history.size() - 1), last, files)
                : AgUiFraming.catchUp(request, history, files);
    }

    /** The last message: whole if it has ended, and else up to where its stream begins. */
    private @Nullable Entry toShow(Loaded recent, Call call) {
        Entry last = recent.last();
        return last == null
                        || recent.snapshot()
                                .openStream()
                                .filter(store.transcripts()::isRunning)
                                .isPresent()
                ? last
                : store.transcripts().current(recent.snapshot().chatId(), last, call.lease());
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
                caller.call().lease());
    }

    private static boolean endedAfter(Instant time, Entry.@Nullable Origin origin) {
        return origin != null && origin.endedAt() != null && origin.endedAt().isAfter(time);
    }
}

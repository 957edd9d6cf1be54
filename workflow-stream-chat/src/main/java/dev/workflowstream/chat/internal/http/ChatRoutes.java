package dev.workflowstream.chat.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamException;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.answering.Answers;
import dev.workflowstream.chat.internal.answering.Asker;
import dev.workflowstream.chat.internal.answering.Decision;
import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Transcript;
import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.Reply;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The chat's routes, for either web stack. They block. Each gets its chat from {@link #admit}, and no other way. */
public final class ChatRoutes {

    private static final int USUAL_MESSAGES = 50;
    private static final int ENOUGH_BYTES = 8 << 20;
    private static final int MAX_RACES = 5;

    private final Chat chat;
    private final ChatStore store;
    private final Answers answers;

    record Route(HttpMethod method, String path, Function<Call, Plan> handler) {

        Plan plan(Call call) {
            try {
                return handler.apply(call);
            } catch (Refusal refusal) {
                return Reply.problem(refusal.status(), requireNonNull(refusal.getMessage()));
            } catch (StreamException e) {
                return Reply.problem(e);
            }
        }
    }

    /** How a dialect responds to a submission. */
    private record Responses(BiFunction<Entry, Integer, Plan> answer, Function<Transcript, Plan> nothingNew) {}

    public ChatRoutes(Chat chat, ChatStore store, Answers answers) {
        this.chat = chat;
        this.store = store;
        this.answers = answers;
    }

    List<Route> all() {
        String base = chat.basePath();
        return List.of(
                new Route(HttpMethod.POST, base + "/chat", this::submitAiSdk),
                new Route(HttpMethod.GET, base + "/chat/{id}/stream", this::resume),
                new Route(HttpMethod.POST, base + "/chat/{id}/stop", this::stop),
                new Route(
                        HttpMethod.GET,
                        base + "/chat/{id}/messages",
                        call -> messages(call, UnaryOperator.identity(), AiSdkMessages::of)),
                new Route(HttpMethod.POST, base + "/ag-ui", this::submitAgUi),
                new Route(
                        HttpMethod.GET,
                        base + "/ag-ui/{id}/messages",
                        call -> messages(call, AgUiMessages::answerOf, AgUiMessages::of)));
    }

    Upload newUpload() {
        return new Upload(chat.maxRequestSize().toBytes());
    }

    private Transcript admit(Call call, String chatId, boolean writes, int expectedMessages) {
        Transcript transcript = store.read(chatId, expectedMessages);
        String user = call.user();
        boolean isOwner = user != null && (transcript.isEmpty() || user.equals(transcript.owner()));
        if (!chat.access().allows(new ChatAccess.Request(chatId, call.principal(), call.headers(), writes, isOwner))) {
            throw new Refusal(HttpStatus.FORBIDDEN, "You may not use this chat.");
        }
        return transcript;
    }

    private Plan submitAiSdk(Call call) {
        AiSdkRequest request = AiSdkRequest.parse(call.jsonBody(), maxQuestion());
        Asker asker = new Asker(call.user(), null, request.rest(), call.context());
        Responses responses = new Responses((entry, firstPart) -> new AiSdkFraming(entry, firstPart).plan(), unused -> {
            throw Refusal.conflict("No tool call of the chat's last answer waits for these results.");
        });
        return submit(call, request.chatId(), request.submission(), asker, responses);
    }

    private Plan submitAgUi(Call call) {
        AgUiRequest request = AgUiRequest.parse(call.jsonBody(), maxQuestion());
        if (!request.writes()) {
            return catchUp(request, admit(call, request.threadId(), false, USUAL_MESSAGES));
        }
        Asker asker = new Asker(call.user(), request.runId(), request.rest(), call.context());
        Responses responses = new Responses(
                (entry, firstPart) -> AgUiFraming.answer(request, entry, firstPart),
                transcript -> catchUp(request, transcript));
        return submit(call, request.threadId(), request.submission(), asker, responses);
    }

    /** A request that loses a race is decided again, on the chat as the winner left it. */
    private Plan submit(Call call, String chatId, Submission submission, Asker asker, Responses responses) {
        for (int race = 0; race < MAX_RACES; race++) {
            Transcript transcript = admit(call, chatId, true, Math.max(Decision.RECENT, chat.historyLimit()));
            Decision decision = Decision.on(submission, asker.requestId(), transcript);
            if (decision instanceof Decision.NothingNew) {
                return responses.nothingNew().apply(transcript);
            }
            Optional<Entry> answer =
                    decision instanceof Decision.Ask ask ? answers.start(ask, transcript, asker) : toShow(transcript);
            if (answer.isPresent()) {
                boolean continues = submission instanceof Submission.Results;
                return responses
                        .answer()
                        .apply(
                                answer.get(),
                                continues ? answer.get().requireOrigin().firstPart() : 0);
            }
        }
        throw Refusal.conflict("The chat keeps changing. Try again.");
    }

    private static Plan catchUp(AgUiRequest request, Transcript transcript) {
        return toShow(transcript)
                .filter(Entry::isOpen)
                .map(open -> AgUiFraming.catchUp(request, excerpt(transcript, open.parent(), USUAL_MESSAGES - 1), open))
                .orElseGet(() ->
                        AgUiFraming.catchUp(request, excerpt(transcript, transcript.lastIndex(), USUAL_MESSAGES)));
    }

    /** An answer that has just ended is sent too: the page may have loaded the history while it was open. */
    private Plan resume(Call call) {
        Instant since = Instant.now().minus(chat.replayWindow());
        return toShow(admit(call, call.chatId(), false, 1))
                .filter(last -> last.isOpen() || endedAfter(since, last.origin()))
                .map(last -> new AiSdkFraming(last, 0).plan())
                .orElseGet(() -> Reply.empty(HttpStatus.NO_CONTENT));
    }

    private Plan stop(Call call) {
        answers.stop(admit(call, call.chatId(), true, 1));
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    private Plan messages(
            Call call, UnaryOperator<String> toMessageId, Function<List<ChatMessage>, List<ObjectNode>> dialect) {
        int limit = call.limit(USUAL_MESSAGES);
        String before = call.query().apply("before").map(toMessageId).orElse(null);
        Transcript transcript = admit(call, call.chatId(), false, before == null ? limit : ChatStore.MAX_MESSAGES);
        Reply reply = Reply.empty(HttpStatus.OK);
        reply.headers().setContentType(MediaType.APPLICATION_JSON);
        reply.headers().set("X-Content-Type-Options", "nosniff");
        long last = before == null ? transcript.lastIndex() : indexBefore(before, transcript);
        reply.body().add(JsonMapper.shared().writeValueAsBytes(dialect.apply(excerpt(transcript, last, limit))));
        return reply;
    }

    private static long indexBefore(String messageId, Transcript transcript) {
        return transcript
                .find(messageId)
                .orElseThrow(() -> new Refusal(
                        HttpStatus.NOT_FOUND,
                        "'before' names no message of the chat. An edit may have cut it off: load the messages again."))
                .parent();
    }

    /** It is built in memory, and its client chooses both the number of its messages and their sizes. */
    private static List<ChatMessage> excerpt(Transcript transcript, long lastIndex, int limit) {
        return transcript.upTo(lastIndex, limit, ENOUGH_BYTES);
    }

    private long maxQuestion() {
        return chat.maxRequestSize().toBytes() / 4;
    }

    /** The last message: whole if it has ended, and else up to where its stream begins. */
    private static Optional<Entry> toShow(Transcript transcript) {
        return transcript.isAnswering() ? transcript.lastStored() : transcript.last();
    }

    private static boolean endedAfter(Instant time, Entry.@Nullable Origin origin) {
        return origin != null && origin.endedAt() != null && origin.endedAt().isAfter(time);
    }
}

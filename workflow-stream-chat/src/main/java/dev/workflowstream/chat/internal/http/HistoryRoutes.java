package dev.workflowstream.chat.internal.http;

import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatAccess.Action;
import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.ChatUser;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredChat;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.springframework.http.HttpStatus;
import org.springframework.util.StringUtils;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes that read a chat's messages, and that list, rename and delete chats. */
record HistoryRoutes(Chat chat, Gate gate, ChatStore store) {

    @FunctionalInterface
    private interface Dialect {
        List<ObjectNode> toJson(List<ChatMessage> messages, Set<String> queued, PageFiles files);
    }

    Plan aiSdkMessages(Call call) {
        return messages(call, UnaryOperator.identity(), AiSdkMessages::of);
    }

    Plan agUiMessages(Call call) {
        return messages(call, AgUiMessages::answerOf, (messages, queued, files) -> AgUiMessages.of(messages, files));
    }

    Plan list(Call call) {
        int limit = call.limit();
        Gate.Caller caller = gate.identify(call);
        gate.requireList(caller);
        ChatUser user = caller.user();
        ArrayNode chats = Json.object().arrayNode();
        if (user != null) {
            Instant before = before(call).map(place -> position(user, place)).orElse(null);
            store.list(user, before, limit, call.lease()).forEach(each -> chats.add(toJson(each)));
        }
        return Route.json(HttpStatus.OK, chats);
    }

    Plan rename(Call call) {
        StoredChat stored = gate.admit(call, Action.EDIT, Query.NONE).chat();
        String title = Json.string(call.body().json(RequestBody.SMALL, bytes -> true), "title");
        try {
            return Route.json(
                    HttpStatus.OK,
                    toJson(store.rename(Optional.ofNullable(stored).orElseThrow(), title)));
        } catch (NoSuchElementException e) {
            throw Refusal.notFound("There is no chat with this id.");
        } catch (IllegalArgumentException e) {
            throw Refusal.malformed("'title' cannot be used. " + e.getMessage());
        }
    }

    Plan delete(Call call) {
        store.delete(() -> gate.admit(call, Action.DELETE, Query.NONE));
        return Reply.empty(HttpStatus.NO_CONTENT);
    }

    private Plan messages(Call call, UnaryOperator<String> toMessageId, Dialect dialect) {
        int limit = call.limit();
        String before = before(call).map(toMessageId).orElse(null);
        Snapshot snapshot =
                gate.admit(call, Action.READ, before == null ? Query.latest(limit) : Query.before(before, limit));
        Transcripts transcripts = store.transcripts();
        Transcripts.Loaded loaded = transcripts.load(snapshot, call.lease());
        if (before != null && loaded.snapshot().find(before).isEmpty()) {
            throw Refusal.notFound(
                    "'before' names no message of the chat. An edit may have cut it off: load the messages again.");
        }
        PageFiles files = new PageFiles(chat, transcripts.files(call.chatId()), call.contextPath());
        return Route.json(
                HttpStatus.OK,
                Json.object()
                        .arrayNode()
                        .addAll(dialect.toJson(
                                transcripts.messages(loaded, call.lease()),
                                loaded.snapshot().queued(),
                                files)));
    }

    /** A time stays where it is when a chat moves to the top. A chat's id will do too. */
    private Instant position(ChatUser user, String before) {
        try {
            return OffsetDateTime.parse(before.strip().replace(' ', '+')).toInstant();
        } catch (DateTimeParseException notATime) {
            return Optional.of(before)
                    .filter(id -> ChatNames.isId(id) && !id.contains("/"))
                    .flatMap(id -> store.find(user, id))
                    .orElseThrow(
                            () -> Refusal.notFound("'before' is neither the updatedAt nor the id of a chat of yours."))
                    .updatedAt();
        }
    }

    private static Optional<String> before(Call call) {
        return call.query().apply("before").filter(StringUtils::hasLength);
    }

    static ObjectNode toJson(ChatInfo chat) {
        return Json.object()
                .put("id", chat.id())
                .put("title", chat.title())
                .put("createdAt", Json.time(chat.createdAt()))
                .put("updatedAt", Json.time(chat.updatedAt()))
                .set("metadata", chat.metadata());
    }
}

package dev.workflowstream.chat.internal.answering;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.chat.Chat;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.Turn;
import dev.workflowstream.chat.internal.history.Change;
import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.Owner;
import dev.workflowstream.chat.internal.history.Query;
import dev.workflowstream.chat.internal.history.Snapshot;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.history.Transcripts;
import dev.workflowstream.chat.internal.history.Transcripts.Loaded;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.tools.Approvals;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Carries out decisions. An answer's rows commit with the claim of its stream, so whenever a node dies, an open answer has a
 * stream whose lease will end it or hand it over. Each method gives the answer's entry, and is empty, with nothing done, if
 * the chat has changed since it was read. Any thread that may block may call.
 */
record Answers(Setting setting, AnswerRunner runner) {

    /** Its first step is in the rows and not in its stream, whose first chunk is the one that never waits. */
    private static final List<Part> NEW_ANSWER = List.of(new Part.Step());

    /** An asker who could approve a waiting call, and asks a question instead, has given it up. */
    Optional<Entry> ask(Decision.Ask ask, Loaded recent, Asker asker, BooleanSupplier mayApprove) {
        Transcripts transcripts = setting.transcripts();
        Snapshot snapshot = recent.snapshot();
        Change change = change(snapshot, asker);
        Loaded earlier = recent;
        if (ask.cutFrom() != null) {
            if (transcripts.hasOtherAuthor(snapshot.chatId(), ask.cutFrom(), asker.user())
                    || transcripts.hasOthersDecision(snapshot.chatId(), ask.cutFrom(), asker.user())) {
                throw Refusal.conflict(
                        "That would remove a message that somebody else has written, or a decision of theirs.");
            }
            change.cutFrom(ask.cutFrom());
            Query query = Query.before(ask.cutFrom(), setting.chat().historyLimit());
            earlier = transcripts.load(
                    transcripts.readMore(snapshot, query, setting.room().unreserved()), asker.lease());
        }
        List<ChatMessage> history = new ArrayList<>();
        for (Entry entry : earlier.entries()) {
            List<Part.ToolResult> results = history.size() == earlier.entries().size() - 1 ? ask.results() : List.of();
            // Whoever asks behind a running answer may not have seen what that is about to wait for.
            boolean movesOn = asker.isPage()
                    && snapshot.open().isEmpty()
                    && isLeftWaiting(entry, asker)
                    && (entry.message().waitingApprovals().isEmpty() || mayApprove.getAsBoolean());
            history.add(movesOn || !results.isEmpty() ? leave(entry, results, movesOn, change) : entry.message());
        }
        String id = UUID.randomUUID().toString();
        try (QuestionFiles files = new QuestionFiles(transcripts.files(snapshot.chatId()))) {
            List<ChatMessage> questions = files.resolve(ask.questions()).stream()
                    .map(each -> each.by(asker.user()))
                    .toList();
            if (asker.isPage()) {
                check(
                        setting.question(
                                id,
                                Stream.concat(history.stream(), questions.stream())
                                        .toList(),
                                earlier,
                                asker),
                        NEW_ANSWER,
                        asker);
            }
            long askedAt = System.nanoTime();
            for (ChatMessage question : questions) {
                if (ask.redoes() && question.equals(questions.get(questions.size() - 1))) {
                    change.markAsRedone();
                }
                history.add(change.add(files.store(question), null).message());
            }
            ChatMessage empty = new ChatMessage(id, ChatMessage.Role.ASSISTANT, NEW_ANSWER, StreamState.OPEN);
            Entry answer = change.add(empty, origin(snapshot, NEW_ANSWER, asker, false));
            long weight = earlier.weight()
                    + questions.stream().mapToLong(each -> each.text().length()).sum();
            Optional<Entry> started = start(
                    change, snapshot, answer, setting.question(id, history, earlier, asker), asker, weight, askedAt);
            started.ifPresent(unused -> files.keep());
            return started;
        }
    }

    /** Adds results and decisions to the last of the loaded messages, and has the agent go on if nothing waits. */
    Optional<Entry> amend(Decision.Amend next, Loaded upToAnswer, Asker requester) {
        Entry stored = requireNonNull(upToAnswer.last());
        Snapshot snapshot = upToAnswer.snapshot();
        Change change = change(snapshot, requester);
        List<Part> parts = requireRoom(next.parts());
        if (!next.goesOn()) {
            return Optional.of(change.extend(stored, parts, null))
                    .filter(unused -> setting.store().commit(change));
        }
        Entry.Origin first = stored.requireOrigin();
        boolean isStranger = !requester.isPage() || !Objects.equals(first.asker(), requester.user());
        boolean lendsNothing = next.followsApproval() && isStranger;
        // Or the rest of one user's answer would run with the rights of another, who has only approved one call.
        Asker asker = new Asker(
                lendsNothing ? first.asker() : requester.user(),
                requester.requestId(),
                fields(
                        first.request(),
                        lendsNothing ? StoredJson.object() : requester.request(),
                        next.followsApproval()),
                lendsNothing ? null : requester.context(),
                requester.lease(),
                requester.isPage());
        Turn question = setting.question(upToAnswer, asker);
        if (asker.isPage()) {
            check(question, parts, asker);
        }
        Entry answer = change.extend(stored, parts, origin(snapshot, parts, asker, true));
        return start(change, snapshot, answer, question, asker, upToAnswer.weight(), System.nanoTime());
    }

    private Optional<Entry> start(
            Change change, Snapshot chat, Entry answer, Turn question, Asker asker, long weight, long askedAt) {
        boolean isQueued = !chat.open().isEmpty();
        return setting.endings()
                .open(change, answer.requireOrigin().stream(), setting.chat().handOverGrace(), isQueued)
                .map(claimed -> {
                    Runnable start = () -> {
                        try (StreamProducer producer = claimed) {
                            if (isQueued) {
                                runner.whenDue(producer, answer, asker);
                            } else {
                                runner.now(
                                        producer,
                                        answer.withRequest(asker.request()),
                                        question,
                                        asker,
                                        weight,
                                        askedAt);
                            }
                        }
                    };
                    // An answer takes its thread's context along. Reactor's operators might bring the caller's to
                    // another
                    // thread.
                    CompletableFuture.runAsync(start, asker.context() == null ? setting.threads() : Runnable::run)
                            .join();
                    return answer;
                });
    }

    private static boolean isLeftWaiting(Entry entry, Asker asker) {
        Entry.Origin origin = entry.origin();
        return origin != null
                && Objects.equals(origin.asker(), asker.user())
                && (origin.request() != null
                        || !entry.message().waitingApprovals().isEmpty()
                        || !ToolCalls.due(entry.message().parts()).isEmpty());
    }

    /** Gives an earlier answer the page's last results. If its user moves on, none of its tools can run any more. */
    private ChatMessage leave(Entry entry, List<Part.ToolResult> results, boolean movesOn, Change change) {
        Draft draft = new Draft(entry.message().parts());
        results.forEach(draft::add);
        requireRoom(draft.parts());
        if (movesOn) {
            entry.message()
                    .waitingApprovals()
                    .forEach(request -> Approvals.decide(draft, request, Part.Approval.Status.EXPIRED, null, null));
            ToolCalls.due(draft.parts())
                    .forEach(call -> draft.add(Part.ToolResult.error(call.id(), ToolCalls.NOT_RUN)));
        }
        return change.extend(movesOn ? entry.withRequest(null) : entry, draft.parts(), null)
                .message();
    }

    /** A page's results may bring newer fields, such as its state. A decision changes none, so that what was approved holds. */
    private static JsonNode fields(@Nullable JsonNode first, JsonNode later, boolean followsApproval) {
        if (first == null || followsApproval) {
            return requireNonNullElse(first, later);
        }
        ObjectNode both = StoredJson.object().setAll((ObjectNode) first);
        later.forEachEntry((name, value) -> {
            if (!both.has(name) || !(value.isNull() || (value.isContainer() && value.isEmpty()))) {
                both.set(name, value);
            }
        });
        return both;
    }

    private void check(Turn question, List<Part> soFar, Asker asker) {
        Consumer<Turn> check = setting.chat().beforeAnswer();
        try {
            if (check != null) {
                check.accept(setting.turn(question, soFar, asker.lease()));
            }
        } catch (ResponseStatusException refusal) {
            throw Refusal.of(refusal);
        }
    }

    private List<Part> requireRoom(List<Part> parts) {
        if (AnswerWriter.bytesLeft(setting, parts) < 0) {
            throw Refusal.tooLarge("The answer would outgrow the size of a stored message.");
        }
        return parts;
    }

    private Change change(Snapshot snapshot, Asker asker) {
        return new Change(
                snapshot, Owner.of(asker.user()), asker.user(), setting.chat().idleTtl());
    }

    private Entry.Origin origin(Snapshot snapshot, List<Part> soFar, Asker asker, boolean goesOn) {
        Chat chat = setting.chat();
        boolean mayRunElsewhere =
                goesOn || chat.handOverGrace() != null || !snapshot.open().isEmpty();
        return new Entry.Origin(
                ChatNames.newAnswer(snapshot.chatId()),
                soFar.size() - (soFar.get(soFar.size() - 1) instanceof Part.Step ? 1 : 0),
                asker.requestId(),
                asker.user(),
                mayRunElsewhere ? asker.request() : null,
                chat.afterAnswer() != null,
                null);
    }
}

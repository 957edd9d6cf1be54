package dev.workflowstream.chat.internal.answering;

import static java.util.stream.Collectors.toSet;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Entry;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.history.Transcript;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a submission means for a chat. Deciding changes nothing. */
public sealed interface Decision {

    /** How far back a repeated question is always looked for. */
    int RECENT = 50;

    /** The last answer is the one to this submission. */
    record Repeat() implements Decision {}

    /** No tool call waits for these results. */
    record NothingNew() implements Decision {}

    /**
     * The agent is to be asked.
     *
     * @param after the index of the entry to go on from, or null for the end of the chat
     * @param messages those to add first
     * @param answer the answer as far as it is known, up to the start of its next step
     */
    record Ask(@Nullable Long after, List<ChatMessage> messages, ChatMessage answer) implements Decision {}

    /** Throws a {@link Refusal} if the submission does not fit the chat. */
    static Decision on(Submission submission, @Nullable String requestId, Transcript chat) {
        Decision decision = submission instanceof Submission.Question question
                ? on(question, requestId, chat)
                : on((Submission.Results) submission, chat);
        if (decision instanceof Ask && chat.isAnswering()) {
            throw Refusal.conflict("An answer is in progress. Wait for its end, or stop it.");
        }
        return decision;
    }

    private static Decision on(Submission.Question question, @Nullable String requestId, Transcript chat) {
        ChatMessage message = question.message();
        Set<String> recent = chat.newestFirst()
                .limit(RECENT)
                .map(entry -> entry.message().id())
                .collect(toSet());
        boolean mayBeKnown =
                recent.contains(message.id()) || (question.anew() && !recent.contains(question.previousId()));
        Entry known = mayBeKnown ? chat.find(message.id()).orElse(null) : null;
        if (known == null) {
            return onNew(question, chat);
        }
        if (known.message().role() != ChatMessage.Role.USER) {
            throw Refusal.conflict("The question has the id of an answer.");
        }
        if (!known.message().equals(message)) {
            return new Ask(known.parent(), List.of(message), newAnswer());
        }
        Entry last = chat.last().orElseThrow();
        Entry.Origin origin = last.origin();
        if (origin != null
                && last.parent() == known.index()
                && (last.isOpen() || !question.anew() || (requestId != null && requestId.equals(origin.requestId())))) {
            return new Repeat();
        }
        if (!question.anew() && last.index() != known.index()) {
            throw Refusal.conflict("The question was sent before, and the chat has moved on. Load its messages again.");
        }
        return new Ask(known.index(), List.of(), newAnswer());
    }

    /** First comes what the page shows and the server lacks: the last answer's tool results, and refused questions. */
    private static Decision onNew(Submission.Question question, Transcript chat) {
        List<ChatMessage> messages = missed(question.unanswered(), chat);
        messages.add(question.message());
        Entry last = answerFor(question.results(), chat);
        List<Part.ToolResult> results = last == null
                ? List.of()
                : waiting(last).stream()
                        .map(call -> question.results().byCallId().get(call.id()))
                        .filter(Objects::nonNull)
                        .toList();
        if (last == null || results.isEmpty()) {
            return new Ask(null, messages, newAnswer());
        }
        ChatMessage answer = last.message();
        List<Part> parts = new ArrayList<>(answer.parts());
        parts.addAll(results);
        messages.add(0, new ChatMessage(answer.id(), answer.role(), parts, answer.state()));
        return new Ask(last.parent(), messages, newAnswer());
    }

    private static List<ChatMessage> missed(List<ChatMessage> questions, Transcript chat) {
        Map<String, ChatMessage> missed = new LinkedHashMap<>();
        questions.forEach(each -> missed.putIfAbsent(each.id(), each));
        chat.newestFirst()
                .takeWhile(unused -> !missed.isEmpty())
                .forEach(entry -> missed.remove(entry.message().id()));
        return new ArrayList<>(missed.values());
    }

    private static Decision on(Submission.Results results, Transcript chat) {
        Entry last = answerFor(results, chat);
        if (last == null) {
            return new NothingNew();
        }
        List<Part.ToolCall> waiting = waiting(last);
        if (waiting.stream().noneMatch(call -> results.byCallId().containsKey(call.id()))) {
            // Results that name no message come with every request, also from a page that has half of the answer.
            boolean repeated = results.messageId() != null
                    && last.isOpen()
                    && last.requireOrigin().firstPart() > 0;
            return repeated ? new Repeat() : new NothingNew();
        }
        Draft draft = new Draft(last.message().parts());
        for (Part.ToolCall call : waiting) {
            Part.ToolResult result = results.byCallId().get(call.id());
            if (result == null) {
                throw Refusal.malformed("The tool call '" + call.id() + "' has no result. Send all results together.");
            }
            draft.add(result);
        }
        draft.add(new Part.Step());
        return new Ask(last.parent(), List.of(), openAnswer(last.message().id(), draft.parts()));
    }

    /** The chat's last message, if it is an agent's answer that the results may be for. */
    private static @Nullable Entry answerFor(Submission.Results results, Transcript chat) {
        return chat.last()
                .filter(last -> last.origin() != null)
                .filter(last -> results.messageId() == null
                        || results.messageId().equals(last.message().id()))
                .orElse(null);
    }

    private static List<Part.ToolCall> waiting(Entry answer) {
        return ToolCalls.unanswered(answer.message().parts()).stream()
                .filter(Part.ToolCall::onClient)
                .toList();
    }

    /** Its first step is in the log and not in its stream, whose first chunk is the one that never waits. */
    private static ChatMessage newAnswer() {
        return openAnswer(UUID.randomUUID().toString(), List.of(new Part.Step()));
    }

    private static ChatMessage openAnswer(String id, List<Part> parts) {
        return new ChatMessage(id, ChatMessage.Role.ASSISTANT, parts, StreamState.OPEN);
    }
}

package dev.workflowstream.chat.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Refusal;
import dev.workflowstream.chat.internal.answering.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/**
 * The messages in a request. A client sends a refused message again with each later one, so only the last can be a
 * reason to refuse.
 */
final class ClientMessages {

    private static final int MAX_UNANSWERED = 1000;

    private final List<JsonNode> messages;
    private final String contentField;
    private final long maxBytes;

    /** A message has its parts, or its text, in {@code contentField}. */
    ClientMessages(List<JsonNode> messages, String contentField, long maxBytes) {
        this.messages = messages;
        this.contentField = contentField;
        this.maxBytes = maxBytes;
    }

    boolean endsWithQuestion() {
        return !messages.isEmpty() && isUsers(messages.get(messages.size() - 1));
    }

    List<JsonNode> afterLastQuestion() {
        return answerBefore(messages.size());
    }

    /** The last message. {@code resultsIn} finds the tool results in the messages of an answer. */
    Submission.Question question(boolean anew, Function<List<JsonNode>, Submission.Results> resultsIn) {
        int last = messages.size() - 1;
        ChatMessage question = toQuestion(messages.get(last));
        int first = last;
        while (first > 0 && isUsers(messages.get(first - 1))) {
            first--;
        }
        List<ChatMessage> unanswered = messages.subList(first, last).stream()
                .filter(message -> message.hasNonNull("id"))
                .flatMap(message -> unlessRefused(() -> toQuestion(message)).stream())
                .filter(message -> !message.id().equals(question.id()))
                .toList();
        if (unanswered.size() > MAX_UNANSWERED) {
            throw Refusal.malformed("At most " + MAX_UNANSWERED + " unanswered questions may come before the last.");
        }
        int previous = questionBefore(last);
        String previousId =
                previous < 0 ? null : messages.get(previous).path("id").stringValue(null);
        List<JsonNode> answer = answerBefore(first);
        Submission.Results results =
                unlessRefused(() -> resultsIn.apply(answer)).orElse(Submission.Results.NONE);
        return new Submission.Question(results, unanswered, question, previousId, anew);
    }

    /** The text of a message, part by part. */
    List<Part> textOf(JsonNode message) {
        if (message.path(contentField).isString()) {
            return List.of(new Part.Text(Json.string(message, contentField)));
        }
        List<Part> parts = new ArrayList<>();
        for (JsonNode part : Json.objects(message, contentField)) {
            String type = Json.string(part, "type");
            if (!type.equals("text")) {
                throw Refusal.malformed(
                        "Only text can be sent, not a part of type '" + StringUtils.truncate(type) + "'.");
            }
            parts.add(new Part.Text(Json.string(part, "text")));
        }
        return parts;
    }

    private ChatMessage toQuestion(JsonNode message) {
        List<Part> parts = textOf(message);
        String id = requireNonNullElseGet(
                Json.id(message, "id"), () -> UUID.randomUUID().toString());
        ChatMessage question = new ChatMessage(id, ChatMessage.Role.USER, parts, StreamState.COMPLETED);
        if (question.text().isBlank()) {
            throw Refusal.malformed("The question has no text.");
        }
        if (question.text().getBytes(UTF_8).length > maxBytes) {
            throw Refusal.tooLarge("The question is over " + maxBytes + " bytes.");
        }
        return question;
    }

    private static <T> Optional<T> unlessRefused(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (Refusal whenItWasLast) {
            return Optional.empty();
        }
    }

    private List<JsonNode> answerBefore(int end) {
        return messages.subList(questionBefore(end) + 1, end);
    }

    private int questionBefore(int end) {
        int index = end - 1;
        while (index >= 0 && !isUsers(messages.get(index))) {
            index--;
        }
        return index;
    }

    private static boolean isUsers(JsonNode message) {
        return Json.is(message, "role", "user");
    }
}

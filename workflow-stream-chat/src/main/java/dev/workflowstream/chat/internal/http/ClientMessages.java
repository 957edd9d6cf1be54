package dev.workflowstream.chat.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.answering.Submission;
import dev.workflowstream.chat.internal.history.Draft;
import dev.workflowstream.chat.internal.history.Metadata;
import dev.workflowstream.chat.internal.limits.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/**
 * The messages in a request. A client sends a refused message again with each later one, so only the last can be a
 * reason to refuse.
 */
final class ClientMessages {

    private static final int MAX_UNANSWERED = 1000;
    private static final int MAX_PARTS = 1000;
    private static final int MAX_FILES = 32;

    private final List<JsonNode> messages;
    private final String contentField;
    private final long maxBytes;
    private final Function<JsonNode, Optional<Part.File>> files;

    /**
     * A message has its parts, or its text, in {@code contentField}.
     *
     * @param files reads a part, if it is a file in the dialect
     */
    ClientMessages(
            List<JsonNode> messages,
            String contentField,
            long maxBytes,
            Function<JsonNode, Optional<Part.File>> files) {
        this.messages = messages;
        this.contentField = contentField;
        this.maxBytes = maxBytes;
        this.files = files;
    }

    /**
     * Where a request says that its question goes.
     *
     * @param toStoredId gives the id of the stored message that a message of the client is from
     */
    Submission.Place place(@Nullable String target, JsonNode fields, UnaryOperator<String> toStoredId) {
        Function<String, @Nullable String> id = field -> fields.path(field).isNull()
                ? Submission.Place.START
                : Optional.ofNullable(Json.id(fields, field)).map(toStoredId).orElse(null);
        return new Submission.Place(
                target,
                id.apply("parentId"),
                id.apply("head"),
                messages.stream()
                        .map(message -> message.path("id").asString(""))
                        .map(toStoredId)
                        .collect(toSet()));
    }

    boolean endsWithQuestion() {
        return !messages.isEmpty() && isUsers(messages.get(messages.size() - 1));
    }

    List<JsonNode> afterLastQuestion() {
        return answerBefore(messages.size());
    }

    /** The last message. {@code resultsIn} finds the tool results in the messages of an answer. */
    Submission.Question question(
            Submission.Intent intent, Submission.Place place, Function<List<JsonNode>, Submission.Results> resultsIn) {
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
        if (Stream.concat(unanswered.stream(), Stream.of(question))
                        .mapToInt(each -> each.parts(Part.File.class).size())
                        .sum()
                > MAX_FILES) {
            unanswered = unanswered.stream()
                    .filter(each -> each.parts(Part.File.class).isEmpty())
                    .toList();
        }
        List<JsonNode> answer = answerBefore(first);
        Submission.Results results =
                unlessRefused(() -> resultsIn.apply(answer)).orElse(Submission.Results.NONE);
        return new Submission.Question(results, unanswered, question, intent, questionBefore(first) >= 0, place);
    }

    /** The text of a message that can have no file. */
    String textOf(JsonNode message) {
        return partsOf(message, part -> Optional.empty()).stream()
                .map(Draft::textOf)
                .collect(joining("\n"));
    }

    private List<Part> partsOf(JsonNode message, Function<JsonNode, Optional<Part.File>> asFile) {
        if (message.path(contentField).isString()) {
            return List.of(new Part.Text(Json.string(message, contentField)));
        }
        List<Part> parts = new ArrayList<>();
        for (JsonNode part : Json.objects(message, contentField)) {
            String type = Json.string(part, "type");
            parts.add(
                    type.equals("text")
                            ? new Part.Text(Json.string(part, "text"))
                            : asFile.apply(part)
                                    .orElseThrow(() -> Refusal.malformed("A part of type '" + StringUtils.truncate(type)
                                            + "' cannot be sent here.")));
        }
        return parts;
    }

    private ChatMessage toQuestion(JsonNode message) {
        String id = requireNonNullElseGet(
                Json.id(message, "id"), () -> UUID.randomUUID().toString());
        ChatMessage question =
                new ChatMessage(id, ChatMessage.Role.USER, partsOf(message, files), StreamState.COMPLETED);
        List<Part.File> attached = question.parts(Part.File.class);
        if (question.text().isBlank() && attached.isEmpty()) {
            throw Refusal.malformed("The question has no text.");
        }
        if (question.text().getBytes(UTF_8).length > maxBytes) {
            throw Refusal.tooLarge("The question is over " + maxBytes + " bytes.");
        }
        if (attached.size() > MAX_FILES || question.parts().size() > MAX_PARTS) {
            throw Refusal.tooLarge(
                    "A question may have " + MAX_PARTS + " parts, and " + MAX_FILES + " files among them.");
        }
        return message.hasNonNull("metadata") ? question.withMetadata(checked(message.path("metadata"))) : question;
    }

    private static JsonNode checked(JsonNode sent) {
        JsonNode metadata = sent.isObject() ? sent : Json.object().set("value", sent);
        try {
            Metadata.text(metadata);
            return metadata;
        } catch (IllegalArgumentException e) {
            throw Refusal.tooLarge(String.valueOf(e.getMessage()));
        }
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

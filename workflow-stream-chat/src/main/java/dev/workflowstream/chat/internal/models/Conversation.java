package dev.workflowstream.chat.internal.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.StreamState;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.FileNotes;
import dev.workflowstream.chat.internal.history.StoredJson;
import dev.workflowstream.chat.internal.history.ToolCalls;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.CollectionUtils;
import org.springframework.util.DigestUtils;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.JsonNode;

/**
 * A history as the strictest provider accepts it. It begins with a question, questions and replies alternate, and no text
 * is blank. Every call has its result, and a reply follows every result but the last.
 */
public final class Conversation {

    private static final String BEGIN = "[The conversation begins.]";
    private static final String GO_ON = "[Go on.]";
    private static final String ENDED = "[The answer ended here.]";
    private static final Pattern CALL_ID = Pattern.compile("[a-zA-Z0-9_-]{1,40}");
    private static final Pattern TOOL_NAME = Pattern.compile("[a-zA-Z0-9_-]{1,64}");

    /** What the user or the model has said. */
    public sealed interface Message {}

    /** Its text is empty only if it has files. Those are in memory, and none of them is text. */
    public record Question(String text, List<Part.File> files) implements Message {}

    /**
     * One model call.
     *
     * @param parts text, reasoning, calls and what the provider has signed, in the model's order
     * @param results one for each call, in their order
     */
    public record Reply(List<Part> parts, List<Result> results) implements Message {}

    /** A call's result, which is JSON, since some providers take nothing else. */
    public record Result(String callId, String name, String json, boolean failed) {}

    private final List<Message> messages = new ArrayList<>();
    private final Set<String> callIds = new HashSet<>();

    private Conversation() {}

    /** A history's messages, which may end with the model's. */
    public static List<Message> of(List<ChatMessage> history) {
        return read(history).messages;
    }

    /** A history's messages, with a last one that the model can answer. */
    static List<Message> toAnswer(List<ChatMessage> history) {
        Conversation conversation = read(history);
        conversation.awaitReply();
        return conversation.messages;
    }

    /** Reads the questions' files. Every provider takes text, but few take a text file as media. */
    static List<ChatMessage> loaded(List<ChatMessage> history) {
        return history.stream()
                .map(message -> message.withParts(message.parts().stream()
                        .map(part -> part instanceof Part.File file ? load(file, message.role()) : part)
                        .toList()))
                .toList();
    }

    /** The content of a {@link Question}'s file. */
    public static byte[] bytesOf(Part.File file) {
        return ((ByteArrayResource) file.content()).getByteArray();
    }

    /** An id of the form that every provider takes. The same seed gives the same id, which keeps a prompt's cache. */
    static String callId(String seed) {
        return DigestUtils.md5DigestAsHex(seed.getBytes(UTF_8)).substring(0, 9);
    }

    private static Conversation read(List<ChatMessage> history) {
        Conversation conversation = new Conversation();
        for (ChatMessage message : loaded(history)) {
            if (message.role() == ChatMessage.Role.USER) {
                conversation.addQuestion(message);
            } else {
                conversation.addAnswer(message);
            }
        }
        return conversation;
    }

    private static Part load(Part.File file, ChatMessage.Role role) {
        MimeType type = MimeTypeUtils.parseMimeType(file.mediaType());
        try {
            if (role != ChatMessage.Role.USER) {
                return new Part.Text(FileNotes.leftOut(file)); // Providers take no media from the model.
            }
            byte[] bytes = file.content() instanceof ByteArrayResource
                    ? bytesOf(file)
                    : file.content().getContentAsByteArray();
            return type.getType().equals("text") || type.equalsTypeAndSubtype(MimeTypeUtils.APPLICATION_JSON)
                    ? new Part.Text("[" + FileNotes.describe(file) + ":]\n"
                            + new String(bytes, requireNonNullElse(type.getCharset(), UTF_8)))
                    : Part.File.of(type.getType() + "/" + type.getSubtype(), file.name(), bytes);
        } catch (FileNotFoundException erased) {
            return new Part.Text(FileNotes.leftOut(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addQuestion(ChatMessage message) {
        List<String> texts = new ArrayList<>(List.of(message.text()));
        List<Part.File> files = new ArrayList<>(message.parts(Part.File.class));
        if (isBlank(message.text()) && files.isEmpty()) {
            return;
        }
        if (last() instanceof Question earlier) {
            messages.remove(messages.size() - 1);
            texts.add(0, earlier.text());
            files.addAll(0, earlier.files());
        } else if (last() instanceof Reply reply && !reply.results().isEmpty()) {
            messages.add(new Reply(List.of(new Part.Text(ENDED)), List.of()));
        }
        texts.removeIf(Conversation::isBlank);
        messages.add(new Question(String.join("\n\n", texts), files));
    }

    private void addAnswer(ChatMessage answer) {
        List<Part> parts = ToolCalls.withoutUnanswered(answer.parts());
        Map<Integer, Part.ToolResult> outputs = ToolCalls.results(parts);
        boolean isSigned = parts.stream().anyMatch(Part.Opaque.class::isInstance);
        List<Part> step = new ArrayList<>();
        List<Result> results = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i);
            if (part instanceof Part.Step) {
                addReply(step, results, true);
            } else if (part instanceof Part.ToolCall call) {
                addCall(call, requireNonNull(outputs.get(i)), isSigned, step, results);
            } else if (part instanceof Part.Text text
                    && !step.isEmpty()
                    && step.get(step.size() - 1) instanceof Part.Text before) {
                step.set(step.size() - 1, new Part.Text(before.text() + text.text()));
            } else if (part instanceof Part.Text || part instanceof Part.Reasoning || part instanceof Part.Opaque) {
                step.add(part);
            }
        }
        addReply(step, results, answer.state() == StreamState.COMPLETED);
    }

    /** What a model has malformed would otherwise have every later request of the chat refused, unless it is signed. */
    private void addCall(
            Part.ToolCall call, Part.ToolResult result, boolean isSigned, List<Part> step, List<Result> results) {
        String id = call.id();
        while (!CALL_ID.matcher(id).matches() || !callIds.add(id)) {
            id = callId(id + callIds.size());
        }
        String name =
                result.failed() && !isSigned && !TOOL_NAME.matcher(call.name()).matches() ? "unknown" : call.name();
        step.add(new Part.ToolCall(
                id, name, call.input().isObject() ? call.input() : StoredJson.object(), call.onClient()));
        JsonNode output = result.failed() ? StoredJson.object().set("error", result.output()) : result.output();
        results.add(new Result(id, name, output.toString(), result.failed()));
    }

    /** Takes the parts and the results out of their lists. Reasoning is wanted only with the calls that it led to. */
    private void addReply(List<Part> step, List<Result> results, boolean isWhole) {
        step.removeIf(part -> (part instanceof Part.Text text && isBlank(text.text()))
                || (results.isEmpty()
                        && (part instanceof Part.Reasoning || (part instanceof Part.Opaque && !isWhole))));
        if (!results.isEmpty() || step.stream().anyMatch(Part.Text.class::isInstance)) {
            if (last() instanceof Reply earlier
                    && earlier.results().isEmpty()
                    && step.stream().allMatch(Part.Text.class::isInstance)) {
                messages.remove(messages.size() - 1);
                step.set(0, new Part.Text("\n\n" + ((Part.Text) step.get(0)).text()));
                step.addAll(0, earlier.parts());
            }
            awaitReply();
            messages.add(new Reply(List.copyOf(step), List.copyOf(results)));
        }
        step.clear();
        results.clear();
    }

    private void awaitReply() {
        if (messages.isEmpty()
                || (last() instanceof Reply reply && reply.results().isEmpty())) {
            messages.add(new Question(messages.isEmpty() ? BEGIN : GO_ON, List.of()));
        }
    }

    private @Nullable Message last() {
        return CollectionUtils.lastElement(messages);
    }

    /** Providers count the spaces that do not break as blank too. */
    private static boolean isBlank(String text) {
        return text.chars().allMatch(c -> Character.isWhitespace(c) || Character.isSpaceChar(c) || c == 0x85);
    }
}

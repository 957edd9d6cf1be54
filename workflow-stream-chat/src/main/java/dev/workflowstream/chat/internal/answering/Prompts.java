package dev.workflowstream.chat.internal.answering;

import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.Part;
import dev.workflowstream.chat.internal.history.FileNotes;
import dev.workflowstream.chat.internal.history.StoredFile;
import dev.workflowstream.chat.internal.history.ToolCalls;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.chat.internal.models.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the history that an agent gets, without what a model would refuse. */
final class Prompts {

    private static final Set<ChatMessage.Failure.Code> REFUSALS = EnumSet.of(
            ChatMessage.Failure.Code.REFUSED, ChatMessage.Failure.Code.TOO_LONG, ChatMessage.Failure.Code.FILTERED);

    private static final String WAITS = "[The call waits for an approval or for its turn. The tool has not run yet.]";

    private Prompts() {}

    /** The last messages, but not an answer whose question is too old to be there. */
    static List<ChatMessage> window(List<ChatMessage> messages, int limit, boolean hasOlder) {
        int from = Math.max(0, messages.size() - limit);
        boolean cutInTwo = (hasOlder || messages.size() >= limit)
                && from < messages.size()
                && messages.get(from).role() != ChatMessage.Role.USER;
        return List.copyOf(messages.subList(cutInTwo ? from + 1 : from, messages.size()));
    }

    /**
     * @param messages they end with the answer so far
     * @param lease takes the files that the agent loads
     */
    static List<ChatMessage> of(List<ChatMessage> messages, long maxBytes, Room.Lease lease) {
        List<ChatMessage> usable = withoutRefused(withUsableFiles(withWaitingCalls(messages), lease)).stream()
                .map(Prompts::tidied)
                .filter(message -> !message.parts().isEmpty())
                .toList();
        return Window.fit(usable, maxBytes, Window::textBytes);
    }

    /** Without a note on an earlier answer's call that may still run, the model would make that call again. */
    private static List<ChatMessage> withWaitingCalls(List<ChatMessage> messages) {
        List<ChatMessage> noted = new ArrayList<>(messages);
        noted.subList(0, Math.max(0, noted.size() - 1)).replaceAll(message -> {
            List<Part> notes = ToolCalls.unanswered(message.parts()).stream()
                    .filter(call ->
                            ToolCalls.approval(message.parts(), call.id()).isPresent())
                    .<Part>map(call -> Part.ToolResult.of(call.id(), WAITS))
                    .toList();
            return notes.isEmpty()
                    ? message
                    : message.withParts(Stream.concat(message.parts().stream(), notes.stream())
                            .toList());
        });
        return noted;
    }

    /** A question that the provider has refused would have it refuse every later one. */
    private static List<ChatMessage> withoutRefused(List<ChatMessage> messages) {
        Deque<ChatMessage> kept = new ArrayDeque<>();
        for (ChatMessage message : messages) {
            if (REFUSALS.contains(failureAtStart(message))) {
                while (!kept.isEmpty() && kept.getLast().role() == ChatMessage.Role.USER) {
                    kept.removeLast();
                }
            } else {
                kept.add(withoutRefusedResults(message));
            }
        }
        return List.copyOf(kept);
    }

    /** So would the results that a refused call was to bring. Their calls stay, since those tools have run. */
    private static ChatMessage withoutRefusedResults(ChatMessage message) {
        if (message.failure() == null || !REFUSALS.contains(message.failure().code())) {
            return message;
        }
        List<Part> parts = new ArrayList<>(tidied(message).parts());
        for (int i = parts.size() - 1; i >= 0 && !(parts.get(i) instanceof Part.Step); i--) {
            if (parts.get(i) instanceof Part.ToolResult result && !result.failed()) {
                parts.set(i, Part.ToolResult.of(result.callId(), "[The tool has run. Its result is left out.]"));
            }
        }
        return message.withParts(parts);
    }

    /**
     * A provider does not say which file it has rejected. So a question's files are left out once its answer and the next
     * have both failed before they began, and all earlier ones if a question without files was refused. So are the oldest
     * files that do not fit in memory together.
     */
    private static List<ChatMessage> withUsableFiles(List<ChatMessage> messages, Room.Lease lease) {
        Deque<ChatMessage> usable = new ArrayDeque<>();
        long room = lease.room().largest() / Room.COPIES;
        boolean isAnswered = false;
        boolean allSuspect = false;
        boolean turnHasFiles = false;
        boolean failedTwice = false;
        ChatMessage.Failure.Code failure = null;
        for (int i = messages.size() - 1; i >= 0; i--) {
            ChatMessage message = messages.get(i);
            if (message.role() == ChatMessage.Role.ASSISTANT && i < messages.size() - 1) {
                allSuspect |= failure == ChatMessage.Failure.Code.REFUSED && !turnHasFiles;
                failedTwice = failure != null && failureAtStart(message) != null;
                failure = failureAtStart(message);
                isAnswered = true;
                turnHasFiles = false;
            }
            List<Part> parts = new ArrayList<>(message.parts());
            for (int position = 0; position < parts.size(); position++) {
                if (parts.get(position) instanceof Part.File file && file.content() instanceof StoredFile content) {
                    turnHasFiles = true;
                    boolean keep = !isAnswered || (!allSuspect && !failedTwice && content.contentLength() <= room);
                    room -= keep ? content.contentLength() : 0;
                    parts.set(
                            position,
                            keep
                                    ? new Part.File(file.mediaType(), file.name(), content.countedIn(lease))
                                    : leftOut(file));
                }
            }
            usable.addFirst(message.withParts(parts));
        }
        return List.copyOf(usable);
    }

    private static ChatMessage.Failure.@Nullable Code failureAtStart(ChatMessage answer) {
        ChatMessage.Failure failure = answer.failure();
        return failure != null
                        && failure.code() != ChatMessage.Failure.Code.INTERRUPTED
                        && failure.code() != ChatMessage.Failure.Code.RATE_LIMITED
                        && answer.parts().stream()
                                .allMatch(part -> part instanceof Part.Step
                                        || part instanceof Part.Data
                                        || part instanceof Part.Source)
                ? failure.code()
                : null;
    }

    private static Part leftOut(Part.File file) {
        return new Part.Text(FileNotes.leftOut(file));
    }

    private static ChatMessage tidied(ChatMessage message) {
        List<Part> parts = ToolCalls.withoutUnanswered(message.parts());
        int end = parts.size();
        while (end > 0 && parts.get(end - 1) instanceof Part.Step) {
            end--;
        }
        return message.withParts(parts.subList(0, end));
    }
}

package dev.workflowstream.internal.writing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.WriteResult;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.MediaTypes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the database's verdict on a write into the caller's result or error. */
final class Verdicts {

    private Verdicts() {}

    /**
     * Returns the result, or throws the refusal.
     *
     * @param chunksAfter how many chunks other writes added behind this one in the same entry
     */
    static Written resolve(Write write, Outcome outcome, long chunksAfter) {
        Command command = write.command;
        long lastIndex = outcome.nextIndex() - 1 - chunksAfter;
        if (outcome.verdict() == Outcome.Verdict.DONE) {
            return written(outcome, lastIndex, false);
        }
        if (!isRepeat(write, outcome)) {
            throw refusal(command, outcome);
        }
        return written(outcome, command.atIndex == null ? lastIndex : command.atIndex + write.chunks.size() - 1, true);
    }

    private static Written written(Outcome outcome, long lastIndex, boolean repeated) {
        return new Written(
                new WriteResult(outcome.streamId(), lastIndex, outcome.state(), repeated, outcome.senderNumber()),
                outcome.info());
    }

    private static boolean isRepeat(Write write, Outcome outcome) {
        Command command = write.command;
        return switch (outcome.verdict()) {
            case REPEATED -> true;
            case MISSING -> command.remove;
            case ENDED -> write.chunks.isEmpty() && command.end != null && command.sender == null;
            case EXISTS -> command.ifAbandoned || hasOptions(outcome.requireInfo(), requireNonNull(command.options));
            default -> false;
        };
    }

    private static boolean hasOptions(StreamInfo info, StreamOptions options) {
        return MediaTypes.essence(info.name(), info.mediaType())
                        .equals(MediaTypes.essence(info.name(), options.mediaType()))
                && Objects.equals(info.idleTtl(), options.idleTtl())
                && (info.idleTtl() != null || Objects.equals(info.expiresAt(), options.expiresAt()));
    }

    private static StreamException refusal(Command command, Outcome outcome) {
        String stream = command.stream;
        long next = outcome.nextIndex();
        long nextNumber = command.sender != null && command.sender.epoch() == outcome.senderEpoch()
                ? outcome.senderNumber() + 1
                : 0;
        return switch (outcome.verdict()) {
            case MISSING -> new StreamNotFoundException(stream);
            case ENDED -> new StreamEndedException(outcome.requireInfo());
            case EXISTS ->
                conflict(
                        stream,
                        Conflict.OPTIONS,
                        "it exists with another media type or expiry; its type is "
                                + outcome.requireInfo().mediaType());
            case FENCED ->
                conflict(
                        stream,
                        Conflict.PRODUCER,
                        "this producer has lost it: it was taken over, or not renewed within workflow.stream.lease-time");
            case OWNED ->
                conflict(
                        stream,
                        Conflict.PRODUCER,
                        "it has a producer already; StreamOptions.takeOver() replaces that one");
            case MEDIA_TYPE ->
                conflict(
                        stream,
                        Conflict.MEDIA_TYPE,
                        "wrong content type: it is " + outcome.requireInfo().mediaType() + ", not "
                                + command.requiredType);
            case RUN_BUSY ->
                conflict(
                        stream,
                        Conflict.RUN_BUSY,
                        "its run has an open stream, '" + outcome.requireInfo().name() + "'");
            case ORDER ->
                conflict(stream, Conflict.ORDER, "the order key '" + command.orderKey + "' is not after the last one");
            case BEHIND ->
                new StreamConflictException(
                        stream,
                        Conflict.INDEX,
                        next,
                        "index " + command.atIndex
                                + " is taken, and this batch is not an exact repeat of what is there; the next index is "
                                + next);
            case AHEAD ->
                new StreamConflictException(
                        stream,
                        Conflict.INDEX,
                        next,
                        "index " + command.atIndex + " would leave a gap; its next index is " + next);
            case SENDER_EPOCH ->
                new StreamConflictException(
                        stream,
                        Conflict.SENDER_EPOCH,
                        outcome.senderEpoch(),
                        "this sender has moved on to epoch " + outcome.senderEpoch());
            case SENDER_NUMBER ->
                nextNumber == 0 && outcome.senderEpoch() >= 0
                        ? new InvalidStreamInputException(stream, "a sender's new epoch starts at number 0")
                        : new StreamConflictException(
                                stream,
                                Conflict.SENDER_NUMBER,
                                nextNumber,
                                "this sender's next number is " + nextNumber);
            case DONE, REPEATED, BUSY, KIND -> throw new IllegalArgumentException(outcome.verdict() + " is no refusal");
        };
    }

    private static StreamException conflict(String stream, Conflict conflict, String problem) {
        return new StreamConflictException(stream, conflict, 0, problem);
    }

    static StreamException interrupted(String stream) {
        return new StreamUnavailableException(stream, "nothing was stored: the writing thread was interrupted", null);
    }

    static StreamException overdue(Context context, String stream, String waitedFor, @Nullable Throwable cause) {
        context.measurements().missedDeadline("append");
        return new StreamUnavailableException(
                stream,
                "nothing was stored: the write waited for " + waitedFor + " until "
                        + Deadline.property(
                                "append", context.settings().getDeadlines().getAppend()),
                cause);
    }
}

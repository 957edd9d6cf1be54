package dev.workflowstream.internal.writing;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.SqlStates;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The errors that a write can get. */
public final class Refusals {

    public static final String INTERRUPTED = "the writing thread was interrupted";

    private Refusals() {}

    /** Why the database refused a command, or null if it did not. */
    static @Nullable StreamException of(Command command, Outcome outcome) {
        String stream = command.stream();
        Conflict conflict = outcome.conflict();
        if (conflict == null) {
            return switch (outcome.verdict()) {
                case MISSING -> new StreamNotFoundException(stream);
                case ENDED -> new StreamEndedException(outcome.requireInfo());
                default -> null;
            };
        }
        if (conflict == Conflict.SENDER_NUMBER && outcome.number() < 0) {
            return new InvalidStreamInputException(stream, "a sender's new epoch starts at number 0");
        }
        if (command instanceof Command.Trim trim) {
            return new InvalidStreamInputException(
                    stream,
                    "a trim before index " + trim.before() + " is past the tail; its next index is "
                            + outcome.nextIndex());
        }
        long expected = conflict == Conflict.INDEX ? outcome.nextIndex() : Math.max(0, outcome.number());
        return new StreamConflictException(
                stream,
                conflict,
                expected,
                switch (conflict) {
                    case OPTIONS ->
                        "it exists with another media type, expiry or retention; its type is "
                                + outcome.requireInfo().mediaType();
                    case MEDIA_TYPE ->
                        "wrong content type: it is " + outcome.requireInfo().mediaType();
                    case RUN_BUSY ->
                        "its run has an open stream, '" + outcome.requireInfo().name() + "'";
                    case PRODUCER -> ownership(command);
                    case INDEX -> misplaced(command, outcome) + "; its next index is " + expected;
                    case ORDER -> "the order key is not after the last one";
                    case SENDER_EPOCH -> "this sender has moved on to epoch " + expected;
                    case SENDER_NUMBER -> "this sender's next number is " + expected;
                });
    }

    private static String misplaced(Command command, Outcome outcome) {
        if (!(command instanceof Command.Append append) || append.at() >= outcome.nextIndex()) {
            return "the write would leave a gap";
        }
        return "index " + append.at()
                + (append.at() < outcome.requireInfo().firstIndex()
                        ? " was written and has been trimmed, so this batch cannot be compared with it"
                        : " is taken, and this batch is not an exact repeat of what is there");
    }

    private static String ownership(Command command) {
        if (!(command instanceof Command.Claim claim)) {
            return "it has a producer, which alone may append to it or complete it; others may cancel, fail or take it over";
        }
        return claim.only() == null
                ? "it has a producer already; StreamOptions.takeOver() replaces that one"
                : "this producer has lost it: it was taken over, or not renewed within workflow.stream.lease-time";
    }

    /** For a statement that failed. It is worth repeating unless the result is a plain {@link StreamException}. */
    static StreamException failed(String stream, Throwable error) {
        if (!(error instanceof SQLException sql) || SqlStates.isOutcomeUnknown(sql)) {
            return new UnknownOutcomeException(stream, error.toString(), error);
        }
        return SqlStates.isTransient(sql)
                ? unavailable(stream, error.toString(), error)
                : new StreamException(stream, "nothing was stored: " + error, error);
    }

    public static StreamException unavailable(String stream, String why, @Nullable Throwable cause) {
        return new StreamUnavailableException(stream, "nothing was stored: " + why, cause);
    }

    static StreamException ownLock(String stream) {
        return new StreamException(
                stream,
                "nothing was stored: the write would wait for a lock that its own caller's transaction holds; make it in that transaction, or after the commit",
                null);
    }
}

package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamConflictException.Conflict;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.WriteResult;
import org.jspecify.annotations.Nullable;

/**
 * The database's answer to one command.
 *
 * @param conflict what did not fit, if the verdict is {@code CONFLICT}
 * @param era see {@link StreamInfo#era()}
 * @param nextIndex the index after the command's chunks; without any, or if it was refused, the stream's next index
 * @param info the stream afterwards, or for a busy run the open one; null if there is none, and after a plain append,
 *     which does not pay for it
 * @param number the sender's highest number, or for a conflict the value that would have fitted; otherwise -1
 * @param displaced the id of a producer that has lost the stream, or {@link Command#NO_PRODUCER}
 */
public record Outcome(
        Verdict verdict,
        @Nullable Conflict conflict,
        long streamId,
        long era,
        long nextIndex,
        @Nullable StreamInfo info,
        long number,
        long displaced) {

    /** Only {@code DONE} changed anything. */
    public enum Verdict {
        DONE,
        /** What it asks for was so already. */
        REPEATED,
        /** Another transaction has the stream's lock. */
        BUSY,
        /** The chunks have not been checked for the kind of stream that it is. */
        KIND,
        MISSING,
        ENDED,
        CONFLICT
    }

    /** The outcome of a plain append. */
    public static Outcome appended(long streamId, long era, long nextIndex) {
        return new Outcome(Verdict.DONE, null, streamId, era, nextIndex, null, -1, Command.NO_PRODUCER);
    }

    public StreamInfo requireInfo() {
        return requireNonNull(info);
    }

    /** The same success, for chunks that end before another index. */
    public Outcome endingAt(long index, Verdict success) {
        return new Outcome(success, null, streamId, era, index, info, number, displaced);
    }

    public WriteResult result() {
        StreamState state = info == null ? StreamState.OPEN : info.state();
        return new WriteResult(streamId, nextIndex - 1, state, verdict == Verdict.REPEATED, number, era);
    }
}

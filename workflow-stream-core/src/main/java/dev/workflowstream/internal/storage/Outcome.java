package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import org.jspecify.annotations.Nullable;

/**
 * The database's answer to one write.
 *
 * @param nextIndex the stream's next index after the write
 * @param info the stream after the write, or for {@code RUN_BUSY} the open one; null if there is none, and after a
 *     plain append, which does not pay for it
 * @param displaced whether a producer lost the stream
 * @param senderEpoch the sender's stored epoch, or -1
 * @param senderNumber the sender's highest stored number, or -1
 */
public record Outcome(
        Verdict verdict,
        long streamId,
        long nextIndex,
        @Nullable StreamInfo info,
        boolean displaced,
        long senderEpoch,
        long senderNumber) {

    /** Only {@code DONE} changed anything. The database's {@code refusal} function says when the others apply. */
    public enum Verdict {
        DONE,
        BUSY,
        MISSING,
        EXISTS,
        FENCED,
        BEHIND,
        REPEATED,
        ENDED,
        OWNED,
        MEDIA_TYPE,
        KIND,
        AHEAD,
        SENDER_EPOCH,
        SENDER_NUMBER,
        ORDER,
        RUN_BUSY
    }

    public StreamInfo requireInfo() {
        return requireNonNull(info);
    }

    public StreamState state() {
        return info == null ? StreamState.OPEN : info.state();
    }

    Outcome as(Verdict other) {
        return new Outcome(other, streamId, nextIndex, info, displaced, senderEpoch, senderNumber);
    }
}

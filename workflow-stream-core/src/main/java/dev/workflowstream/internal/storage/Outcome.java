package dev.workflowstream.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import org.jspecify.annotations.Nullable;

/**
 * The database's answer to one write.
 *
 * @param era see {@link Head#era()}
 * @param nextIndex the stream's next index after the write
 * @param head the stream after the write, or for {@code RUN_BUSY} the open one; null if there is none, and after a
 *     plain append, which does not pay for it
 * @param displaced whether a producer lost the stream
 * @param senderEpoch the sender's stored epoch, or -1
 * @param senderNumber the sender's highest stored number, or -1
 */
public record Outcome(
        Verdict verdict,
        long streamId,
        long era,
        long nextIndex,
        @Nullable Head head,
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

    public @Nullable StreamInfo info() {
        return head == null ? null : head.info();
    }

    public StreamInfo requireInfo() {
        return requireNonNull(head).info();
    }

    public StreamState state() {
        return head == null ? StreamState.OPEN : head.info().state();
    }

    Outcome as(Verdict other) {
        return new Outcome(other, streamId, era, nextIndex, head, displaced, senderEpoch, senderNumber);
    }
}

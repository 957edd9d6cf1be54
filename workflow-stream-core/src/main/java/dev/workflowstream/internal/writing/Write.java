package dev.workflowstream.internal.writing;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamConflictException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Deadline;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call, from its checks to its outcome. Once it is queued, only the holder of its lane's turn changes it. */
public final class Write {

    /** What a queued write takes besides its chunks. */
    private static final int OVERHEAD = 320;

    final Command command;
    final List<byte[]> chunks;
    final ContentKind given;
    final boolean async;
    final Deadline deadline;
    final long weight;
    final long threadId = Thread.currentThread().getId();
    final long calledAt = System.nanoTime();
    final CompletableFuture<Written> outcome = new CompletableFuture<>();

    /** The kinds of stream that the chunks have been checked for. */
    int kinds;

    /** Guarded by the queue's lock. A write that timed out has one while its turn is still out. */
    @Nullable
    StreamException failure;

    private @Nullable List<Segment> segments;

    Write(Command command, List<byte[]> chunks, ContentKind given, boolean async, Deadline deadline) {
        this.command = command;
        this.chunks = chunks;
        this.given = given;
        this.async = async;
        this.deadline = deadline;
        this.kinds = chunks.isEmpty() && (command.lease == null || given == ContentKind.BINARY) ? -1 : Head.bit(given);
        long bytes = OVERHEAD;
        for (byte[] chunk : chunks) {
            bytes += chunk.length + 24;
        }
        this.weight = bytes;
    }

    /** Completed on a thread that must not block. */
    public CompletableFuture<Written> outcome() {
        return outcome;
    }

    /** About the memory that it takes in the queue. */
    public long weight() {
        return weight;
    }

    /** Checks the chunks for a stream of this kind as well. Throws if it cannot take them. */
    void allow(ContentKind kind) {
        if ((kinds & Head.bit(kind)) == 0) {
            if (command.lease != null) {
                throw new StreamConflictException(
                        command.stream,
                        StreamConflictException.Conflict.MEDIA_TYPE,
                        0,
                        "wrong content type: it holds " + kind + " chunks, not " + given);
            }
            Contents.convert(command.stream, chunks, given, kind);
            kinds |= Head.bit(kind);
        }
    }

    /** Whether the two can go in one entry. */
    boolean mergesWith(Write other) {
        return command.plain
                && other.command.plain
                && given == other.given
                && kinds == other.kinds
                && command.producer == other.command.producer
                && Objects.equals(command.requiredType, other.command.requiredType)
                && (command.options == null) == (other.command.options == null);
    }

    /** Whether it would leave a hole, or hide one, if it went ahead after an earlier append had failed. */
    boolean needsEarlierAppends() {
        return command.atIndex == null && (!chunks.isEmpty() || command.end == StreamState.COMPLETED);
    }

    /** Whether an earlier failure no longer matters once this write is made. */
    boolean movesOn() {
        return command.atIndex != null || command.end != null || command.remove;
    }

    WriteStore.Entry toEntry() {
        if (segments == null) {
            segments = Segment.pack(chunks);
        }
        return new WriteStore.Entry(command, kinds, segments);
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.ContentKind;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.spi.Deadline;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call, from its checks to its outcome. Once it is queued, only the holder of its lane's turn changes it. */
public final class Write {

    /** Who waits for a write, which decides what its failure means for those behind it. */
    public enum Mode {
        /** The calling thread, until it has the outcome. */
        BLOCKING,
        /** The calling thread, perhaps never. A failure leaves a hole in what that thread writes. */
        ASYNC,
        /** A producer or the node, which deals with any failure. */
        MANAGED
    }

    /** What a queued write takes besides its chunks. */
    private static final int OVERHEAD = 320;

    private static final int ANY_KIND = -1;

    final Command command;
    final Mode mode;

    /** Whether it holds chunks that a pipe has gathered for a while, so that other writes may go first. */
    final boolean paced;

    final Deadline deadline;
    final long count;
    final long weight;
    final long caller = Thread.currentThread().getId();
    final long calledAt = System.nanoTime();
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    final ContentKind given;
    final List<byte[]> chunks;

    /** The kinds of stream that the chunks have been checked for. */
    private int kinds;

    private @Nullable List<Segment> segments;

    Write(Command command, List<byte[]> chunks, ContentKind given, Mode mode, Deadline deadline) {
        this.command = command;
        this.chunks = chunks;
        this.given = given;
        this.mode = mode;
        this.paced = false;
        this.deadline = deadline;
        this.kinds = chunks.isEmpty() ? ANY_KIND : Head.bit(given);
        this.count = chunks.size();
        long bytes = OVERHEAD;
        for (byte[] chunk : chunks) {
            bytes += chunk.length + 24;
        }
        this.weight = bytes;
    }

    /** A managed write, whose chunks have been checked and packed. */
    public Write(Command command, List<Segment> segments, boolean paced, Deadline deadline) {
        this.paced = paced;
        this.command = command;
        this.chunks = List.of();
        this.given = ContentKind.BINARY;
        this.mode = Mode.MANAGED;
        this.deadline = deadline;
        this.kinds = ANY_KIND;
        this.count = Segment.count(segments);
        this.weight = OVERHEAD + Segment.length(segments);
        this.segments = segments;
    }

    /** A success completes it on a thread that must not block, and a failure perhaps under the queue's lock. */
    public CompletableFuture<Outcome> outcome() {
        return outcome;
    }

    public Command command() {
        return command;
    }

    String stream() {
        return command.stream();
    }

    /** Checks the chunks for a stream of this kind as well. Throws if it cannot take them. */
    void allow(ContentKind kind) {
        if ((kinds & Head.bit(kind)) == 0) {
            Contents.convert(stream(), chunks, given, kind);
            kinds |= Head.bit(kind);
        }
    }

    boolean mergesWith(Write other) {
        return !chunks.isEmpty()
                && given == other.given
                && kinds == other.kinds
                && command instanceof Command.Append append
                && append.isPlain()
                && command.equals(other.command);
    }

    /** One write, or several that merge, as one entry of a statement. */
    static WriteStore.Entry toEntry(List<Write> writes) {
        Write first = writes.get(0);
        if (writes.size() > 1) {
            List<byte[]> all = new ArrayList<>(writes.size());
            writes.forEach(write -> all.addAll(write.chunks));
            return new WriteStore.Entry(first.command, first.kinds, Segment.pack(all));
        }
        if (first.segments == null) {
            first.segments = Segment.pack(first.chunks);
        }
        return new WriteStore.Entry(first.command, first.kinds, first.segments);
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call, or the items that a pipe has gathered, from its checks to its outcome. It alone knows whether it may be
 * stored, so every error that it gets is put through it. Its lane's lock guards it. Times are on the lanes' clock.
 */
public final class Write {
    /** What a queued write takes besides its chunks. */
    private static final int OVERHEAD = 320;

    private static final int CHUNK_OVERHEAD = 24;
    private static final int ANY_KIND = -1;

    final Command command;
    final List<byte[]> chunks;
    final ContentKind given;
    final long calledAt;
    final long deadline;
    final long caller = Thread.currentThread().getId();
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    /** The producer that has it repeated until the database answers. A plain write has none, and is sent once. */
    @Nullable
    Ownership owner;

    /** Whether it is a plain write whose caller may never look at the outcome. */
    boolean async;

    /** Whether its pipe may still add chunks to it. */
    boolean gathering;

    /** Gives what its last chunk has become. */
    @Nullable
    Supplier<byte[]> growing;

    /** When it should leave. Only a pipe's writes wait. */
    long due;

    long weight = OVERHEAD;

    /** The kinds of stream that the chunks have been checked for. */
    int kinds;

    /** Whether it is on its way to the database. */
    boolean out;

    /** Whether it has been sent before, and has failed or been lost. */
    boolean repeat;

    /** Whether an earlier attempt got no answer. */
    boolean inDoubt;

    /** The hole that its failure has made, or that it failed for. */
    volatile Holes.@Nullable Hole hole;

    /** The hole that it was let past, which is open again if it fails. */
    Holes.@Nullable Hole closing;

    private @Nullable List<Segment> segments;

    Write(Command command, List<byte[]> chunks, ContentKind given, long calledAt, long deadline) {
        this.command = command;
        this.chunks = chunks;
        this.given = given;
        this.calledAt = calledAt;
        this.due = calledAt;
        this.deadline = deadline;
        this.kinds = chunks.isEmpty() ? ANY_KIND : Head.bit(given);
        this.weight += weight(chunks);
    }

    private static long weight(List<byte[]> chunks) {
        long bytes = 0;
        for (byte[] chunk : chunks) {
            bytes += chunk.length + CHUNK_OVERHEAD;
        }
        return bytes;
    }

    /** Makes it a repair, whose chunks are packed already. */
    Write repairing(List<Segment> lost) {
        segments = lost;
        weight += Segment.length(lost);
        repeat = true;
        return this;
    }

    /** Ends the gathering of chunks that need no further check, and keeps them only packed. Returns the change in weight. */
    long pack() {
        long before = weight;
        weight = OVERHEAD + segments().stream().mapToLong(Segment::memory).sum();
        chunks.clear();
        gathering = false;
        return weight - before;
    }

    /** Takes more chunks, and returns the weight that it has gained. */
    long gather(List<byte[]> more) {
        long gained = weight(more);
        chunks.addAll(more);
        weight += gained;
        return gained;
    }

    /** Takes the growing chunk as it is now, if there is one, and returns the weight that it has gained. */
    long settle() {
        Supplier<byte[]> last = growing;
        growing = null;
        if (last == null) {
            return 0;
        }
        byte[] whole = last.get();
        long gained = (long) whole.length - chunks.set(chunks.size() - 1, whole).length;
        weight += gained;
        return gained;
    }

    /** It is completed on a thread that must not block. */
    public CompletableFuture<Outcome> outcome() {
        return outcome;
    }

    /** A producer's time starts again whenever the database takes one of its writes. */
    boolean isOverdue(long now) {
        long progress = owner == null ? 0 : Math.max(0, owner.lastHeard() - calledAt);
        return now - deadline - progress >= (out ? Lane.GRACE : 0);
    }

    boolean mayBeStored() {
        return out || inDoubt;
    }

    /** The error for a write that cannot be waited for any longer. */
    StreamException cutShort(String why, @Nullable Throwable cause) {
        return mayBeStored()
                ? new UnknownOutcomeException(stream(), why, cause)
                : new StreamUnavailableException(
                        stream(),
                        (owner == null ? "nothing was stored: " : "its last write was not stored: ") + why,
                        cause);
    }

    /** An error that says "not stored" is true only if no attempt is unanswered. */
    StreamException truthful(StreamException error) {
        return mayBeStored() && !(error instanceof UnknownOutcomeException)
                ? new UnknownOutcomeException(stream(), "it got no answer, and cannot be sent again", error)
                : error;
    }

    boolean isPaced() {
        return gathering && due != calledAt;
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

    /** Writes that are in doubt take no others with them, so that their repeat is exact. */
    @SuppressWarnings("ReferenceEquality")
    boolean mergesWith(Write next) {
        return !chunks.isEmpty()
                && !next.chunks.isEmpty()
                && owner == next.owner
                && inDoubt == next.inDoubt
                && given == next.given
                && kinds == next.kinds
                && command instanceof Command.Append append
                && append.isPlain()
                && command.equals(next.command);
    }

    /** Only for a write that takes no more chunks. */
    List<Segment> segments() {
        if (segments == null) {
            segments = Segment.pack(chunks);
        }
        return segments;
    }
}

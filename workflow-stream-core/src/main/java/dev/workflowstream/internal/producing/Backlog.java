package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.writing.Commands;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one producer has written and the database has not confirmed, in order, and before it the last of what it has
 * confirmed. A step never changes once it is made, so sending it again is an exact repeat. Guarded by the lock of its
 * {@link Outbox}.
 */
final class Backlog {

    /** A producer with more than this unconfirmed holds back its source. */
    private static final long MAX_UNSTORED = 512 * 1024;

    private static final int STEP_CHUNKS = 1024;
    private static final long STEP_BYTES = MAX_UNSTORED / 2;
    private static final int CHUNK_OVERHEAD = 32;

    /** What became of a step. */
    record Stored(long firstIndex, Outcome outcome) {}

    /** One append. */
    record Step(Command.Append command, List<Segment> segments, CompletableFuture<Stored> stored) {}

    private final Command.Append plain;
    private final ProducerMemory memory;
    private final ProducerMemory.Kept kept;
    private final Deque<Step> steps = new ArrayDeque<>(2);

    /** The chunks that are gathering for the next step. */
    private final List<byte[]> loose = new ArrayList<>();

    private CompletableFuture<Stored> looseStored = new CompletableFuture<>();
    private long looseBytes;
    private long unstoredBytes;
    private boolean hasRoom = true;
    private long confirmed;

    Backlog(String stream, ProducerMemory memory) {
        this.plain = Commands.append(stream, Batch.bytes());
        this.memory = memory;
        this.kept = memory.new Kept();
    }

    /** The index after the last chunk that the database has confirmed. */
    long confirmed() {
        return confirmed;
    }

    void startAt(long index) {
        confirmed = index;
    }

    boolean hasRoom() {
        return hasRoom;
    }

    int looseChunks() {
        return loose.size();
    }

    /** Adds chunks to those that are gathering. The result is that of the step which will hold them. */
    CompletableFuture<Stored> add(List<byte[]> chunks) {
        CompletableFuture<Stored> stored = looseStored;
        for (byte[] chunk : chunks) {
            loose.add(chunk);
            looseBytes += chunk.length + CHUNK_OVERHEAD;
            count(chunk.length + CHUNK_OVERHEAD);
        }
        if (loose.size() >= STEP_CHUNKS || looseBytes >= STEP_BYTES) {
            seal();
        }
        return stored;
    }

    /** Adds an append that has conditions, as a step of its own. */
    CompletableFuture<Stored> add(Command.Append command, List<byte[]> chunks) {
        seal();
        Step step = new Step(command, Segment.pack(chunks), new CompletableFuture<>());
        steps.add(step);
        count(weight(step.segments()));
        return step.stored();
    }

    CompletableFuture<?> allStored() {
        return !loose.isEmpty()
                ? looseStored
                : steps.isEmpty()
                        ? CompletableFuture.completedFuture(true)
                        : steps.getLast().stored();
    }

    /** Makes a step of the chunks that are gathering. */
    void seal() {
        if (!loose.isEmpty()) {
            Step step = new Step(plain, Segment.pack(loose), looseStored);
            steps.add(step);
            count(weight(step.segments()) - looseBytes);
            startGathering();
        }
    }

    @Nullable
    Step first() {
        return steps.peek();
    }

    /** The database has this step. One that repeated chunks from further back has added none. */
    @SuppressWarnings("ReferenceEquality")
    void confirm(Step step, long nextIndex) {
        if (steps.peek() == step) {
            count(-weight(steps.remove().segments()));
        }
        if (nextIndex > confirmed) {
            confirmed += Segment.count(step.segments());
            kept.add(step.segments());
        }
    }

    /** The database has only so many chunks. Makes steps of the rest, or returns false if some are no longer kept. */
    boolean rewindTo(long index) {
        List<Segment> lost = kept.takeLast(confirmed - index);
        confirmed = index;
        if (lost == null) {
            kept.release();
            return false;
        }
        lost.forEach(segment -> steps.addFirst(new Step(plain, List.of(segment), new CompletableFuture<>())));
        count(weight(lost));
        return true;
    }

    /** Drops what is unconfirmed, and returns the results that will never come. */
    List<CompletableFuture<?>> drop() {
        List<CompletableFuture<?>> results = new ArrayList<>();
        steps.forEach(step -> results.add(step.stored()));
        results.add(looseStored);
        steps.clear();
        startGathering();
        count(-unstoredBytes);
        return results;
    }

    ProducerMemory.Kept kept() {
        return kept;
    }

    /** Uncompressed, so that how far a source runs ahead does not depend on what it emits. */
    private static long weight(List<Segment> segments) {
        long bytes = 0;
        for (Segment segment : segments) {
            bytes += segment.memory();
        }
        return bytes;
    }

    private void startGathering() {
        loose.clear();
        looseBytes = 0;
        looseStored = new CompletableFuture<>();
    }

    private void count(long change) {
        unstoredBytes += change;
        hasRoom = memory.addUnstored(change) && unstoredBytes <= MAX_UNSTORED;
    }
}

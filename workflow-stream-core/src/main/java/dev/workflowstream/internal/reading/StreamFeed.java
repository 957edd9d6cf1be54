package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.support.Names;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One stream's feed: one index, the next to deliver, pinned to one stream id. Only {@link #advance()} moves it, and
 * pages are only ever asked for at it, so no chunk is skipped or repeated whatever is lost or taken back on the way.
 *
 * <p>One thread at a time reads; any thread may stop it. The lock guards everything but a chunk from the current page.
 * The feeds of one run follower share its lock.
 */
abstract class StreamFeed implements ChunkFeed, Feed<Chunk> {

    final Context context;
    final String stream;
    final Signal signal = new Signal();
    final Pager pager;
    long index;
    long streamId;
    long era;

    /** The index that ends the reading, where there is one. */
    long end = Long.MAX_VALUE;

    @Nullable
    StreamInfo info;

    /** Whether it has failed because its stream was deleted or has expired. */
    boolean vanished;

    private final Queries queries;
    private final int direction;
    private final ReentrantLock lock;
    private final long openedAt = System.nanoTime();
    private boolean finished;
    private @Nullable Function<StreamPosition, RuntimeException> failure;

    StreamFeed(
            Context context,
            Queries queries,
            Pager.Source pages,
            StreamPosition start,
            boolean backwards,
            BooleanSupplier joined,
            ReentrantLock lock) {
        this.context = context;
        this.queries = queries;
        this.lock = lock;
        this.stream = Names.stream(start.stream());
        this.streamId = start.streamId();
        this.era = start.era();
        this.index = start.index();
        this.direction = backwards ? -1 : 1;
        this.pager = new Pager(pages, stream, backwards, joined, signal, context.mapper());
    }

    /** The chunk at the index, if it can be had without waiting. Otherwise the signal is raised later. */
    abstract @Nullable Chunk find();

    /** How many chunks the stream is known to have had. */
    abstract long knownChunks();

    /** Whether to wait for a producer to store again what this reader has seen: chunks, or with no head the stream. */
    boolean awaitsRepair(@Nullable Head head) {
        return false;
    }

    /** Lets go of whatever this reader holds. */
    void release() {
        pager.release();
    }

    @Override
    public final @Nullable Chunk peek() {
        try {
            Chunk chunk = index < end ? pager.held(index) : null;
            return chunk != null ? chunk : findUnderLock();
        } catch (CompletionException e) {
            throw fail(queries.explain(position(), requireNonNull(e.getCause())));
        } catch (StreamException e) {
            throw fail(e);
        }
    }

    private @Nullable Chunk findUnderLock() {
        lock.lock();
        try {
            if (failure != null) {
                throw failure.apply(position());
            }
            return finished ? null : find();
        } finally {
            lock.unlock();
        }
    }

    /** Asks for the page at the index. Returns what it said once it is here, after checking that it is our stream. */
    final PageFetcher.@Nullable Arrival seekPage() {
        PageFetcher.Arrival arrival = pager.moveTo(index, end);
        if (arrival == null) {
            return null;
        }
        Head head = arrival.head();
        if (streamId != 0 && (head == null ? !awaitsRepair(null) : head.info().id() != streamId)) {
            throw vanish();
        }
        if (head != null) {
            StreamInfo found = head.info();
            if (head.chunksKeptFrom(era) < knownChunks() && !awaitsRepair(head)) {
                throw lost(position(), head.chunksKeptFrom(era));
            }
            requireKept(position(), found);
            era = head.era();
            if (info == null) {
                index = arrival.start();
                if (index < found.nextIndex()) {
                    context.measurements().firstChunk(System.nanoTime() - openedAt);
                }
            }
            streamId = found.id();
            info = found;
        }
        return arrival;
    }

    final StreamException vanish() {
        vanished = true;
        return gone(position());
    }

    static StreamException gone(StreamPosition position) {
        return new StreamGoneException(position, "it was deleted or has expired");
    }

    /** A negative start asks for no chunk in particular. */
    static void requireKept(StreamPosition position, StreamInfo found) {
        if (position.index() >= 0 && position.index() < found.firstIndex()) {
            throw new StreamGoneException(
                    position, "that chunk was trimmed; the first one kept is at index " + found.firstIndex());
        }
    }

    static StreamException lost(StreamPosition position, long kept) {
        return new StreamGoneException(
                position,
                "the database has kept only " + kept
                        + " chunks, fewer than this reader has seen; a failover may have lost the rest");
    }

    @Override
    public boolean isOpened() {
        return info != null;
    }

    @Override
    public final Signal signal() {
        return signal;
    }

    @Override
    public final RuntimeException interrupt() {
        return fail(Queries.interrupted(position()));
    }

    final void finish() {
        finished = true;
        release();
    }

    /** For the reading thread. */
    final RuntimeException fail(RuntimeException error) {
        stop(position -> error);
        return error;
    }

    /**
     * Makes every later {@link #peek()} throw, unless this reader has finished or failed already. The error is made then,
     * since the reading thread may deliver more chunks first.
     */
    final void stop(Function<StreamPosition, RuntimeException> error) {
        lock.lock();
        try {
            if (failure == null && !finished) {
                failure = error;
                release();
            }
        } finally {
            lock.unlock();
        }
        signal.raise();
    }

    @Override
    public final void advance() {
        index += direction;
    }

    @Override
    public final boolean finished() {
        return finished;
    }

    @Override
    public final void whenReady(Runnable action) {
        signal.onRaise(() -> context.threads().callbacks().execute(action));
    }

    @Override
    public final Optional<StreamInfo> info() {
        return Optional.ofNullable(info);
    }

    @Override
    public final StreamPosition position() {
        return new StreamPosition(stream, streamId, index, streamId != 0 && index <= knownChunks(), era);
    }

    @Override
    public final void close() {
        if (!finished) {
            stop(position -> new StreamException(position, "the reader was closed", null));
        }
    }
}

package dev.workflowstream.chat.internal.live;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.chat.internal.limits.Refusal;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import dev.workflowstream.spi.web.Frames;
import dev.workflowstream.spi.web.Plan.FrameFeed;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.web.ErrorResponse;

/**
 * One response's events. It reads only when its client has taken all that came before, so a slow one holds one batch.
 * Whatever blocks runs on another thread, which has the {@link ChatEvents} to itself meanwhile. Any thread may call
 * {@link #hear}, and one at a time the rest.
 */
final class Watcher implements FrameFeed {

    private static final Log log = LogFactory.getLog(Watcher.class);

    /** Tokens go out for so long after the access rule has allowed it. */
    private static final Duration TRUST = Duration.ofSeconds(1);

    private static final int BYTES_AT_ONCE = 16 * 1024;
    private static final long NOTHING = -1;

    final String chatId;
    private final Watchers.Shard shard;
    private final ChatEvents events;
    private final StreamReader reader;
    private final Threads threads;
    private final Room.Lease lease;
    private final Deadline end;
    private final AtomicLong heard = new AtomicLong(NOTHING);

    private volatile Runnable wake = () -> {};
    private volatile Deadline trusted;
    private volatile long revision;
    private @Nullable CompletableFuture<Frames> work;
    private boolean finished;
    private @Nullable RunningAnswer followed;
    private @Nullable ChunkFeed feed;

    /** What the lease holds, or {@link #NOTHING} if a read has changed that. */
    private long held = NOTHING;

    /** Makes the first read, and throws if the viewer is refused. */
    Watcher(
            String chatId,
            Watchers.Shard shard,
            ChatEvents events,
            StreamReader reader,
            Threads threads,
            Room.Lease lease,
            Deadline end) {
        this.chatId = chatId;
        this.shard = shard;
        this.events = events;
        this.reader = reader;
        this.threads = threads;
        this.lease = lease;
        this.end = end;
        this.work = CompletableFuture.completedFuture(events.read());
        this.trusted = Deadline.after(TRUST);
        this.revision = events.revision();
    }

    /** Takes the revision that the chat has just been seen with. */
    void hear(long now) {
        if (now != revision) {
            heard.set(now);
            threads.callbacks().execute(wake);
        }
    }

    @Override
    public void start(Runnable wake) {
        this.wake = wake;
        shard.add(this);
    }

    @Override
    public @Nullable Frames next() {
        if (work != null) {
            return work.isDone() ? take(work) : null;
        }
        finished |= events.isDeleted() || end.passed() || !hasRoom();
        long now = heard.getAndSet(NOTHING);
        if (finished) {
            return null;
        } else if (now != NOTHING && now != revision) {
            return begin(events::read);
        }
        return tokens();
    }

    @Override
    public boolean finished() {
        return finished;
    }

    @Override
    public void close() {
        shard.remove(this);
        closeFeed();
    }

    /** The frames so far have been sent, so only the running answer takes memory. */
    private boolean hasRoom() {
        long before = held;
        held = events.memory();
        return held == before || lease.tryToHold(held);
    }

    private @Nullable Frames begin(Supplier<Frames> blocking) {
        work = CompletableFuture.supplyAsync(
                () -> {
                    Frames frames = blocking.get();
                    trusted = Deadline.after(TRUST);
                    revision = events.revision();
                    return frames;
                },
                threads.lookups());
        var unused = work.whenCompleteAsync((frames, error) -> wake.run(), threads.callbacks());
        return null;
    }

    /** After any failure the response just ends, and the next request is told why. */
    private @Nullable Frames take(CompletableFuture<Frames> done) {
        work = null;
        held = NOTHING;
        try {
            return done.join();
        } catch (CompletionException e) {
            Throwable cause = e.getCause();
            if (!(cause instanceof Refusal
                    || cause instanceof ErrorResponse
                    || cause instanceof StreamUnavailableException)) {
                log.warn("The events of chat '" + chatId + "' have failed", cause);
            }
            finished = true;
            return null;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Frames tokens() {
        if (followed != events.answer()) {
            closeFeed();
            followed = events.answer();
            StreamPosition position = followed == null ? null : followed.position();
            feed = position == null ? null : reader.feed(position);
        }
        if (followed == null || feed == null) {
            return null;
        }
        try {
            if (feed.peek() != null) {
                return trusted.passed() ? begin(this::admitAgain) : drain(feed, followed);
            } else if (!feed.finished()) {
                feed.whenReady(wake);
                return null;
            }
        } catch (StreamEndedException ended) {
            // Its row says how.
        } catch (StreamNotFoundException | StreamGoneException lost) {
            events.distrust();
        } catch (StreamUnavailableException away) {
            finished = true;
            return null;
        }
        // The commit that ends a stream stores its answer too, and sends no hint for the chat.
        closeFeed();
        return begin(events::read);
    }

    private Frames admitAgain() {
        events.admitAgain();
        return new Frames();
    }

    private static Frames drain(ChunkFeed feed, RunningAnswer answer) {
        Frames out = new Frames();
        try {
            Chunk chunk;
            for (int bytes = 0; bytes + out.size() < BYTES_AT_ONCE && (chunk = feed.peek()) != null; feed.advance()) {
                answer.add(chunk.bytes(), out);
                bytes += chunk.size();
            }
        } catch (StreamException over) {
            // The next peek says this again.
        }
        answer.flush(out);
        return out;
    }

    private void closeFeed() {
        if (feed != null) {
            feed.close();
            feed = null;
        }
    }
}

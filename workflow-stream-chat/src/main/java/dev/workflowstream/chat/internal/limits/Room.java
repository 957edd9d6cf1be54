package dev.workflowstream.chat.internal.limits;

import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.MemoryBudget;
import java.time.Duration;
import org.springframework.http.HttpStatus;

/**
 * The memory that a node's bodies, prompts and history responses may take. It is reserved before it is used. One lease
 * counts for half of it at most, and large ones leave a quarter free, so a few large requests cannot starve the usual
 * ones. Any thread may call.
 */
public final class Room {

    /** For the app's own calls, which choose their sizes themselves. */
    public static final Room UNLIMITED = new Room(Long.MAX_VALUE / 2);

    /** Content is in memory this many times while it is read, parsed and written again. */
    public static final int COPIES = 4;

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final long MOST_AT_ONCE = 8 << 20;

    private final MemoryBudget budget;

    public Room(long limit) {
        this.budget = new MemoryBudget(limit);
    }

    public MemoryBudget budget() {
        return budget;
    }

    /** The weight of messages that one response or one prompt may have, apart from its last. */
    public long enough() {
        return equals(UNLIMITED) ? budget.limit() : Math.min(MOST_AT_ONCE, largest() / COPIES);
    }

    /** The weight that may be read before it is reserved. Every thread can have that much. */
    public long unreserved() {
        return equals(UNLIMITED) ? budget.limit() : Math.min(MOST_AT_ONCE, budget.limit() / 256);
    }

    /** The most that one lease counts for. */
    public long largest() {
        return budget.limit() / 2;
    }

    public Lease lease() {
        return new Lease();
    }

    /** What one request or one answer holds. */
    public final class Lease implements AutoCloseable {

        private long held;
        private boolean closed;

        public Room room() {
            return Room.this;
        }

        /** Whether it could ever be counted in full with so much more. */
        public boolean couldTake(long bytes) {
            synchronized (budget) {
                return bytes <= largest() - held;
            }
        }

        /** Waits for room, and throws a {@link Refusal} if none comes. */
        public void take(long bytes) {
            take(bytes, PATIENCE);
        }

        public void take(long bytes, Duration patience) {
            boolean[] taken = {false};
            if (!Deadline.after(patience).await(() -> taken[0] = taken[0] || tryToTake(bytes))) {
                throw new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "The server is short of memory. Try again.");
            }
        }

        /** Holds just so much from now on. Returns false at once if there is no room for that. */
        public boolean tryToHold(long bytes) {
            synchronized (budget) {
                shrinkTo(bytes);
                return tryToTake(bytes - held);
            }
        }

        /** Gives a part of what it holds to a new lease. */
        public Lease split(long bytes) {
            synchronized (budget) {
                Lease part = new Lease();
                part.held = Math.min(held, bytes);
                held -= part.held;
                return part;
            }
        }

        /** Gives back all but so much. */
        public void shrinkTo(long bytes) {
            synchronized (budget) {
                budget.add(Math.min(held, bytes) - held);
                held = Math.min(held, bytes);
            }
        }

        @Override
        public void close() {
            synchronized (budget) {
                shrinkTo(0);
                closed = true;
            }
        }

        private boolean tryToTake(long bytes) {
            synchronized (budget) {
                long more = closed ? 0 : Math.min(bytes, largest() - held);
                long keptFree = held + more <= COPIES * unreserved() ? 0 : budget.limit() / 4;
                if (more > 0 && !budget.fits(more + keptFree)) {
                    return false;
                }
                budget.add(more);
                held += more;
                return true;
            }
        }
    }
}

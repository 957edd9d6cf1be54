package dev.workflowstream.protocol;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.spi.MemoryBudget;
import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * Keeps the bytes that have arrived of all bodies within {@code memory.appends}. One body at a time may go over, or
 * several half-read ones could fill the room and wait for each other. Any thread may call.
 */
final class Uploads {

    /** So much of each body is not counted, since the server's threads bound it. Small bodies then never wait. */
    static final int FREE = 16 * 1024;

    private final int maxBody;
    private final MemoryBudget budget;
    private final Duration patience;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition freed = lock.newCondition();

    private @Nullable Share overLimit;

    Uploads(StreamSettings settings, int maxBody) {
        this.maxBody = maxBody;
        this.budget = new MemoryBudget(settings.getMemory().getAppends().toBytes());
        this.patience = settings.getDeadlines().getAppend();
    }

    int maxBody() {
        return maxBody;
    }

    MemoryBudget budget() {
        return budget;
    }

    Share newShare() {
        return new Share();
    }

    /** One body's part of the room. One thread at a time. */
    @SuppressWarnings("ReferenceEquality")
    final class Share {

        private long held;

        /** Waits until a body of this size so far has room. */
        void growTo(long size) {
            long more = size - FREE - held;
            if (more <= 0) {
                return;
            }
            lock.lock();
            try {
                for (long left = patience.toNanos(); !budget.fits(more) && overLimit != null && overLimit != this; ) {
                    if (left <= 0) {
                        throw noRoom();
                    }
                    left = freed.awaitNanos(left);
                }
                held += more;
                budget.add(more);
                if (budget.isExceeded()) {
                    overLimit = this;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw noRoom();
            } finally {
                lock.unlock();
            }
        }

        void release() {
            if (held == 0) {
                return;
            }
            lock.lock();
            try {
                budget.add(-held);
                held = 0;
                if (!budget.isExceeded()) {
                    overLimit = null;
                }
                freed.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }

    private static Refusal noRoom() {
        return new Refusal(HttpStatus.SERVICE_UNAVAILABLE, "Too many large bodies are being stored. Try again.");
    }
}

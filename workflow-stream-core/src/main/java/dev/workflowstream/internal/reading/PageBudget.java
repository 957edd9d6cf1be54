package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.storage.Page;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.Deadline;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pages of all readers within {@code memory.pages}, give or take one segment for each query in flight. When
 * room is short, pages get smaller and the oldest are taken back: their readers have only an index, and ask again. So a
 * reader that has stopped can starve nobody. Any thread may call.
 */
final class PageBudget {

    /** Time enough for a reader that is waiting to take something from its page. */
    private static final Duration GRACE = Duration.ofMillis(50);

    private final long limit;
    private final long largestPage;
    private final Set<Slot> filled = new LinkedHashSet<>();
    private int slots;
    private long used;

    PageBudget(long limit, long largestPage) {
        this.limit = limit;
        this.largestPage = largestPage;
    }

    synchronized Slot newSlot() {
        slots++;
        return new Slot();
    }

    synchronized long used() {
        return used;
    }

    /** Whether so many more pages of full size would fit without any being taken back. */
    synchronized boolean hasRoomFor(int pages) {
        return used + pages * largestPage <= limit;
    }

    /** The place for one page. Its page can vanish at any moment. */
    final class Slot {

        private volatile @Nullable Page page;
        private long bytes;
        private Deadline safeUntil = Deadline.after(GRACE);
        private boolean released;

        @Nullable
        Page page() {
            return page;
        }

        /** Waits for room, and returns how many bytes the page may have. */
        long reserve(BooleanSupplier wanted) throws InterruptedException {
            synchronized (PageBudget.this) {
                long share = Math.min(largestPage, Math.max(Segment.TARGET_WEIGHT, limit / (slots + 1)));
                while (used > 0 && used + share > limit && wanted.getAsBoolean()) {
                    Slot oldest = filled.isEmpty() ? null : filled.iterator().next();
                    if (oldest != null && oldest.safeUntil.passed()) {
                        oldest.release();
                    } else {
                        PageBudget.this.wait(oldest == null ? GRACE.toMillis() : oldest.safeUntil.millisLeft());
                    }
                }
                resize(released ? 0 : share);
                return share;
            }
        }

        void fill(Page arrived) {
            synchronized (PageBudget.this) {
                if (!released) {
                    resize(arrived.memory());
                    page = arrived;
                    safeUntil = Deadline.after(GRACE);
                    filled.add(this);
                }
            }
        }

        void release() {
            synchronized (PageBudget.this) {
                if (!released) {
                    released = true;
                    page = null;
                    slots--;
                    filled.remove(this);
                    resize(0);
                }
            }
        }

        private void resize(long newBytes) {
            used += newBytes - bytes;
            bytes = newBytes;
            PageBudget.this.notifyAll();
        }
    }
}

package dev.workflowstream.spi;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps readers' pages within a {@link MemoryBudget}, give or take what a page has beyond its reservation. When room is
 * short, pages get smaller and the oldest are taken back: their readers have only an index, and ask again. So a reader
 * that has stopped can starve nobody. Any thread may call.
 */
public final class PageSlots {

    /** Time enough for a reader that is waiting to take something from its page. */
    private static final Duration GRACE = Duration.ofMillis(50);

    private final MemoryBudget budget;
    private final Set<Slot<?>> filled = new LinkedHashSet<>();
    private int slots;

    public PageSlots(MemoryBudget budget) {
        this.budget = budget;
    }

    /** A slot for a page that is yet to be fetched. */
    public synchronized <P> Slot<P> newSlot() {
        slots++;
        return new Slot<>();
    }

    /** A slot for a page that is here already. It does not wait, so without room the page has vanished at once. */
    public synchronized <P> Slot<P> hold(P page, long bytes) {
        Slot<P> slot = newSlot();
        if (makeRoom(bytes)) {
            slot.fill(page, bytes);
        }
        return slot;
    }

    /** Takes back as many of the oldest pages as it must and may, and returns whether that was enough. */
    private boolean makeRoom(long bytes) {
        while (budget.used() > 0 && !budget.fits(bytes)) {
            if (filled.isEmpty() || !oldest().safeUntil.passed()) {
                return false;
            }
            oldest().release();
        }
        return true;
    }

    private Slot<?> oldest() {
        return filled.iterator().next();
    }

    /** The place for one page. Its page can vanish at any moment. */
    public final class Slot<P> {

        private volatile @Nullable P page;
        private long bytes;
        private Deadline safeUntil = Deadline.after(GRACE);
        private boolean released;

        private Slot() {}

        public @Nullable P page() {
            return page;
        }

        /** Waits for room, and returns how many bytes the page may have: an equal share, within these bounds. */
        public long reserve(long least, long most, BooleanSupplier wanted) throws InterruptedException {
            synchronized (PageSlots.this) {
                long share = Math.min(most, Math.max(least, budget.limit() / (slots + 1)));
                while (wanted.getAsBoolean() && !makeRoom(share)) {
                    PageSlots.this.wait(
                            filled.isEmpty()
                                    ? GRACE.toMillis()
                                    : oldest().safeUntil.millisLeft());
                }
                resize(released ? 0 : share);
                return share;
            }
        }

        /** Gives back the room of a page that did not come. It may be reserved again. */
        public void unreserve() {
            synchronized (PageSlots.this) {
                resize(0);
            }
        }

        public void fill(P arrived, long memory) {
            synchronized (PageSlots.this) {
                if (!released) {
                    resize(memory);
                    page = arrived;
                    safeUntil = Deadline.after(GRACE);
                    filled.add(this);
                }
            }
        }

        public void release() {
            synchronized (PageSlots.this) {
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
            budget.add(newBytes - bytes);
            bytes = newBytes;
            PageSlots.this.notifyAll();
        }
    }
}

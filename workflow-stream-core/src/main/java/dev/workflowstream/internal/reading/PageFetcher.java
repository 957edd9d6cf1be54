package dev.workflowstream.internal.reading;

import dev.workflowstream.StreamPosition;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Head;
import dev.workflowstream.internal.storage.Page;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.spi.MemoryBudget;
import dev.workflowstream.spi.PageSlots;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The one "next page" operation, which every form of reading is built on. Any thread may call. */
final class PageFetcher implements Pager.Source {

    /**
     * What a page said, without its data.
     *
     * @param head null if there is no such stream
     * @param start the resolved start
     */
    record Arrival(@Nullable Head head, long start) {}

    /** A page that is on its way, or here. Whoever started it releases it. */
    record Fetch(ReadStore.Range range, PageSlots.Slot<Page> slot, CompletableFuture<Arrival> arrival) {

        void release() {
            arrival.cancel(false);
            slot.release();
        }
    }

    private final Context context;
    private final ReadStore store;
    private final Queries queries;
    private final MemoryBudget budget;
    private final PageSlots slots;
    private final int pageSize;
    private final long halfOfPageBytes;

    PageFetcher(Context context, ReadStore store, Queries queries) {
        this.context = context;
        this.store = store;
        this.queries = queries;
        pageSize = context.settings().getPageSize();
        halfOfPageBytes = context.settings().getPageBytes().toBytes() / 2;
        budget = new MemoryBudget(context.settings().getMemory().getPages().toBytes());
        slots = new PageSlots(budget);
    }

    /** Starts a cursor's page, which gets fewer bytes than it asks for if the node is short of room. */
    @Override
    public Fetch fetch(ReadStore.Range range, boolean joined) {
        long began = System.nanoTime();
        PageSlots.Slot<Page> slot = slots.newSlot();
        LongFunction<Database.Work<Arrival>> read = maxBytes -> connection -> {
            Page page = read(connection, range.within(maxBytes), began).orElse(null);
            if (page == null) {
                slot.release();
                return new Arrival(null, range.start());
            }
            slot.fill(page, page.memory());
            return new Arrival(page.head(), page.start());
        };
        return new Fetch(
                range,
                slot,
                joined
                        ? queries.joined(read.apply(halfOfPageBytes))
                        : queries.submit((deadline, wanted) -> {
                            long maxBytes = slot.reserve(Segment.TARGET_WEIGHT, halfOfPageBytes, wanted);
                            try {
                                return context.database().retryingHere(deadline, wanted, read.apply(maxBytes));
                            } catch (SQLException e) {
                                slot.unreserve();
                                throw e;
                            }
                        }));
    }

    /** Waits for a page that is the caller's to keep. */
    Optional<Page> get(ReadStore.Range range) {
        long began = System.nanoTime();
        return queries.call(
                StreamPosition.start(range.stream(), range.start()), connection -> read(connection, range, began));
    }

    /** See {@link ReadStore#wasLost}. */
    CompletableFuture<Boolean> wasLost(long streamId) {
        return queries.retrying(connection -> store.wasLost(connection, streamId));
    }

    /** Half of {@code page-bytes}, since a cursor has two pages. */
    @Override
    public long maxBytes() {
        return halfOfPageBytes;
    }

    @Override
    public int maxChunks() {
        return pageSize;
    }

    @Override
    public boolean canAffordGuess() {
        return queries.isIdle() && budget.fits(2 * halfOfPageBytes);
    }

    PageSlots slots() {
        return slots;
    }

    long bytesHeld() {
        return budget.used();
    }

    private Optional<Page> read(Connection connection, ReadStore.Range range, long began) throws SQLException {
        Optional<Page> page = store.page(connection, range);
        if (range.maxSegments() > 0 && page.isPresent()) {
            if (page.get().head().needsRenewal()) {
                renew(connection, page.get().head().info().id());
            }
            context.measurements().page(System.nanoTime() - began);
        }
        return page;
    }

    /** A caller's transaction may be read-only or roll back, and must not hold the row. */
    private void renew(Connection connection, long id) throws SQLException {
        if (connection.getAutoCommit()) {
            tryToRenew(connection, id);
        } else {
            var unused = queries.retrying(own -> tryToRenew(own, id));
        }
    }

    /** A database that can be read but not written must not fail the read. The next page tries again. */
    private boolean tryToRenew(Connection connection, long id) throws SQLException {
        try {
            return store.renewTtl(connection, id);
        } catch (SQLException e) {
            if (SqlStates.isOutcomeUnknown(e) || !SqlStates.isTransient(e)) {
                throw e;
            }
            return false;
        }
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.MemoryBudget;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/**
 * What followers and their tails take, apart from chunks, against {@code memory.followers}. Only followers of runs are
 * refused, since one of them can cost as much as hundreds of others. The sizes are from heap histograms, rounded up. Any
 * thread may call.
 */
final class FollowerMemory {

    /** A follower of a run, without its streams. */
    static final int RUN = 6144;

    /** A stream that a run's follower has listed, and not begun. */
    static final int LISTED = 256;

    private static final int IN_RUN = 384;

    /** With its own lock and timer. */
    private static final int ALONE = 1024;

    private static final int TAIL = 768;

    private final MemoryBudget budget;

    /** Without a limit, it gets a quarter of the heap. */
    FollowerMemory(@Nullable DataSize limit) {
        budget = new MemoryBudget(limit == null ? Runtime.getRuntime().maxMemory() / 4 : limit.toBytes());
    }

    static long of(Follower.Use use) {
        return use == Follower.Use.RUN ? IN_RUN : ALONE;
    }

    static long of(Tail tail) {
        return TAIL + 2L * tail.key.stream().length();
    }

    /** Counts bytes that are taken, or given back if negative. */
    void add(long bytes) {
        budget.add(bytes);
    }

    long used() {
        return budget.used();
    }

    /** The last eighth is for the new streams of followers that have caught up, so that newcomers do not oust them. */
    void requireRoom(String run, boolean newcomer) {
        if (!budget.fits(newcomer ? budget.limit() / 8 : 0)) {
            throw new StreamUnavailableException(
                    run,
                    "this node has no room for this follower in workflow.stream.memory.followers (" + budget.limit()
                            + " bytes); resume later or on another node",
                    null);
        }
    }
}

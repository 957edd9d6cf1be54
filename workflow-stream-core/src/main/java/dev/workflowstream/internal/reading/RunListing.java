package dev.workflowstream.internal.reading;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamGoneException;
import dev.workflowstream.internal.storage.RunStore;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * The next streams of a run, a batch at a time. It is stale at first and from each piece of news until a query that
 * starts afterwards, so no stream goes unseen. Its follower's lock guards all but the two volatile fields.
 */
final class RunListing {

    /** Small, so that the first event comes as soon in a large run. */
    private static final int FIRST_BATCH = 8;

    private static final int BATCH = 256;

    final String run;
    final Queue<RunStore.Listed> next = new ArrayDeque<>();
    private final RunWatcher runs;
    private final Signal signal;
    private long[] resumed;
    private int batch = FIRST_BATCH;
    private @Nullable CompletableFuture<RunStore.Listing> asked;
    private volatile RunStore.Mark last;
    private volatile boolean stale = true;

    RunListing(RunWatcher runs, RunPosition start, Signal signal) {
        this.runs = runs;
        this.signal = signal;
        run = start.run();
        last = start.mark();
        resumed = start.streams().stream().mapToLong(RunPosition.Progress::id).toArray();
    }

    /**
     * Takes in an answer that has come and returns it, and asks for more if that is due.
     *
     * @throws CompletionException if the query failed
     */
    RunStore.@Nullable Listing refresh() {
        RunStore.Listing answer = asked != null && asked.isDone() ? asked.join() : null;
        if (answer != null) {
            takeIn(answer);
        }
        askIfDue();
        return answer;
    }

    void askIfDue() {
        if (asked == null && stale && next.size() < BATCH / 2) {
            stale = false;
            asked = runs.list(run, last, resumed, batch);
            var unused = asked.whenComplete((listing, error) -> signal.raise());
        }
    }

    private void takeIn(RunStore.Listing answer) {
        if (answer.refusal() == RunStore.Refusal.LOST) {
            throw new StreamGoneException(
                    run,
                    "the database lacks a stream of this run that its follower has seen; a failover may have lost it");
        } else if (answer.refusal() == RunStore.Refusal.CROWDED) {
            throw new InvalidStreamInputException(
                    run,
                    "a run can be followed only while at most " + RunFollower.MOST_OPEN
                            + " of its streams are open; end some, and then resume");
        }
        asked = null;
        resumed = new long[0];
        batch = Math.min(BATCH, batch * 4);
        for (RunStore.Listed listed : answer.streams()) {
            next.add(listed);
            last = listed.mark();
        }
        if (answer.more()) {
            stale = true;
        }
    }

    RunStore.Mark last() {
        return last;
    }

    /** Whether every stream that the database has told of was taken, and no answer is awaited. */
    boolean isExhausted() {
        return asked == null && next.isEmpty();
    }

    boolean isStale() {
        return stale;
    }

    /** There may be news. Any thread may call. */
    void wake() {
        stale = true;
        signal.raise();
    }

    void release() {
        if (asked != null) {
            asked.cancel(false);
        }
    }
}

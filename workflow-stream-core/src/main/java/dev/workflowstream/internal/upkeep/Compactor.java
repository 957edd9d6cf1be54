package dev.workflowstream.internal.upkeep;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges runs of small segments, a bounded step at a time. A step swaps segments for one with the same chunks in one
 * transaction, and readers address by index, so they never notice. Nodes share the work through claims, and a step from
 * a stale claim changes nothing. Runs on one thread.
 */
public final class Compactor {

    private static final int SMALL = Segment.TARGET_WEIGHT / 4;
    private static final int STEP_SEGMENTS = 8192;
    private static final int STEP_BYTES = 1 << 20;

    private static final Duration COUNT_EVERY = Duration.ofSeconds(5);

    private final Context context;
    private final UpkeepStore store;
    private final Job job;
    private final Duration limit;
    private UpkeepStore.@Nullable Claim unfinished;
    private Deadline nextCount = Deadline.after(Duration.ZERO);
    private volatile long backlog;

    public Compactor(Context context, UpkeepStore store) {
        this.context = context;
        this.store = store;
        this.limit = context.settings().getDeadlines().getPage();
        this.job = new Job(context.threads(), "compaction", Duration.ZERO, this::run);
    }

    public void request() {
        job.request();
    }

    /** How many streams were due for compaction when this node last counted. Any thread may call. */
    public long backlog() {
        return backlog;
    }

    private void run() throws SQLException {
        long began = System.nanoTime();
        UpkeepStore.Claim claim = unfinished;
        unfinished = null;
        if (claim == null) {
            claim = context.database()
                    .call(
                            limit,
                            connection -> store.claimCompaction(
                                    connection,
                                    context.settings().getCompaction().getDelay()))
                    .orElse(null);
        }
        if (claim == null) {
            backlog = 0;
        } else {
            unfinished = step(claim);
            // Resting as long as it worked leaves half of a core, at least, to the app.
            job.requestAfter(Duration.ofNanos(System.nanoTime() - began));
            if (nextCount.passed()) {
                nextCount = Deadline.after(COUNT_EVERY);
                backlog = context.database()
                        .call(
                                limit,
                                connection -> store.compactionBacklog(
                                        connection,
                                        context.settings().getCompaction().getDelay()));
            }
        }
    }

    /** Returns the claim for the next step, or null if there is none. A claim that is dropped comes due again. */
    private UpkeepStore.@Nullable Claim step(UpkeepStore.Claim claim) throws SQLException {
        List<UpkeepStore.Loose> segments = context.database()
                .call(limit, connection -> store.loose(connection, claim, SMALL, STEP_SEGMENTS, STEP_BYTES));
        boolean last = segments.isEmpty() || segments.get(segments.size() - 1).isTail();
        List<List<UpkeepStore.Loose>> runs = runs(segments);
        if (!last && runs.size() > 1) {
            runs.remove(runs.size() - 1); // The next step may fill it.
        }
        List<UpkeepStore.Merged> merged = new ArrayList<>();
        long end = claim.fromIndex();
        for (List<UpkeepStore.Loose> run : runs) {
            end += run.stream().mapToInt(UpkeepStore.Loose::count).sum();
            if (run.size() > 1) {
                merged.add(merge(claim.stream(), run));
            }
        }
        long toIndex = end;
        boolean moved =
                context.database().call(limit, connection -> store.compact(connection, claim, toIndex, merged, last));
        return moved && !last ? new UpkeepStore.Claim(claim.id(), claim.stream(), toIndex, claim.token()) : null;
    }

    /** Cuts segments into runs that each fit one segment. A large segment is a run of its own. */
    private static List<List<UpkeepStore.Loose>> runs(List<UpkeepStore.Loose> segments) {
        List<List<UpkeepStore.Loose>> runs = new ArrayList<>();
        long room = 0;
        for (UpkeepStore.Loose loose : segments) {
            long weight = loose.segment() == null
                    ? Segment.TARGET_WEIGHT
                    : loose.segment().size() + 4L * loose.count();
            if (weight > room) {
                runs.add(new ArrayList<>());
                room = Segment.TARGET_WEIGHT;
            }
            runs.get(runs.size() - 1).add(loose);
            room -= weight;
        }
        return runs;
    }

    private static UpkeepStore.Merged merge(String stream, List<UpkeepStore.Loose> run) {
        List<byte[]> chunks = new ArrayList<>();
        run.forEach(loose -> chunks.addAll(requireNonNull(loose.segment())
                .decode(stream, loose.firstIndex())
                .copies()));
        return new UpkeepStore.Merged(run.get(0).firstIndex(), Segment.packTightly(chunks));
    }
}

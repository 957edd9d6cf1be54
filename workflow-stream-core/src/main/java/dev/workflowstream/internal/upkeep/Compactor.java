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
 * Merges stretches of small segments, a bounded round at a time. A round swaps segments for one with the same chunks in one
 * transaction, and readers address by index, so they never notice. Nodes share the work through bookings, and a round from
 * a stale booking changes nothing. Runs on one thread.
 */
public final class Compactor {

    private static final int SMALL = Segment.TARGET_WEIGHT / 4;
    private static final int ROUND_SEGMENTS = 8192;
    private static final int ROUND_BYTES = 1 << 20;

    private static final Duration COUNT_EVERY = Duration.ofSeconds(5);

    private final Context context;
    private final UpkeepStore store;
    private final Job job;
    private final Duration limit;
    private UpkeepStore.@Nullable Booking unfinished;
    private Deadline nextCount = Deadline.after(Duration.ZERO);
    private volatile long backlog;

    public Compactor(Context context, UpkeepStore store) {
        this.context = context;
        this.store = store;
        this.limit = context.settings().getDeadlines().getPage();
        this.job = new Job(context.threads(), "compaction", Duration.ZERO, this::work);
    }

    public void request() {
        job.request();
    }

    /** How many streams were due for compaction when this node last counted. Any thread may call. */
    public long backlog() {
        return backlog;
    }

    private void work() throws SQLException {
        long began = System.nanoTime();
        UpkeepStore.Booking booking = unfinished;
        unfinished = null;
        if (booking == null) {
            booking = context.database()
                    .call(
                            limit,
                            connection -> store.bookCompaction(
                                    connection,
                                    context.settings().getCompaction().getDelay()))
                    .orElse(null);
        }
        if (booking == null) {
            backlog = 0;
        } else {
            unfinished = round(booking);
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

    /** Returns the booking for the next round, or null if there is none. A booking that is dropped comes due again. */
    private UpkeepStore.@Nullable Booking round(UpkeepStore.Booking booking) throws SQLException {
        List<UpkeepStore.Loose> segments = context.database()
                .call(limit, connection -> store.loose(connection, booking, SMALL, ROUND_SEGMENTS, ROUND_BYTES));
        boolean last = segments.isEmpty() || segments.get(segments.size() - 1).isTail();
        List<List<UpkeepStore.Loose>> stretches = stretches(segments);
        if (!last && stretches.size() > 1) {
            stretches.remove(stretches.size() - 1); // The next round may fill it.
        }
        List<UpkeepStore.Merged> merged = new ArrayList<>();
        long end = booking.fromIndex();
        for (List<UpkeepStore.Loose> stretch : stretches) {
            end += stretch.stream().mapToInt(UpkeepStore.Loose::count).sum();
            if (stretch.size() > 1) {
                merged.add(merge(booking.stream(), stretch));
            }
        }
        long toIndex = end;
        boolean moved =
                context.database().call(limit, connection -> store.compact(connection, booking, toIndex, merged, last));
        return moved && !last
                ? new UpkeepStore.Booking(booking.id(), booking.stream(), toIndex, booking.until())
                : null;
    }

    /** Cuts segments into stretches that each fit one segment. A large segment is a stretch of its own. */
    private static List<List<UpkeepStore.Loose>> stretches(List<UpkeepStore.Loose> segments) {
        List<List<UpkeepStore.Loose>> stretches = new ArrayList<>();
        long room = 0;
        for (UpkeepStore.Loose loose : segments) {
            long weight = loose.segment() == null
                    ? Segment.TARGET_WEIGHT
                    : loose.segment().size() + 4L * loose.count();
            if (weight > room) {
                stretches.add(new ArrayList<>());
                room = Segment.TARGET_WEIGHT;
            }
            stretches.get(stretches.size() - 1).add(loose);
            room -= weight;
        }
        return stretches;
    }

    private static UpkeepStore.Merged merge(String stream, List<UpkeepStore.Loose> stretch) {
        List<byte[]> chunks = new ArrayList<>();
        stretch.forEach(loose -> chunks.addAll(requireNonNull(loose.segment())
                .decode(stream, loose.firstIndex())
                .copies()));
        return new UpkeepStore.Merged(stretch.get(0).firstIndex(), Segment.packTightly(chunks));
    }
}

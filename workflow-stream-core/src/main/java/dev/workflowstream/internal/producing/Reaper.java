package dev.workflowstream.internal.producing;

import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.writing.WriteRouter;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Takes streams from producers that have stopped renewing, on whichever node they were, and offers those that wait for
 * another producer to this node's handlers. Any thread may call.
 */
public final class Reaper {

    private static final Log log = LogFactory.getLog(Reaper.class);
    private static final int LOOKS_IN_A_LEASE = 15;

    private final Context context;
    private final LeaseStore store;
    private final WriteRouter writes;
    private final HandOvers handOvers;
    private final LeaseWatch watch;
    private final Duration period;
    private final Job job;

    public Reaper(Context context, LeaseStore store, WriteRouter writes, HandOvers handOvers) {
        this.context = context;
        this.store = store;
        this.writes = writes;
        this.handOvers = handOvers;
        this.period = context.settings().getLeaseTime().dividedBy(LOOKS_IN_A_LEASE);
        this.watch = new LeaseWatch(Leases.term(context.settings()), period.multipliedBy(2));
        this.job = new Job(context.threads(), "reaper", period.dividedBy(10), this::run);
        context.threads().every(period, job::request);
    }

    /** Some producer has lost its stream, which may now be waiting for another. */
    public void hint() {
        if (handOvers.isWilling()) {
            job.request();
        }
    }

    private void run() throws SQLException {
        LeaseStore.Listing listing = store.list(Leases.patience(context.settings()));
        listing.leases().stream()
                .filter(lease -> lease.producerId() == Command.AWAITING_PRODUCER)
                .forEach(handOvers::offer);
        List<LeaseStore.Lease> overdue = watch.look(listing, System.nanoTime());
        if (!overdue.isEmpty()) {
            log.warn(
                    overdue.size() + " streams have lost their producer, among them '" + overdue.get(0).stream() + "'");
        }
        overdue.forEach(this::reap);
    }

    /** The command checks the lease again, since it may have been renewed or taken over meanwhile. */
    private void reap(LeaseStore.Lease lease) {
        String reason = lease.producerId() == Command.AWAITING_PRODUCER
                ? "The producer's node went away, and no other took the stream over"
                : "The producer stopped renewing its lease";
        Command command = new Command.Abandon(lease.stream(), reason, lease.producerId(), lease.renewal());
        writes.submit(command, Leases.patience(context.settings()));
    }
}

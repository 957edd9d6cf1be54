package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Renews the leases of this node's producers, all in one statement, and has a producer look at its stream when it seems
 * to have lost it. All of them look when the database may have lost commits, and so do those that ended a short while
 * ago, since their end may be among those commits. Any thread may call.
 */
final class Leases {

    private static final Duration PACE = Duration.ofMillis(20);

    private record Ended(Outbox outbox, Deadline keptUntil) {}

    private final Context context;
    private final LeaseStore store;
    private final ProducerMemory memory;
    private final Duration leaseTime;
    private final Job job;
    private final Map<Long, Outbox> open = new ConcurrentHashMap<>();
    private final Queue<Ended> ended = new ConcurrentLinkedQueue<>();
    private final AtomicLong hints = new AtomicLong();
    private Deadline nextRenewal = Deadline.after(Duration.ZERO);
    private long era;

    Leases(Context context, LeaseStore store, ProducerMemory memory) {
        this.context = context;
        this.store = store;
        this.memory = memory;
        this.leaseTime = context.settings().getLeaseTime();
        this.job = new Job(context.threads(), "leases", PACE, this::keep);
        context.threads()
                .every(
                        Collections.min(List.of(
                                leaseTime.dividedBy(10), context.settings().getPollInterval())),
                        job::request);
    }

    /** How long a lease may go unrenewed. The rest of the lease time is for other nodes to notice. */
    static Duration term(StreamSettings settings) {
        return settings.getLeaseTime().multipliedBy(8).dividedBy(10);
    }

    /** How long one statement about leases may take, so that a dead connection does not use up the lease. */
    static Duration patience(StreamSettings settings) {
        return Collections.max(List.of(settings.getLeaseTime().dividedBy(5), Duration.ofSeconds(1)));
    }

    void add(Outbox outbox) {
        long token = outbox.claim().token();
        long hintsBefore = hints.get();
        open.put(token, outbox);
        var unused = outbox.claimed.thenRun(() -> {
            if (hints.get() != hintsBefore) {
                job.request(); // It may have lost the stream before it knew which one it had.
            }
        });
        unused = outbox.ended.handle((info, error) -> {
            if (error == null) {
                ended.add(new Ended(outbox, Deadline.after(leaseTime)));
                forget(oldest -> memory.isNearlyFull());
            }
            open.remove(token);
            return null;
        });
    }

    Collection<Outbox> open() {
        return open.values();
    }

    void hint() {
        hints.incrementAndGet();
        if (!open.isEmpty()) {
            job.request();
        }
    }

    private void keep() throws SQLException {
        if (open.isEmpty() && ended.isEmpty()) {
            return;
        }
        List<Command.Claim> claims = open.values().stream()
                .filter(outbox -> outbox.claimed.isDone())
                .map(Outbox::claim)
                .filter(claim -> claim.only() != null)
                .toList();
        long[] ids = claims.stream()
                .mapToLong(claim -> requireNonNull(claim.only()).streamId())
                .toArray();
        long[] tokens = claims.stream().mapToLong(Command.Claim::token).toArray();
        boolean renew = nextRenewal.passed();
        LeaseStore.Standing standing = context.database()
                .call(patience(context.settings()), connection -> store.keep(connection, ids, tokens, renew));
        if (renew) {
            nextRenewal = Deadline.after(leaseTime.dividedBy(6));
            open.values().forEach(Outbox::trim);
        }
        standing.lost().stream().map(open::get).filter(Objects::nonNull).forEach(Outbox::check);
        if (standing.era() != era) {
            era = standing.era();
            open.values().forEach(Outbox::check);
            ended.forEach(each -> each.outbox().check());
        }
        forget(oldest -> oldest.keptUntil().passed());
    }

    private synchronized void forget(Predicate<Ended> due) {
        for (Ended oldest;
                (oldest = ended.peek()) != null
                        && due.test(oldest)
                        && oldest.outbox().retire(); ) {
            ended.remove();
        }
    }
}

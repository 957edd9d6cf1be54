package dev.workflowstream.internal.producing;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.writing.Ownership;
import dev.workflowstream.internal.writing.WriteRouter;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Renews the leases of this node's producers, all together, and has a producer look at its stream
 * when it seems to have lost it. All of them look when the database may have lost commits, and so do those that ended a
 * short while ago, since their end may be among those commits. Any thread may call.
 */
final class Leases {

    private static final Duration PACE = Duration.ofMillis(20);

    private static final class Held {

        final Ownership ownership;

        /** Most answers end before their lease needs a renewal. */
        long renewedAt = System.nanoTime();

        Held(Ownership ownership) {
            this.ownership = ownership;
        }
    }

    private record Ended(Ownership ownership, Deadline keptUntil) {}

    private final Context context;
    private final LeaseStore store;
    private final WriteRouter writes;
    private final Duration leaseTime;
    private final Job job;
    private final Map<Long, Held> open = new ConcurrentHashMap<>();

    /** By producer id, oldest first. Guarded by this object's lock. */
    private final Map<Long, Ended> ended = new LinkedHashMap<>();

    private final AtomicLong hints = new AtomicLong();

    Leases(Context context, LeaseStore store, WriteRouter writes) {
        this.context = context;
        this.store = store;
        this.writes = writes;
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

    void add(Ownership ownership) {
        long producerId = ownership.claim().producerId();
        long hintsBefore = hints.get();
        open.put(producerId, new Held(ownership));
        var unused = ownership.claimed.thenRun(() -> {
            if (hints.get() != hintsBefore) {
                job.request(); // It may have lost the stream before it knew which one it had.
            }
        });
        unused = ownership.ended.handle((info, error) -> {
            if (error == null) {
                keepEnded(producerId, ownership);
            }
            open.remove(producerId);
            return null;
        });
    }

    Collection<Ownership> open() {
        return open.values().stream().map(held -> held.ownership).toList();
    }

    int count() {
        return open.size();
    }

    void hint() {
        hints.incrementAndGet();
        if (!open.isEmpty()) {
            job.request();
        }
    }

    private void keep() throws SQLException {
        if (open.isEmpty() && !hasEnded()) {
            return;
        }
        long now = System.nanoTime();
        long renewedBefore = now - leaseTime.dividedBy(6).toNanos();
        long heardBefore = now - 2 * writes.pacing().toNanos();
        List<Command.Claim> renewing = new ArrayList<>();
        List<Command.Claim> silent = new ArrayList<>();
        for (Held held : open.values()) {
            if (!held.ownership.claimed.isDone() || held.ownership.claimed.isCompletedExceptionally()) {
                continue;
            }
            Command.Claim claim = held.ownership.claim();
            if (held.renewedAt - renewedBefore <= 0) {
                renewing.add(claim);
            } else if (held.ownership.lastHeard() - heardBefore <= 0) {
                silent.add(claim); // The others find out from their next write.
            }
        }
        LeaseStore.Standing standing = store.keep(renewing, silent, patience(context.settings()));
        held(standing.renewed()).forEach(held -> {
            held.renewedAt = now;
            held.ownership.trim();
        });
        held(standing.lost()).forEach(held -> held.ownership.check());
        Predicate<String> inNewEra = standing.inNewEra();
        if (inNewEra != null) {
            Stream.concat(open().stream(), ended().stream().map(Ended::ownership))
                    .filter(ownership -> inNewEra.test(ownership.stream))
                    .forEach(Ownership::check);
        }
        forget(oldest -> oldest.keptUntil().passed());
    }

    private Stream<Held> held(List<Long> producerIds) {
        return producerIds.stream().map(open::get).filter(Objects::nonNull);
    }

    synchronized void forget(long producerId) {
        Ended gone = ended.remove(producerId);
        if (gone != null) {
            gone.ownership().stop("it was deleted");
        }
    }

    private synchronized void keepEnded(long producerId, Ownership ownership) {
        ended.put(producerId, new Ended(ownership, Deadline.after(leaseTime)));
        forget(oldest -> writes.isKeepingTooMuch());
    }

    private synchronized boolean hasEnded() {
        return !ended.isEmpty();
    }

    private synchronized List<Ended> ended() {
        return List.copyOf(ended.values());
    }

    private synchronized void forget(Predicate<Ended> due) {
        for (Iterator<Ended> oldestFirst = ended.values().iterator(); oldestFirst.hasNext(); oldestFirst.remove()) {
            Ended oldest = oldestFirst.next();
            if (!due.test(oldest) || !oldest.ownership().retire()) {
                return;
            }
        }
    }
}

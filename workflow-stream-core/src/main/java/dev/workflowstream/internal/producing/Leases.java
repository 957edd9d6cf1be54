package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.storage.Shards;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Job;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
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
 * Renews the leases of this node's producers, in one statement for each shard, and has a producer look at its stream
 * when it seems to have lost it. All of them look when the database may have lost commits, and so do those that ended a
 * short while ago, since their end may be among those commits. Any thread may call.
 */
final class Leases {

    private static final Duration PACE = Duration.ofMillis(20);

    private static final class Held {

        final Outbox outbox;

        /** Most answers end before their lease needs a renewal. */
        long renewedAt = System.nanoTime();

        Held(Outbox outbox) {
            this.outbox = outbox;
        }
    }

    private record Ended(Outbox outbox, Deadline keptUntil) {}

    private final Context context;
    private final LeaseStore store;
    private final ProducerMemory memory;
    private final Pacer pacer;
    private final Duration leaseTime;
    private final Job job;
    private final Map<Long, Held> open = new ConcurrentHashMap<>();

    /** By token, oldest first. Guarded by this object's lock. */
    private final Map<Long, Ended> ended = new LinkedHashMap<>();

    private final AtomicLong hints = new AtomicLong();
    private final Map<Integer, Long> eras = new HashMap<>();

    Leases(Context context, LeaseStore store, ProducerMemory memory, Pacer pacer) {
        this.pacer = pacer;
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
        open.put(token, new Held(outbox));
        var unused = outbox.claimed.thenRun(() -> {
            if (hints.get() != hintsBefore) {
                job.request(); // It may have lost the stream before it knew which one it had.
            }
        });
        unused = outbox.ended.handle((info, error) -> {
            if (error == null) {
                keepEnded(token, outbox);
            }
            open.remove(token);
            return null;
        });
    }

    Collection<Outbox> open() {
        return open.values().stream().map(held -> held.outbox).toList();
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
        List<Integer> shards = context.shards().all(context.database(), patience(context.settings()));
        Map<Integer, List<Held>> parts =
                Shards.split(shards, List.copyOf(open.values()), held -> held.outbox.claim().stream());
        Shards.inEach(shards, shard -> {
            if (keep(shard, parts.getOrDefault(shard, List.of()))) {
                Stream.concat(open().stream(), ended().stream().map(Ended::outbox))
                        .filter(outbox -> Shards.of(shards, outbox.claim().stream()) == shard)
                        .forEach(Outbox::check);
            }
        });
        forget(oldest -> oldest.keptUntil().passed());
    }

    /** Returns whether the shard is in a new era. */
    private boolean keep(int shard, List<Held> all) throws SQLException {
        long now = System.nanoTime();
        long renewedBefore = now - leaseTime.dividedBy(6).toNanos();
        long heardBefore = now - 2 * pacer.delay().toNanos();
        List<Held> renewing = new ArrayList<>();
        List<Command.Claim> claims = new ArrayList<>();
        List<Command.Claim> silent = new ArrayList<>();
        for (Held held : all) {
            if (held.outbox.claimed.isDone() && !held.outbox.claimed.isCompletedExceptionally()) {
                if (held.renewedAt - renewedBefore <= 0) {
                    renewing.add(held);
                    claims.add(held.outbox.claim());
                } else if (held.outbox.lastHeard() - heardBefore <= 0) {
                    silent.add(held.outbox.claim()); // The others find out from their next write.
                }
            }
        }
        claims.addAll(silent);
        long[] ids = claims.stream()
                .mapToLong(claim -> requireNonNull(claim.only()).streamId())
                .toArray();
        long[] tokens = claims.stream().mapToLong(Command.Claim::token).toArray();
        LeaseStore.Standing standing = context.database()
                .call(
                        patience(context.settings()),
                        connection -> store.keep(connection, shard, ids, tokens, renewing.size()));
        for (Held held : renewing) {
            held.renewedAt = now;
            held.outbox.trim();
        }
        standing.lost().stream().map(open::get).filter(Objects::nonNull).forEach(held -> held.outbox.check());
        return !Objects.equals(eras.put(shard, standing.era()), standing.era());
    }

    synchronized void forget(long token) {
        Ended gone = ended.remove(token);
        if (gone != null) {
            gone.outbox().stop(new StreamNotFoundException(gone.outbox().claim().stream()));
        }
    }

    private synchronized void keepEnded(long token, Outbox outbox) {
        ended.put(token, new Ended(outbox, Deadline.after(leaseTime)));
        forget(oldest -> memory.isNearlyFull());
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
            if (!due.test(oldest) || !oldest.outbox().retire()) {
                return;
            }
        }
    }
}

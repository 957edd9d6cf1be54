package dev.workflowstream.internal.producing;

import static java.util.Objects.requireNonNullElse;

import dev.workflowstream.internal.storage.LeaseStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the leases that one node has itself seen unrenewed for their whole term. Only time in which it could reach the
 * database counts, on its own clock, so neither an outage nor a jump of any clock costs a producer its lease. One
 * thread at a time may call.
 */
final class LeaseWatch {

    private record Seen(LeaseStore.Lease lease, long nanosUnrenewed) {}

    private final Duration defaultTerm;
    private final long longestGap;
    private Map<Long, Seen> seen = Map.of();
    private long lastLook;

    /** Of the time between two looks, at most {@code longestGap} counts. */
    LeaseWatch(Duration defaultTerm, Duration longestGap) {
        this.defaultTerm = defaultTerm;
        this.longestGap = longestGap.toNanos();
    }

    /** Takes all the leases that there are at a moment, and returns those that are overdue. */
    List<LeaseStore.Lease> look(LeaseStore.Listing listing, long now) {
        long watched = Math.min(now - lastLook, longestGap);
        Map<Long, Seen> next = new HashMap<>(seen);
        next.keySet().removeIf(id -> !listing.outOfReach().test(id));
        List<LeaseStore.Lease> overdue = new ArrayList<>();
        for (LeaseStore.Lease lease : listing.leases()) {
            Seen before = seen.get(lease.streamId());
            long unrenewed = before != null && before.lease().equals(lease) ? before.nanosUnrenewed() + watched : 0;
            if (Duration.ofNanos(unrenewed).compareTo(requireNonNullElse(lease.term(), defaultTerm)) >= 0) {
                overdue.add(lease);
                unrenewed = 0; // If it cannot be reaped now, it could not have been renewed either.
            }
            next.put(lease.streamId(), new Seen(lease, unrenewed));
        }
        seen = next;
        lastLook = now;
        return overdue;
    }
}

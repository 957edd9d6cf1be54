package dev.workflowstream.internal.reading;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.ReadStore;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Hints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The tails that this node's followers wait at, which get only committed segments. A tail exists while it has
 * followers. It is dirty from its creation and from each hint until a fetch that starts afterwards, so no commit goes
 * unseen. Only a stream that this node has just claimed has a tail that starts clean, and waits a moment for its first
 * follower. Any thread may call.
 */
final class TailRegistry {

    /** A dirty tail as it was when its fetch started. */
    record Asked(Tail tail, ReadStore.TailQuery query, long knownChunks) {}

    /** How long after its producer's commit a tail needs no poll. */
    private static final Duration CURRENT_FOR = Duration.ofMillis(250);

    /** Holds a tail open until its first follower comes, or is not likely to any more. */
    private record Reservation(Tail tail, Signal nobody, Deadline until) {}

    private final TailCache cache;
    private final FollowerMemory memory;
    private final Map<String, Reservation> reservations = new LinkedHashMap<>();
    private final Runnable onDirty;
    private final Map<Tail.Key, Tail> byKey = new ConcurrentHashMap<>();
    private final Map<Integer, Set<Tail>> byBucket = new HashMap<>();
    private final Set<Tail> dirty = new LinkedHashSet<>();

    TailRegistry(TailCache cache, FollowerMemory memory, Runnable onDirty) {
        this.cache = cache;
        this.memory = memory;
        this.onDirty = onDirty;
    }

    /** Waits at a stream's tail, or with a null info for the stream to be created. */
    synchronized Tail join(String stream, @Nullable StreamInfo info, long era, Signal follower) {
        Tail.Key key = new Tail.Key(stream, info == null ? 0 : info.id());
        Tail tail = byKey.get(key);
        if (tail != null && tail.era != era) {
            // One of the two has not heard of a restart. Each follower must check for itself what outlived it.
            List<Signal> toWake = new ArrayList<>();
            end(tail, Tail.Ending.ASK_AGAIN, toWake);
            toWake.forEach(Signal::raise);
            tail = null;
        }
        if (tail == null) {
            tail = add(new Tail(key, info, era));
            markDirty(tail);
        }
        tail.knownChunks = Math.max(tail.knownChunks, info == null ? 0 : info.nextIndex());
        tail.followers.add(follower);
        return tail;
    }

    /** A producer on this node has claimed a stream. Whoever started it is likely to follow it next. */
    synchronized void claimed(StreamInfo info) {
        endReservations();
        Tail.Key key = new Tail.Key(info.name(), info.id());
        if (info.nextIndex() == 0 && !byKey.containsKey(key) && !reservations.containsKey(info.name())) {
            Reservation reservation =
                    new Reservation(add(new Tail(key, info, info.era())), new Signal(), Deadline.after(CURRENT_FOR));
            reservation.tail().currentUntil = reservation.until();
            reservation.tail().followers.add(reservation.nobody());
            reservations.put(info.name(), reservation);
        }
    }

    /** Waits at the tail of a stream that was claimed a moment ago, which takes no query. Null if there is none. */
    synchronized @Nullable Tail joinClaimed(String stream, Signal follower) {
        Reservation reservation = reservations.remove(stream);
        if (reservation == null) {
            return null;
        }
        Tail tail = reservation.tail();
        boolean usable = isLive(tail) && tail.isKnownCurrent();
        if (usable) {
            tail.followers.add(follower);
        }
        leave(tail, reservation.nobody());
        return usable ? tail : null;
    }

    private void endReservations() {
        for (Iterator<Reservation> oldestFirst = reservations.values().iterator(); oldestFirst.hasNext(); ) {
            Reservation reservation = oldestFirst.next();
            if (!reservation.until().passed()) {
                return;
            }
            oldestFirst.remove();
            leave(reservation.tail(), reservation.nobody());
        }
    }

    private Tail add(Tail tail) {
        byKey.put(tail.key, tail);
        memory.add(FollowerMemory.of(tail));
        byBucket.computeIfAbsent(Hints.bucket(tail.key.stream()), bucket -> new HashSet<>())
                .add(tail);
        return tail;
    }

    synchronized void leave(Tail tail, Signal follower) {
        tail.followers.remove(follower);
        if (tail.followers.isEmpty()) {
            remove(tail);
        }
    }

    synchronized void hint(int bucket) {
        byBucket.getOrDefault(bucket, Set.of()).forEach(this::markDirty);
    }

    synchronized void hintAll() {
        endReservations();
        byKey.values().stream().filter(tail -> !tail.isKnownCurrent()).forEach(this::markDirty);
    }

    /** Hands over what this node has just committed, which saves its followers a query. */
    void committed(String stream, Outcome outcome, List<Segment> segments, boolean byProducer) {
        long firstIndex = outcome.nextIndex() - Segment.count(segments);
        Tail awaited = firstIndex == 0 ? byKey.get(new Tail.Key(stream, 0)) : null;
        Tail tail = byKey.get(new Tail.Key(stream, outcome.streamId()));
        if (awaited == null && tail == null) {
            return; // A tail that is created from now on starts dirty.
        }
        List<Signal> toWake = new ArrayList<>();
        synchronized (this) {
            if (awaited != null) {
                end(awaited, Tail.Ending.ASK_AGAIN, toWake);
            }
            if (tail != null && isLive(tail)) {
                StreamInfo before = requireNonNull(tail.view().info());
                if (before.nextIndex() == firstIndex
                        && tail.view().nextIndex() == firstIndex
                        && outcome.era() == tail.era) {
                    extend(
                            tail,
                            segments,
                            Objects.requireNonNullElseGet(outcome.info(), () -> grown(before, segments)),
                            toWake);
                    tail.answerDue = null;
                    tail.currentUntil = byProducer && !dirty.contains(tail) ? Deadline.after(CURRENT_FOR) : null;
                } else {
                    markDirty(tail);
                }
            }
        }
        toWake.forEach(Signal::raise);
    }

    synchronized List<Asked> takeDirty() {
        List<Asked> asked = dirty.stream()
                .map(tail -> new Asked(
                        tail,
                        new ReadStore.TailQuery(
                                tail.key.stream(),
                                tail.key.id(),
                                tail.era,
                                tail.view().nextIndex()),
                        tail.knownChunks))
                .toList();
        dirty.clear();
        return asked;
    }

    void fetched(List<Asked> asked, ReadStore.TailChanges changes) {
        List<Signal> toWake = new ArrayList<>();
        // The byte limit is spent in the order of the query, so it kept nothing from those before this one.
        int lastServed = changes.byEntry().entrySet().stream()
                .filter(entry -> !entry.getValue().segments().isEmpty())
                .mapToInt(Map.Entry::getKey)
                .max()
                .orElse(-1);
        synchronized (this) {
            asked.forEach(each -> each.tail().answerDue = null);
            // Those that got nothing go first, so that they are first in the next fetch.
            for (boolean withSegments : new boolean[] {false, true}) {
                changes.byEntry().forEach((entry, change) -> {
                    if (change.segments().isEmpty() != withSegments
                            && isLive(asked.get(entry).tail())) {
                        apply(asked.get(entry), change, changes.full() && entry > lastServed, toWake);
                    }
                });
            }
        }
        toWake.forEach(Signal::raise);
    }

    /** Sends every follower away. */
    void endAll(Tail.Ending ending) {
        List<Signal> toWake = new ArrayList<>();
        synchronized (this) {
            List.copyOf(byKey.values()).forEach(tail -> end(tail, ending, toWake));
        }
        toWake.forEach(Signal::raise);
    }

    /** Sends away the followers of those of these tails that have now had no answer for so long. */
    void unanswered(List<Asked> asked, Duration limit, Tail.Ending ending) {
        List<Signal> toWake = new ArrayList<>();
        synchronized (this) {
            for (Asked each : asked) {
                Tail tail = each.tail();
                if (tail.answerDue == null) {
                    tail.answerDue = Deadline.after(limit);
                } else if (tail.answerDue.passed() && isLive(tail)) {
                    end(tail, ending, toWake);
                }
            }
        }
        toWake.forEach(Signal::raise);
    }

    int count() {
        return byKey.size();
    }

    synchronized long bytesHeld() {
        return cache.used();
    }

    private void apply(Asked asked, ReadStore.TailChange change, boolean full, List<Signal> toWake) {
        Tail tail = asked.tail();
        StreamInfo found = change.head() == null ? null : change.head().info();
        if (tail.key.id() == 0) {
            end(tail, Tail.Ending.ASK_AGAIN, toWake);
        } else if (found == null || found.id() != tail.key.id()) {
            end(tail, StreamFeed::gone, toWake);
        } else if (found.era() != tail.era || found.nextIndex() < asked.knownChunks()) {
            end(tail, Tail.Ending.ASK_AGAIN, toWake); // Chunks may be lost. Each follower must check its own.
        } else if (tail.view().nextIndex() != asked.query().nextIndex()) {
            // A commit on this node overtook the fetch.
            if (found.nextIndex() > tail.view().nextIndex() || found.state() != StreamState.OPEN) {
                markDirty(tail);
            }
        } else if (change.segments().isEmpty() && (change.skipped() || !full)) {
            // No segment starts at the wanted index, if there is one: compaction merged it. Followers ask for it.
            tail.show(new Tail.View(found, found.nextIndex(), null));
            extend(tail, List.of(), found, toWake);
        } else {
            extend(tail, change.segments(), found, toWake);
        }
    }

    private void extend(Tail tail, List<Segment> segments, StreamInfo info, List<Signal> toWake) {
        long next = cache.add(tail, segments);
        tail.knownChunks = Math.max(tail.knownChunks, info.nextIndex());
        tail.show(new Tail.View(info, next, null));
        if (next < info.nextIndex()) {
            markDirty(tail);
        }
        toWake.addAll(tail.followers);
    }

    private void markDirty(Tail tail) {
        tail.currentUntil = null;
        Tail.View view = tail.view();
        if (view.info() == null
                || view.info().state() == StreamState.OPEN
                || view.nextIndex() < view.info().nextIndex()) {
            dirty.add(tail);
            onDirty.run();
        }
    }

    private void end(Tail tail, Tail.Ending ending, List<Signal> toWake) {
        tail.show(new Tail.View(null, 0, ending));
        remove(tail);
        toWake.addAll(tail.followers);
    }

    private void remove(Tail tail) {
        if (byKey.remove(tail.key, tail)) {
            byBucket.computeIfPresent(
                    Hints.bucket(tail.key.stream()),
                    (bucket, tails) -> tails.remove(tail) && tails.isEmpty() ? null : tails);
            dirty.remove(tail);
            cache.remove(tail);
            memory.add(-FollowerMemory.of(tail));
        }
    }

    private boolean isLive(Tail tail) {
        return tail.equals(byKey.get(tail.key));
    }

    private static StreamInfo grown(StreamInfo info, List<Segment> segments) {
        return new StreamInfo(
                info.id(),
                info.name(),
                info.mediaType(),
                info.kind(),
                info.state(),
                info.reason(),
                info.lastIndex() + Segment.count(segments),
                info.size() + segments.stream().mapToLong(Segment::size).sum(),
                info.createdAt(),
                info.updatedAt(),
                info.endedAt(),
                info.expiresAt(),
                info.idleTtl(),
                info.era(),
                info.firstIndex());
    }
}

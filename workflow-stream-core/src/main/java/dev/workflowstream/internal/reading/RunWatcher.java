package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.storage.RunStore;
import dev.workflowstream.spi.Hints;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The runs that this node follows. Hints are shared by many runs and the safety poll is for all, so one query at a time
 * asks which of them really have a new stream. Any thread may call.
 */
final class RunWatcher {

    private final RunStore store;
    private final Queries queries;
    private final Map<Integer, Set<RunFollower>> byKey = new HashMap<>();
    private final Set<RunListing> doubtful = new HashSet<>();
    private boolean asking;

    RunWatcher(RunStore store, Queries queries) {

        this.store = store;
        this.queries = queries;
    }

    synchronized void add(RunFollower follower) {
        byKey.computeIfAbsent(Hints.runKey(follower.listing.run), key -> new HashSet<>())
                .add(follower);
    }

    synchronized void remove(RunFollower follower) {
        byKey.computeIfPresent(
                Hints.runKey(follower.listing.run), (key, all) -> all.remove(follower) && all.isEmpty() ? null : all);
    }

    synchronized List<RunFollower> followers() {
        return byKey.values().stream().flatMap(Set::stream).toList();
    }

    private synchronized List<RunFollower> followers(int key) {
        return List.copyOf(byKey.getOrDefault(key, Set.of()));
    }

    CompletableFuture<RunStore.Listing> list(String run, RunStore.Mark after, long[] resumed, int maxStreams) {
        return queries.retrying(
                connection -> store.after(connection, run, after, resumed, maxStreams, RunFollower.MOST_OPEN));
    }

    /** This node may have created a stream in a run. */
    void created(String run) {
        for (RunFollower follower : followers(Hints.runKey(run))) {
            if (follower.listing.run.equals(run)) {
                follower.listing.wake();
            }
        }
    }

    void hint(int key) {
        check(followers(key));
    }

    void hintAll() {
        check(followers());
    }

    private void check(List<RunFollower> followers) {
        List<RunListing> asked;
        synchronized (this) {
            followers.forEach(follower -> doubtful.add(follower.listing));
            if (asking) {
                return;
            }
            asked = doubtful.stream().filter(listing -> !listing.isStale()).toList();
            doubtful.clear();
            asking = !asked.isEmpty();
        }
        if (!asked.isEmpty()) {
            ask(asked);
        }
    }

    /** If the query fails, each follower asks for itself, and so learns why. */
    private void ask(List<RunListing> asked) {
        var unused = queries.retrying(connection -> store.withNews(
                        connection,
                        asked.stream().map(listing -> listing.run).toList(),
                        asked.stream().map(RunListing::last).toList()))
                .whenComplete((news, error) -> {
                    (error == null ? news.stream().map(asked::get) : asked.stream()).forEach(RunListing::wake);
                    synchronized (this) {
                        asking = false;
                    }
                    check(List.of());
                });
    }
}

package dev.workflowstream.chat.internal.live;

import dev.workflowstream.chat.internal.history.ChatNames;
import dev.workflowstream.chat.internal.history.ChatStore;
import dev.workflowstream.chat.internal.limits.Room;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.StreamNode;
import dev.workflowstream.spi.Tables;
import dev.workflowstream.spi.web.Plan.FrameFeed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The chats that this node's responses watch. Hints are shared by many chats and the safety poll is for all, so one
 * query at a time asks a shard for their revisions, and only a watcher that is behind reads. Any thread may call.
 */
public final class Watchers implements Tables.Listener {

    private final ChatStore store;
    private final StreamNode node;
    private final Map<Integer, Shard> shards = new ConcurrentHashMap<>();

    private Watchers(ChatStore store, StreamNode node) {
        this.store = store;
        this.node = node;
    }

    public static Watchers start(ChatStore store, StreamNode node) {
        Watchers watchers = new Watchers(store, node);
        node.tables().listen(watchers);
        return watchers;
    }

    /** Makes the first read, so it blocks, and throws if the viewer is refused. The feed finishes at {@code end}. */
    public FrameFeed watch(String chatId, @Nullable String lastEventId, Viewer viewer, Room.Lease lease, Deadline end) {
        Shard shard = shards.computeIfAbsent(node.tables().shardOf(ChatNames.run(chatId)), number -> new Shard());
        ChatEvents events = new ChatEvents(chatId, lastEventId, store.transcripts(), viewer, lease);
        return new Watcher(chatId, shard, events, node.reader(), node.threads(), lease, end);
    }

    @Override
    public void hint(int key) {
        shards.values().forEach(shard -> shard.doubt(key));
    }

    @Override
    public void poll() {
        shards.values().forEach(Shard::doubtAll);
    }

    /** Each has its own job, so a Citus worker that is down holds up only its own chats. */
    final class Shard {

        /** A hint waits behind one query of the poll at most. */
        private static final int CHATS_AT_ONCE = 500;

        private final Map<Integer, Set<Watcher>> byKey = new HashMap<>();
        private final Set<Watcher> hinted = new LinkedHashSet<>();
        private final Deque<Watcher> polled = new ArrayDeque<>();
        private final Job job = new Job(node.threads(), "chat watchers", Duration.ZERO, this::ask);

        /** Its chat may have changed since its first read. */
        synchronized void add(Watcher watcher) {
            byKey.computeIfAbsent(keyOf(watcher), key -> new HashSet<>()).add(watcher);
            hinted.add(watcher);
            job.request();
        }

        synchronized void remove(Watcher watcher) {
            byKey.computeIfPresent(keyOf(watcher), (key, all) -> all.remove(watcher) && all.isEmpty() ? null : all);
            hinted.remove(watcher);
        }

        private synchronized void doubt(int key) {
            if (hinted.addAll(byKey.getOrDefault(key, Set.of()))) {
                job.request();
            }
        }

        private synchronized void doubtAll() {
            if (polled.isEmpty()) {
                byKey.values().forEach(polled::addAll);
            }
            if (!polled.isEmpty()) {
                job.request();
            }
        }

        private synchronized List<Watcher> doubtful() {
            List<Watcher> some = new ArrayList<>(hinted);
            hinted.clear();
            while (some.size() < CHATS_AT_ONCE && !polled.isEmpty()) {
                some.add(polled.remove());
            }
            return some;
        }

        /** If a query fails, the next poll asks again. */
        private void ask() {
            for (List<Watcher> some = doubtful(); !some.isEmpty(); some = doubtful()) {
                Map<String, Long> revisions = store.rows()
                        .revisions(some.stream()
                                .map(watcher -> watcher.chatId)
                                .distinct()
                                .toList());
                some.forEach(watcher -> watcher.hear(revisions.getOrDefault(watcher.chatId, 0L)));
            }
        }

        private static int keyOf(Watcher watcher) {
            return Hints.runKey(ChatNames.run(watcher.chatId));
        }
    }
}

package dev.workflowstream.internal.storage;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Splits writes into the groups that can share a statement, and has one group sent after another. On plain PostgreSQL
 * that is one group, sent on the calling thread. On Citus each shard's group gets a thread, and one that takes long is
 * left behind, so that a worker that hangs holds up no other. Any thread may call.
 */
public final class Dispatcher {
    private static final Duration PATIENCE = Duration.ofMillis(50);
    private static final Duration CONNECT = Duration.ofSeconds(3);

    private final Context context;
    private final Map<Shard, Future<?>> sending = new ConcurrentHashMap<>();

    public Dispatcher(Context context) {
        this.context = context;
    }

    /** Each item goes either to {@code send} or to {@code postpone}, even if this throws. */
    public <T> void send(List<T> items, Function<T, String> stream, Consumer<List<T>> send, Consumer<T> postpone)
            throws SQLException {
        if (items.isEmpty()) {
            return;
        }
        Map<Shard, List<T>> groups;
        try {
            groups = Shards.split(context.sql().shards().all(context.database(), CONNECT), items, stream);
        } catch (SQLException | RuntimeException | Error e) {
            items.forEach(postpone);
            throw e;
        }
        groups.forEach((shard, group) -> {
            Future<?> last = sending.get(shard);
            if (!shard.isOnWorker()) {
                send.accept(group);
            } else if (shard.isAway() || (last != null && !last.isDone())) {
                group.forEach(postpone);
            } else {
                CompletableFuture<?> sent = CompletableFuture.runAsync(
                        () -> send.accept(group), context.threads().jobs());
                sending.put(shard, sent);
                awaitBriefly(sent);
            }
        });
    }

    private static void awaitBriefly(Future<?> sent) {
        try {
            sent.get(PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException | ExecutionException e) {
            // The sender answers its own items.
        }
    }
}

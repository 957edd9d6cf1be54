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

    /**
     * Gives each item to one of the three: {@code busy} gets it while an earlier group is still out, and {@code away}
     * while its worker is.
     *
     * @throws SQLException if the schema cannot be asked how it is split. Then no item was given to any
     */
    public <T> void send(
            List<T> items, Function<T, String> stream, Consumer<List<T>> send, Consumer<T> busy, Consumer<T> away)
            throws SQLException {
        if (items.isEmpty()) {
            return;
        }
        Map<Shard, List<T>> groups;
        try {
            groups = Shards.split(context.sql().shards().all(context.database(), CONNECT), items, stream);
        } catch (RuntimeException | Error e) {
            items.forEach(away);
            throw e;
        }
        groups.forEach((shard, group) -> {
            Future<?> last = sending.get(shard);
            if (!shard.isOnWorker()) {
                send.accept(group);
            } else if (shard.isAway()) {
                group.forEach(away);
            } else if (last != null && !last.isDone()) {
                group.forEach(busy);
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
            // The call that sends the items answers them.
        }
    }
}

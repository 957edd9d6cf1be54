package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.internal.support.Job;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Writes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Fails the streams whose lease has run out, on whichever node their producer was. Any thread may request. */
public final class Reaper {

    private static final int BATCH = 1000;

    private final Context context;
    private final UpkeepStore store;
    private final Writes writes;
    private final Job job;
    private final Set<String> failing = ConcurrentHashMap.newKeySet();

    public Reaper(Context context, UpkeepStore store, Writes writes) {
        this.context = context;
        this.store = store;
        this.writes = writes;
        this.job = new Job(context.threads(), "reaper", Duration.ZERO, this::run);
    }

    public void request() {
        job.request();
    }

    private void run() throws SQLException {
        List<String> abandoned = context.database()
                .call(Leases.patience(context.settings()), connection -> store.abandoned(connection, BATCH));
        CompletableFuture<?>[] ends =
                abandoned.stream().filter(failing::add).map(this::fail).toArray(CompletableFuture[]::new);
        if (abandoned.size() == BATCH && ends.length > 0) {
            var unused = CompletableFuture.allOf(ends).thenRun(this::request);
        }
    }

    /** The write checks the lease again, since the stream may have been taken over meanwhile. */
    private CompletableFuture<?> fail(String stream) {
        Command command = Commands.end(stream, StreamState.FAILED, "The producer stopped renewing its lease");
        command.ifAbandoned = true;
        return writes.submit(command, Batch.bytes()).outcome().whenComplete((written, error) -> failing.remove(stream));
    }
}

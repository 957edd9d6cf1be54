package dev.workflowstream.internal.node;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.SourceOptions;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamWriter;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.WriteResult;
import dev.workflowstream.internal.input.ProcessOutput;
import dev.workflowstream.internal.producing.Producers;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.internal.support.Names;
import dev.workflowstream.internal.upkeep.Purger;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Refusals;
import dev.workflowstream.internal.writing.WriteRouter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The {@link StreamWriter} of a node. Any thread may call. */
final class Writer implements StreamWriter {

    private static final int DELETE_BATCH = 256;

    private final Context context;
    private final WriteRouter writes;
    private final Producers producers;
    private final Purger purger;
    private final StreamReader reader;

    Writer(Context context, WriteRouter writes, Producers producers, Purger purger, StreamReader reader) {
        this.context = context;
        this.writes = writes;
        this.producers = producers;
        this.purger = purger;
        this.reader = reader;
        ProcessOutput.preload();
    }

    @Override
    public StreamProducer produce(String stream, StreamOptions options) {
        return producers.produce(stream, options, null);
    }

    @Override
    public CompletionStage<StreamInfo> pipe(String stream, Process process, SourceOptions options) {
        requireNonNull(options, "options");
        return new ProcessOutput(process).into(output -> pipe(stream, output), options);
    }

    @Override
    public CompletionStage<StreamInfo> pipeLines(String stream, Process process, SourceOptions options) {
        return new ProcessOutput(process).into(output -> pipeLines(stream, output, options), options);
    }

    @Override
    public StreamInfo create(String stream, StreamOptions options) {
        return run(Commands.append(stream, Batch.bytes().creating(options))).requireInfo();
    }

    @Override
    public WriteResult write(String stream, Batch batch) {
        return writes.joining(Commands.append(stream, batch), batch).result();
    }

    @Override
    public CompletableFuture<Long> appendAsync(String stream, byte[] data) {
        Batch batch = Batch.bytes(data);
        return writes.async(Commands.append(stream, batch), batch, outcome -> outcome.nextIndex() - 1);
    }

    @Override
    public CompletableFuture<WriteResult> writeAsync(String stream, Batch batch) {
        return writes.async(Commands.append(stream, batch), batch, Outcome::result);
    }

    @Override
    public StreamInfo complete(String stream) {
        return run(Commands.end(stream, StreamState.COMPLETED, null)).requireInfo();
    }

    @Override
    public StreamInfo fail(String stream, String reason) {
        return run(Commands.end(stream, StreamState.FAILED, reason)).requireInfo();
    }

    @Override
    public StreamInfo cancel(String stream) {
        return run(Commands.end(stream, StreamState.CANCELLED, null)).requireInfo();
    }

    @Override
    public StreamInfo trim(String stream, long beforeIndex) {
        return run(Commands.trim(stream, beforeIndex)).requireInfo();
    }

    @Override
    public void delete(String stream) {
        run(new Command.Delete(Names.stream(stream)));
    }

    @Override
    public long deleteRun(String run) {
        // Twice, and not until the run is empty, which a busy writer could prevent for ever.
        long deleted = deleteListed(run);
        deleted += deleteListed(run);
        if (deleted == 0 && !context.transaction().joins(run)) {
            // The run may look empty from a commit that the standby lacks. No stream has this name, but a command
            // waits.
            run(new Command.Delete(run + "/."));
        }
        return deleted;
    }

    private long deleteListed(String run) {
        boolean joined = context.transaction().joins(run);
        long deleted = 0;
        for (List<StreamInfo> page = reader.list(run, DELETE_BATCH);
                !page.isEmpty();
                page = reader.list(run, page.get(page.size() - 1).id(), DELETE_BATCH)) {
            List<CompletableFuture<Outcome>> deletions = page.stream()
                    .map(info -> new Command.Delete(info.name()))
                    .map(command -> joined
                            ? CompletableFuture.completedFuture(run(command))
                            : writes.async(command, Batch.bytes(), outcome -> outcome))
                    .toList();
            for (CompletableFuture<Outcome> deletion : deletions) {
                Outcome outcome =
                        Futures.await(deletion, () -> new UnknownOutcomeException(run, Refusals.INTERRUPTED, null));
                deleted += outcome.verdict() == Outcome.Verdict.DONE ? 1 : 0;
            }
        }
        return deleted;
    }

    @Override
    public long expireAllEndedStreams(Duration retention) {
        return purger.applyRetention(Commands.retention("*", retention));
    }

    @Override
    public void applyRetention(String stream, @Nullable Duration retention) {
        run(new Command.Retain(Names.stream(stream), retention == null ? null : Commands.retention(stream, retention)));
    }

    private Outcome run(Command command) {
        return writes.joining(command, Batch.bytes());
    }

    @Override
    public boolean isOverloaded() {
        return writes.isOverloaded();
    }
}

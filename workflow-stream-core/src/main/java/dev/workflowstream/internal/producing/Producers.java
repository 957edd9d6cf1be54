package dev.workflowstream.internal.producing;

import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.LeaseStore;
import dev.workflowstream.internal.support.Names;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Ownership;
import dev.workflowstream.internal.writing.Refusals;
import dev.workflowstream.internal.writing.WriteRouter;
import dev.workflowstream.spi.Tables.Rider;
import java.lang.ref.Cleaner;
import java.security.SecureRandom;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** Starts a node's producers, and sees them to their end when it stops. Any thread may call. */
public final class Producers {

    static final String SHUT_DOWN = "The producer's node shut down";

    private static final Log log = LogFactory.getLog(Producers.class);

    final Context context;
    final WriteRouter writes;
    final Executor sources;
    private final Leases leases;
    private final SecureRandom random = new SecureRandom();
    private volatile boolean closed;
    volatile boolean draining;

    public Producers(Context context, LeaseStore store, WriteRouter writes) {
        this.context = context;
        this.writes = writes;
        sources = context.threads().sources();
        leases = new Leases(context, store, writes);
    }

    /** Waits for the claim, unless this is an event loop. */
    public StreamProducer produce(String stream, StreamOptions options, @Nullable Rider rider) {
        writes.requireUnlocked(Names.stream(stream));
        StreamProducer producer = start(claim(stream, options).with(rider));
        if (!Schedulers.isInNonBlockingThread()) {
            producer.info();
        }
        return producer;
    }

    Command.Claim claim(String stream, StreamOptions options) {
        return Commands.claim(stream, options, random.nextLong(1, Long.MAX_VALUE), Leases.term(context.settings()));
    }

    StreamProducer start(Command.Claim claim) {
        if (closed) {
            throw Refusals.unavailable(claim.stream(), "this node is shutting down", null);
        }
        Ownership ownership = writes.own(claim);
        ownership.start();
        leases.add(ownership);
        AtomicBoolean lookedAfter = new AtomicBoolean();
        Throwable origin = claim.rider() == null ? new Throwable("The producer was made here") : null;
        Runnable dropped = () -> {
            if (!lookedAfter.get() && !ownership.ended.isDone()) {
                log.error(
                        "The producer of stream '" + claim.stream()
                                + "' was dropped without being closed, so the stream fails",
                        origin);
                ownership.end(StreamState.FAILED, "The producer was dropped without being closed");
            }
        };
        return new Producer(this, ownership, lookedAfter, producer -> Dropped.CLEANER.register(producer, dropped));
    }

    /** Some producer has lost its stream, and it may be one of ours. */
    public void hint() {
        leases.hint();
    }

    /** This producer's stream was deleted, so what is kept of it must never be stored again. */
    public void deleted(long producerId) {
        leases.forget(producerId);
    }

    public int count() {
        return leases.count();
    }

    /** The streams that this node produces. */
    public Set<String> streams() {
        return leases.open().stream().map(ownership -> ownership.stream).collect(Collectors.toSet());
    }

    public long bytesHeld() {
        return writes.producerBytes();
    }

    public void setDraining(boolean draining) {
        this.draining = draining;
    }

    /** Has each producer give its stream up, behind the chunks that it has. */
    public void abandonAll() {
        leases.open().forEach(ownership -> ownership.abandon(SHUT_DOWN));
    }

    /** Takes no more producers. */
    public void close() {
        closed = true;
    }

    /** Gives up on the database. The streams are left to other nodes. */
    public void stopAll() {
        leases.open()
                .forEach(ownership -> ownership.stop("this node shut down before the database took the stream's end"));
    }

    /** Its thread starts with the first producer, and is shared by all nodes of the process. */
    private static final class Dropped {
        static final Cleaner CLEANER = Cleaner.create();
    }
}

package dev.workflowstream.internal.producing;

import dev.workflowstream.Batch;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamProducer;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.UpkeepStore;
import dev.workflowstream.internal.support.Deadline;
import dev.workflowstream.internal.support.Job;
import dev.workflowstream.internal.writing.Commands;
import dev.workflowstream.internal.writing.Writes;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps the leases of this node's producers, all in one statement, and tells a producer when it has lost its stream.
 * Any thread may call.
 */
public final class Leases {

    private static final Duration PACE = Duration.ofMillis(20);

    private final Context context;
    private final UpkeepStore store;
    private final Writes writes;
    private final Executor sources;
    private final SecureRandom random = new SecureRandom();
    private final Map<Long, Producer> producers = new ConcurrentHashMap<>();

    private final AtomicLong hints = new AtomicLong();
    private final Job job;
    private final Duration leaseTime;
    private Deadline nextRenewal = Deadline.after(Duration.ZERO);

    public Leases(Context context, UpkeepStore store, Writes writes) {
        this.context = context;
        this.store = store;
        this.writes = writes;
        this.sources = context.threads().unbounded("source");
        this.leaseTime = context.settings().getLeaseTime();
        this.job = new Job(context.threads(), "leases", PACE, this::keep);
    }

    /** How often leases must be kept and reaped. */
    public static Duration tick(StreamSettings settings) {
        return Collections.min(List.of(settings.getLeaseTime().dividedBy(10), settings.getPollInterval()));
    }

    /** How long one statement about leases may take, so that a dead connection does not use up the lease. */
    static Duration patience(StreamSettings settings) {
        return Collections.max(List.of(settings.getLeaseTime().dividedBy(5), Duration.ofSeconds(1)));
    }

    public void request() {
        job.request();
    }

    public StreamProducer produce(String stream, StreamOptions options) {
        long token = random.nextLong(1, Long.MAX_VALUE);
        long hintsBefore = hints.get();
        StreamInfo info = writes.detached(Commands.claim(stream, options, token, term()), Batch.bytes())
                .requireInfo();
        Producer producer = new Producer(writes, sources, info, token, () -> producers.remove(token));
        producers.put(token, producer);
        if (hints.get() != hintsBefore) {
            job.request(); // It may have lost the stream before it was registered.
        }
        return producer;
    }

    /** Some producer has lost its stream, and it may be one of ours. */
    public void hint() {
        hints.incrementAndGet();
        if (!producers.isEmpty()) {
            job.request();
        }
    }

    public int count() {
        return producers.size();
    }

    /** Queues the failure of every stream that this node produces. */
    public void close() {
        producers.values().forEach(producer -> producer.abandon("The producer's node shut down"));
    }

    /** Shorter than the lease time, which also has to cover noticing that the term is over. */
    private Duration term() {
        return leaseTime.multipliedBy(8).dividedBy(10);
    }

    private void keep() throws SQLException {
        Duration limit = patience(context.settings());
        List<Producer> mine = List.copyOf(producers.values());
        if (!mine.isEmpty()) {
            Duration renewal = nextRenewal.passed() ? term() : null;
            long[] ids =
                    mine.stream().mapToLong(producer -> producer.info().id()).toArray();
            long[] tokens = mine.stream().mapToLong(Producer::token).toArray();
            for (long token :
                    context.database().call(limit, connection -> store.checkLeases(connection, ids, tokens, renewal))) {
                Optional.ofNullable(producers.get(token))
                        .ifPresent(producer -> producer.abandon("The producer lost its lease"));
            }
            if (renewal != null) {
                nextRenewal = Deadline.after(leaseTime.dividedBy(6));
            }
        }
    }
}

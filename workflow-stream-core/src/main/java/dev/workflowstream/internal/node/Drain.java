package dev.workflowstream.internal.node;

import dev.workflowstream.internal.producing.HandOvers;
import dev.workflowstream.internal.producing.Producers;
import dev.workflowstream.internal.reading.Reader;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.spi.Deadline;
import dev.workflowstream.spi.Threads;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * A node's last seconds. Its producers may finish for {@code shutdown.drain}, and their followers see that; other
 * followers are sent to other nodes at once. Producers that are left then give their streams up. Any thread may call.
 */
final class Drain {

    private static final Log log = LogFactory.getLog(Drain.class);

    /** How long producers that outlast the drain get to store what they have. */
    private static final Duration LAST_WRITES = Duration.ofSeconds(3);

    /** How long followers get to see the last of it. */
    private static final Duration LAST_READS = Duration.ofMillis(500);

    private final Duration limit;
    private final Producers producers;
    private final HandOvers handOvers;
    private final Reader reader;
    private final Set<String> produced = new HashSet<>();
    private @Nullable Deadline deadline;
    private boolean warned;

    Drain(Context context, Producers producers, HandOvers handOvers, Reader reader) {
        this.limit = context.settings().getShutdown().getDrain();
        this.producers = producers;
        this.handOvers = handOvers;
        this.reader = reader;
        context.threads().every(Threads.SWEEP, this::sweep);
    }

    /** Starts the clock, unless it is running, and returns when the time is up. */
    synchronized Deadline begin() {
        Deadline end = deadline == null ? Deadline.after(limit) : deadline;
        deadline = end;
        handOvers.setHandlers(List.of());
        producers.setDraining(true);
        sweep();
        return end;
    }

    /** Returns when there is no producer left and no follower, which is at once if there was no producer. */
    void finish() {
        Deadline end = begin();
        Deadline soonest = Deadline.after(Duration.ZERO);
        if (!(end.isBefore(soonest) ? soonest : end).plus(LAST_WRITES).await(() -> producers.count() == 0)) {
            producers.stopAll();
        }
        Deadline.after(LAST_READS).await(() -> !hasFollowersOfOwnStreams());
        reader.sendAllFollowersAway();
    }

    synchronized void cancel() {
        deadline = null;
        warned = false;
        producers.setDraining(false);
        produced.clear();
        reader.allowFollowers();
    }

    private synchronized boolean hasFollowersOfOwnStreams() {
        return !Collections.disjoint(produced, reader.followersByStream().keySet());
    }

    private synchronized void sweep() {
        if (deadline == null) {
            return;
        }
        produced.addAll(producers.streams());
        reader.sendFollowersAway(produced);
        if (deadline.passed() && producers.count() > 0) {
            if (!warned) {
                log.warn(producers.count()
                        + " producers outlasted workflow.stream.shutdown.drain; their streams fail or are handed over");
                warned = true;
            }
            producers.abandonAll();
        }
        if (deadline.plus(LAST_WRITES).plus(LAST_READS).passed()) {
            reader.sendAllFollowersAway();
        }
    }
}

package dev.workflowstream.internal.writing;

import dev.workflowstream.StreamException;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.internal.storage.CallerTransaction;
import dev.workflowstream.internal.storage.Context;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.SqlStates;
import dev.workflowstream.internal.storage.WriteStore;
import dev.workflowstream.internal.support.Futures;
import dev.workflowstream.spi.Deadline;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Makes blocking writes in the caller's transaction, and knows which streams each thread's transactions have locked.
 */
final class JoinedWrites {

    private final Context context;
    private final WriteStore store;
    private final Lanes lanes;
    private final Kinds kinds;
    private final Consumer<Commit> commits;

    @SuppressWarnings("ThreadLocalUsage") // Each node has its own locks, and the last transaction removes the value.
    private final ThreadLocal<@Nullable List<Participation>> transactions = new ThreadLocal<>();

    JoinedWrites(Context context, WriteStore store, Lanes lanes, Kinds kinds, Consumer<Commit> commits) {
        this.context = context;
        this.store = store;
        this.lanes = lanes;
        this.kinds = kinds;
        this.commits = commits;
    }

    Outcome write(Write write) {
        String stream = write.stream();
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new StreamException(stream, "it cannot be written in a read-only transaction", null);
        }
        Participation current = participation();
        awaitEarlierWrites(write, current);
        boolean first = current.streams.isEmpty();
        current.streams.add(stream);
        current.commitPending = true;
        Outcome outcome = send(write, first);
        if (outcome.verdict() == Outcome.Verdict.KIND) {
            StreamException refusal = kinds.learn(write, outcome.requireInfo().kind());
            if (refusal != null) {
                throw refusal;
            }
            outcome = send(write, false);
        }
        if (outcome.verdict() == Outcome.Verdict.BUSY) {
            current.streams.remove(stream);
            throw write.cutShort(lanes.overdue("another transaction that writes to this stream"), null);
        }
        StreamException refusal = Refusals.of(write.command, outcome);
        if (refusal != null) {
            throw refusal;
        }
        current.commits.put(
                List.of(stream, write.command.getClass(), outcome.result().state(), outcome.displaced()),
                new Commit(write.command, outcome, null));
        context.measurements().append(System.nanoTime() - write.calledAt);
        return outcome;
    }

    /** Whether a write that does not join would wait for a transaction of this very thread. */
    boolean isLockedByCaller(String stream) {
        List<Participation> mine = transactions.get();
        return mine != null
                && mine.stream()
                        .anyMatch(each -> each.streams.contains(stream)
                                && (each.suspended || context.transaction().isOpen()));
    }

    private void awaitEarlierWrites(Write write, Participation current) {
        String stream = write.stream();
        List<Write> earlier = lanes.asyncWrites(stream);
        if (current.streams.contains(stream)) {
            if (earlier.stream().anyMatch(other -> other.caller == write.caller)) {
                throw Refusals.ownLock(stream);
            }
        } else if (isLockedByCaller(stream)) {
            throw Refusals.ownLock(stream);
        } else if (!earlier.isEmpty()) {
            Futures.await(
                    earlier.get(earlier.size() - 1).outcome.handle((written, error) -> true),
                    () -> write.cutShort(Refusals.INTERRUPTED, null));
        }
        StreamException refusal = lanes.holes.admit(write);
        if (refusal != null) {
            throw refusal;
        }
    }

    private Outcome send(Write write, boolean first) {
        WriteStore.Entry entry = new WriteStore.Entry(write.command, write.kinds, write.segments());
        try {
            store.recordGroups(
                    context.database(),
                    write.stream(),
                    context.settings().getDeadlines().getAppend());
            return context.transaction().call(new Deadline(write.deadline + Lane.GRACE), connection -> {
                if (first) {
                    store.enlist(connection);
                }
                return store.run(connection, List.of(entry), new Deadline(write.deadline).millisLeft())[0];
            });
        } catch (SQLException e) {
            String problem = "nothing was stored, and the caller's transaction must roll back: " + e.getMessage();
            throw SqlStates.isTransient(e)
                    ? new StreamUnavailableException(write.stream(), problem, e)
                    : new StreamException(write.stream(), problem, e);
        }
    }

    private Participation participation() {
        List<Participation> mine = transactions.get();
        if (mine == null) {
            mine = new ArrayList<>();
            transactions.set(mine);
        }
        for (Participation each : mine) {
            if (!each.suspended
                    && TransactionSynchronizationManager.getSynchronizations().contains(each)) {
                return each;
            }
        }
        Participation added = new Participation(mine);
        TransactionSynchronizationManager.registerSynchronization(added);
        mine.add(added);
        return added;
    }

    /** What one transaction has written. */
    private final class Participation implements TransactionSynchronization {

        private final List<Participation> ofThread;
        final Set<String> streams = new HashSet<>();

        /** One for each stream and way of changing it, however many chunks the transaction appends. */
        final Map<List<Object>, Commit> commits = new HashMap<>();

        boolean suspended;
        boolean commitPending;

        Participation(List<Participation> ofThread) {
            this.ofThread = ofThread;
        }

        /** First, so that the locks count as free when the app's own callbacks run. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        @Override
        public void suspend() {
            suspended = true;
        }

        @Override
        public void resume() {
            suspended = false;
        }

        @Override
        public void beforeCompletion() {
            commitPending = false;
        }

        @Override
        public void afterCommit() {
            streams.clear();
        }

        @Override
        public void afterCompletion(int status) {
            ofThread.remove(this);
            if (ofThread.isEmpty()) {
                transactions.remove();
            }
            if (status == STATUS_COMMITTED && commitPending) {
                commitLateWrites();
            }
            if (status != STATUS_ROLLED_BACK) {
                commits.values().forEach(JoinedWrites.this.commits);
            }
        }

        /** A transaction manager without {@link CallerTransaction#LISTENER} lets an afterCommit callback join. */
        private void commitLateWrites() {
            try {
                context.transaction()
                        .call(Deadline.after(context.settings().getDeadlines().getAppend()), connection -> {
                            connection.commit();
                            return true;
                        });
            } catch (SQLException e) {
                throw new UnknownOutcomeException(String.join(", ", streams), e.toString(), e);
            }
        }
    }
}

package dev.workflowstream.faults;

import static dev.workflowstream.StreamState.COMPLETED;

import dev.workflowstream.StreamState;
import dev.workflowstream.faults.History.Delivery;
import dev.workflowstream.faults.History.Failover;
import dev.workflowstream.faults.History.Outcome;
import dev.workflowstream.faults.History.Read;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Compares a stream's {@link History} with what the database holds in the end. A {@link Failover} excuses only the loss
 * of what was written before it and what its replica lacked.
 */
final class Checker {

    private final History history;
    private final List<Long> stored;
    private final StreamState state;
    private final Map<Long, Long> indexes = new HashMap<>();
    private final Map<Long, History.Write> writes = new HashMap<>();
    private final List<String> violations = new ArrayList<>();

    private Checker(History history, List<Long> stored, StreamState state) {
        this.history = history;
        this.stored = stored;
        this.state = state;
    }

    /** The state is null if there is no such stream. */
    static List<String> violations(History history, List<Long> stored, StreamState state) {
        Checker checker = new Checker(history, stored, state);
        checker.checkDuplicates();
        history.writes.forEach(checker::check);
        checker.checkOrigins();
        checker.checkEnd();
        history.reads.forEach(checker::check);
        return checker.violations;
    }

    private void checkDuplicates() {
        for (int index = 0; index < stored.size(); index++) {
            Long earlier = indexes.putIfAbsent(stored.get(index), (long) index);
            if (earlier != null) {
                report("duplicate: chunk " + stored.get(index) + " is stored at " + earlier + " and " + index);
            }
        }
    }

    private void check(History.Write write) {
        boolean lostWhole =
                !indexes.containsKey(write.first()) && history.mayHaveLost(write.began(), write.lastIndex() + 1);
        Long start = switch (write.outcome()) {
            case ACKNOWLEDGED -> lostWhole ? null : Long.valueOf(write.lastIndex() - write.count() + 1);
            case REFUSED -> null;
            case UNKNOWN -> indexes.get(write.first());
        };
        for (int i = 0; i < write.count(); i++) {
            long chunk = write.first() + i;
            Long index = indexes.get(chunk);
            writes.put(chunk, write);
            if (start == null ? index != null : index == null || index != start + i) {
                String problem = switch (write.outcome()) {
                    case ACKNOWLEDGED -> lostWhole ? "torn" : index == null ? "lost" : "moved";
                    case REFUSED -> "refused but stored";
                    case UNKNOWN -> "torn";
                };
                report(problem + ": chunk " + chunk + " of " + write + " is at " + index);
            }
        }
    }

    private void checkOrigins() {
        History.Source source = history.source;
        for (int index = 0; index < stored.size(); index++) {
            long chunk = stored.get(index);
            if (source == null ? !writes.containsKey(chunk) : chunk != source.first() + index) {
                report("unexpected: chunk " + chunk + " at " + index);
            }
        }
    }

    private void checkEnd() {
        History.Source source = history.source;
        if (state == null) {
            if (source == null || (history.claimed && history.failovers.stream().noneMatch(Failover::lostIdentity))) {
                report("lost: the whole stream");
            }
        } else if (state == StreamState.OPEN
                || (history.acknowledgedEnd != null && !state.name().equals(history.acknowledgedEnd))) {
            report("wrong end: it is " + state + ", and its writer was told " + history.acknowledgedEnd);
        } else if (source != null && state == COMPLETED && !stored.equals(source.chunks())) {
            report("not its source: it completed with " + stored.size() + " chunks, and its source was " + source);
        } else if (source != null && state != COMPLETED && !mayFail(source)) {
            report("unfinished: it is " + state + " after " + stored.size() + " chunks, with a node to finish it");
        }
    }

    private boolean mayFail(History.Source source) {
        return source.kind() != AnswerRoutes.Kind.RELAY
                && (history.orphaned || !history.claimed || !history.failovers.isEmpty());
    }

    private void check(Read read) {
        String reader = "a " + read.form() + " reader from " + read.startIndex();
        List<Delivery> deliveries = read.deliveries();
        boolean cutOff = history.failovers.stream().anyMatch(failover -> explainsEnd(failover, read));
        long start = start(read, cutOff);
        int sound = IntStream.range(0, deliveries.size())
                .filter(i -> start + i >= stored.size()
                        || !deliveries.get(i).equals(new Delivery(start + i, stored.get((int) start + i))))
                .findFirst()
                .orElse(deliveries.size());
        boolean continued = read.end().equals(Read.CONTINUED);
        if (sound < deliveries.size()) {
            List<Delivery> rest = deliveries.subList(sound, deliveries.size());
            if (history.failovers.stream()
                    .noneMatch(failover -> (continued || explainsEnd(failover, read))
                            && IntStream.range(0, rest.size())
                                    .allMatch(i -> wasLost(rest.get(i), start + sound + i, failover)))) {
                report("misread: " + reader + " got " + rest.get(0) + " as chunk " + (start + sound) + ", then "
                        + (rest.size() - 1) + " more and " + read.end() + "; it is of "
                        + writes.get(rest.get(0).chunk()));
            }
        } else if (!cutOff && !continued && start + sound < stored.size()) {
            report("misread: " + reader + " got " + sound + " chunks of " + (stored.size() - start));
        }
        if (!cutOff && !continued && (state == null || !state.name().equals(read.end()))) {
            report("wrong end: " + reader + " stopped with " + read.end() + ", not " + state);
        }
    }

    /** A negative start counted from the tail as it was at some time after the reader started. */
    private long start(Read read, boolean cutOff) {
        if (read.startIndex() >= 0) {
            return read.startIndex();
        }
        long known = history.failovers.stream()
                .filter(failover -> failover.time().isAfter(read.began()))
                .mapToLong(Failover::kept)
                .reduce(read.knownChunks(), Math::min);
        long earliest = Math.max(0, known + read.startIndex());
        long latest = Math.max(0, stored.size() + read.startIndex());
        long first =
                read.deliveries().isEmpty() ? latest : read.deliveries().get(0).index();
        boolean tailMayHaveShrunk = cutOff || history.mayHaveLost(read.began(), Long.MAX_VALUE);
        return Math.min(tailMayHaveShrunk ? first : latest, Math.max(earliest, first));
    }

    /** Whether the reader stood past what the failover kept and was told so, or had reached an end that it lost. */
    private boolean explainsEnd(Failover failover, Read read) {
        List<Delivery> deliveries = read.deliveries();
        long next = !deliveries.isEmpty()
                ? deliveries.get(deliveries.size() - 1).index() + 1
                : read.startIndex() < 0 ? Long.MAX_VALUE : read.startIndex();
        if (read.end().equals(Read.GONE)) {
            return failover.lostIdentity() || next > failover.kept();
        }
        boolean truthful = history.source == null
                ? read.end().equals(history.acknowledgedEnd)
                : read.end().equals("FAILED")
                        || (read.end().equals(COMPLETED.name()) && next == history.source.count());
        return truthful && failover.lostEnd() && read.began().isBefore(failover.time()) && next >= failover.kept();
    }

    /** Whether the old server could have had this chunk at this index, and the new one did not. */
    private boolean wasLost(Delivery delivery, long index, Failover failover) {
        if (delivery.index() != index || index < failover.kept()) {
            return false;
        }
        if (history.source != null) {
            return delivery.chunk() == history.source.first() + index;
        }
        History.Write write = writes.get(delivery.chunk());
        return write != null
                && !indexes.containsKey(delivery.chunk())
                && write.began().isBefore(failover.time())
                && (write.outcome() == Outcome.UNKNOWN
                        || (write.outcome() == Outcome.REFUSED && history.repeated.contains(write.first()))
                        || (write.outcome() == Outcome.ACKNOWLEDGED
                                && write.lastIndex() - index == write.first() + write.count() - 1 - delivery.chunk()));
    }

    private void report(String violation) {
        violations.add(violation + " (stream " + history.stream + ")");
    }
}

package dev.workflowstream.faults;

import dev.workflowstream.StreamState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compares a stream's {@link History} with what the database holds in the end. */
final class Checker {

    private final History history;
    private final List<Long> stored;
    private final StreamState state;
    private final Map<Long, Long> indexes = new HashMap<>();
    private final Set<Long> written = new HashSet<>();
    private final List<String> violations = new ArrayList<>();

    private Checker(History history, List<Long> stored, StreamState state) {
        this.history = history;
        this.stored = stored;
        this.state = state;
    }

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
        Long start = switch (write.outcome()) {
            case ACKNOWLEDGED -> Long.valueOf(write.lastIndex() - write.count() + 1);
            case REFUSED -> null;
            case UNKNOWN -> indexes.get(write.first());
        };
        for (int i = 0; i < write.count(); i++) {
            long chunk = write.first() + i;
            Long index = indexes.get(chunk);
            written.add(chunk);
            if (start == null ? index != null : index == null || index != start + i) {
                String problem = switch (write.outcome()) {
                    case ACKNOWLEDGED -> index == null ? "lost" : "moved";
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
            if (source == null ? !written.contains(chunk) : chunk != source.first() + index) {
                report("unexpected: chunk " + chunk + " at " + index);
            }
        }
    }

    private void checkEnd() {
        if (state == StreamState.OPEN
                || (history.acknowledgedEnd != null && !state.name().equals(history.acknowledgedEnd))) {
            report("wrong end: it is " + state + ", and its writer was told " + history.acknowledgedEnd);
        }
        if (state == StreamState.COMPLETED && history.source != null && stored.size() != history.source.count()) {
            report("truncated: it completed with " + stored.size() + " chunks of " + history.source);
        }
    }

    private void check(History.Read read) {
        String reader = "a " + read.form() + " reader from " + read.startIndex();
        long start = read.startIndex();
        if (start < 0) {
            // It counted from the tail as it was at some time after the reader started.
            long earliest = Math.max(0, read.knownChunks() + start);
            long latest = Math.max(0, stored.size() + start);
            long first = read.deliveries().isEmpty()
                    ? latest
                    : read.deliveries().get(0).index();
            start = Math.min(latest, Math.max(earliest, first));
        }
        long expected = Math.max(0, stored.size() - start);
        for (int i = 0; i < Math.min(expected, read.deliveries().size()); i++) {
            History.Delivery right = new History.Delivery(start + i, stored.get((int) start + i));
            if (!right.equals(read.deliveries().get(i))) {
                report("misread: " + reader + " got " + read.deliveries().get(i) + " in place of " + right);
                break;
            }
        }
        if (read.deliveries().size() != expected) {
            report("misread: " + reader + " got " + read.deliveries().size() + " chunks of " + expected);
        }
        if (!state.name().equals(read.end())) {
            report("wrong end: " + reader + " stopped with " + read.end() + ", not " + state);
        }
    }

    private void report(String violation) {
        violations.add(violation + " (stream " + history.stream + ")");
    }
}

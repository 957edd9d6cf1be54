package dev.workflowstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.ResourceLock;

/** {@code -Dchaos.faults}, {@code -Dchaos.chunks} and {@code -Dchaos.seed} size and seed the run. */
@Tag("extended")
@Order(3)
@ResourceLock(Citus.LOCK)
class ChaosTest {

    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int FAULTS = Integer.getInteger("chaos.faults", 11);
    private static final long CHUNKS = Long.getLong("chaos.chunks", 30_000);

    /** Later faults also hit the nodes that would notice a death. {@link ProcessTest} allows nothing extra. */
    private static final Duration LEASE_ALLOWANCE = Duration.ofSeconds(3);

    @Test
    @Timeout(value = 60, unit = TimeUnit.MINUTES)
    void nothingIsLostRepeatedOrStalled() throws Exception {
        long began = System.nanoTime();
        try (Chaos chaos = new Chaos(SEED)) {
            chaos.run(FAULTS, CHUNKS);
            try (Audit audit = new Audit(chaos.server.port(), Chaos.SCHEMA)) {
                List<String> violations = Stream.concat(
                                chaos.histories.stream()
                                        .flatMap(history -> audit.violations(history).stream()
                                                .limit(5)),
                                Stream.concat(
                                        chaos.chats.violations().stream(),
                                        chaos.tools.violations(chaos.server).stream()))
                        .toList();
                List<Duration> untilFailed = untilFailed(chaos, audit);
                long compacted = chaos.server
                        .sql()
                        .queryForObject(
                                "select count(*) from " + Chaos.SCHEMA + ".stream where compacted_to > 0", Long.class);
                long lost = chaos.histories.stream()
                        .mapToLong(history -> lostChunks(history, audit))
                        .sum();
                long repaired = chaos.damagedAnswers.stream()
                        .filter(answer -> answer.failovers.isEmpty())
                        .count();
                long handedOver = chaos.histories.stream()
                        .filter(history -> history.orphaned && history.source.kind() == AnswerRoutes.Kind.RELAY)
                        .count();
                String totals = totals(chaos, audit)
                        + chaos.chats.totals()
                        + chaos.tools.totals(chaos.server)
                        + """
                        acknowledged chunks that failovers took: %d
                        answers that lost chunks in a failover: %d, of which %d had a node that lived
                        answers that could be handed over when their node left: %d
                        runs followed: %d, of which %d were gone after a failover
                        streams compacted: %d
                        producers killed: %d, the slowest FAILED after %d ms (lease %d ms)
                        violations: %d
                        seconds: %d
                        """.formatted(
                                        lost,
                                        chaos.damagedAnswers.size(),
                                        repaired,
                                        handedOver,
                                        chaos.runs.size(),
                                        chaos.runs.stream()
                                                .filter(RunWorkload.Followed::gone)
                                                .count(),
                                        compacted,
                                        untilFailed.size(),
                                        Collections.max(untilFailed).toMillis(),
                                        Fleet.LEASE.toMillis(),
                                        violations.size(),
                                        Waits.since(began).toSeconds());
                System.out.print(totals);
                Files.writeString(Path.of("target", "chaos.txt"), totals);

                assertThat(violations).as("violations with seed %d", SEED).isEmpty();
                // Also those that no history shows, and those that a read of the history would show as ended.
                Waits.patiently()
                        .untilAsserted(() -> assertThat(chaos.server
                                        .sql()
                                        .queryForList("select chat_id, id from " + Chaos.SCHEMA
                                                + ".chat_messages where state = 'OPEN'"))
                                .as("answers that are still open")
                                .isEmpty());
                assertThat(Collections.max(untilFailed)).isLessThan(Fleet.LEASE.plus(LEASE_ALLOWANCE));
                assertThat(chaos.faults).containsOnlyKeys(Chaos.KINDS);
                assertThat(chaos.runs)
                        .isNotEmpty()
                        .allMatch(run -> !run.gone()
                                || chaos.outages.stream()
                                        .anyMatch(outage -> outage.lossy()
                                                && !overlap(outage, run.began(), run.ended())
                                                        .isZero()));
                assertThat(List.of(compacted, handedOver)).doesNotContain(0L);
                if (Chaos.KINDS.contains(Chaos.Fault.FAILOVER)) {
                    assertThat(List.of(lost, (long) chaos.damagedAnswers.size(), chaos.chats.turnsOwedARepair()))
                            .doesNotContain(0L);
                }
                assertThat(chaos.chats.turns())
                        .extracting(Conversation.Turn::kind)
                        .contains(Conversation.Kind.values());
                assertThat(chaos.chats.turns())
                        .filteredOn(turn -> turn.answer() != null)
                        .extracting(turn -> turn.answer().state())
                        .contains(StreamState.COMPLETED, StreamState.CANCELLED, StreamState.FAILED);
                assertThat(chaos.chats.watches)
                        .anyMatch(watch -> watch.history() != null
                                && watch.connections() > 1
                                && watch.events().toString().contains("delta"));
                assertThat(chaos.tools.acknowledged()).containsOnlyKeys(Errand.Act.values());
                assertThat(chaos.tools.toolsCutOff()).containsAll(ScriptedTools.ALL);
                assertPlantedFaultsAreCaught(chaos.histories.element(), audit);
            }
        }
    }

    private static long lostChunks(History history, Audit audit) {
        if (history.failovers.isEmpty()) {
            return 0;
        }
        Set<Long> stored = Set.copyOf(audit.stored(history));
        return history.writes.stream()
                .filter(write -> write.outcome() == History.Outcome.ACKNOWLEDGED && !stored.contains(write.first()))
                .mapToLong(History.Write::count)
                .sum();
    }

    /**
     * For each producer that was alive when its JVM was killed, without the time that PostgreSQL was away. A failover
     * may lose the last renewal or the end, and so start the wait again.
     */
    private static List<Duration> untilFailed(Chaos chaos, Audit audit) {
        List<Duration> times = new ArrayList<>();
        for (Chaos.Kill kill : chaos.kills) {
            audit.info(kill.history())
                    .filter(info -> chaos.histories.contains(kill.history()))
                    .ifPresent(info -> {
                        assertThat(info.state()).as(info.name()).isEqualTo(StreamState.FAILED);
                        if (info.endedAt().isAfter(kill.time())) {
                            Instant from = chaos.outages.stream()
                                    .filter(outage ->
                                            outage.lossy() && outage.from().isBefore(info.endedAt()))
                                    .map(Chaos.Outage::from)
                                    .reduce(kill.time(), (one, other) -> one.isAfter(other) ? one : other);
                            times.add(chaos.outages.stream()
                                    .map(outage -> overlap(outage, from, info.endedAt()))
                                    .reduce(Duration.between(from, info.endedAt()), Duration::minus));
                        }
                    });
        }
        assertThat(times).isNotEmpty();
        return times;
    }

    private static Duration overlap(Chaos.Outage outage, Instant from, Instant to) {
        Duration overlap = Duration.between(
                Collections.max(List.of(outage.from(), from)), Collections.min(List.of(outage.to(), to)));
        return overlap.isNegative() ? Duration.ZERO : overlap;
    }

    /** The history that passed must be rich enough to fail. */
    private static void assertPlantedFaultsAreCaught(History history, Audit audit) {
        StreamState state = audit.info(history).orElseThrow().state();
        int index = (int) history.writes.stream()
                .filter(write -> write.outcome() == History.Outcome.ACKNOWLEDGED)
                .filter(write -> !history.mayHaveLost(write.began(), write.lastIndex() + 1))
                .findFirst()
                .orElseThrow()
                .lastIndex();
        List<Long> stored = new ArrayList<>(audit.stored(history));
        Long chunk = stored.remove(index);
        assertThat(Checker.violations(history, stored, state)).anyMatch(each -> each.startsWith("lost"));
        stored.addAll(index, List.of(chunk, chunk));
        assertThat(Checker.violations(history, stored, state)).anyMatch(each -> each.startsWith("duplicate"));
    }

    private static String totals(Chaos chaos, Audit audit) {
        Map<History.Outcome, Long> writes = chaos.histories.stream()
                .flatMap(history -> history.writes.stream())
                .collect(Collectors.groupingBy(History.Write::outcome, TreeMap::new, Collectors.counting()));
        List<History.Read> reads = chaos.histories.stream()
                .flatMap(history -> history.reads.stream())
                .toList();
        return """
                seed: %d
                faults: %d %s
                streams: %d
                chunks stored: %d
                writes: %s
                answers: %s
                readers: %d, which got %d chunks and resumed %d times; %d were told "gone"
                """.formatted(
                SEED,
                chaos.faultCount(),
                chaos.faults,
                chaos.histories.size(),
                chaos.histories.stream()
                        .flatMap(history -> audit.info(history).stream())
                        .mapToLong(StreamInfo::nextIndex)
                        .sum(),
                writes,
                chaos.histories.stream()
                        .filter(history -> history.source != null)
                        .map(history -> history.source.kind() + " "
                                + audit.info(history)
                                        .map(info -> info.state().name())
                                        .orElse("missing"))
                        .collect(Collectors.groupingBy(outcome -> outcome, TreeMap::new, Collectors.counting())),
                reads.stream()
                        .filter(read -> !read.end().equals(History.Read.CONTINUED))
                        .count(),
                reads.stream().mapToLong(read -> read.deliveries().size()).sum(),
                chaos.clients.reconnects.get(),
                reads.stream()
                        .filter(read -> read.end().equals(History.Read.GONE))
                        .count());
    }
}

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
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** {@code -Dchaos.faults}, {@code -Dchaos.chunks} and {@code -Dchaos.seed} size and seed the run. */
@Tag("extended")
class ChaosTest {

    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int FAULTS = Integer.getInteger("chaos.faults", 16);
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
                List<String> violations = chaos.histories.stream()
                        .flatMap(history -> audit.violations(history).stream().limit(5))
                        .toList();
                List<Duration> untilFailed = untilFailed(chaos, audit);
                long compacted = chaos.server
                        .sql()
                        .queryForObject(
                                "select count(*) from " + Chaos.SCHEMA + ".stream where compacted_to > 0", Long.class);
                String totals = totals(chaos, audit)
                        + """
                        streams compacted: %d
                        producers killed: %d, the slowest FAILED after %d ms (lease %d ms)
                        violations: %d
                        seconds: %d
                        """.formatted(
                                        compacted,
                                        untilFailed.size(),
                                        Collections.max(untilFailed).toMillis(),
                                        Chaos.LEASE.toMillis(),
                                        violations.size(),
                                        Waits.since(began).toSeconds());
                System.out.print(totals);
                Files.writeString(Path.of("target", "chaos.txt"), totals);

                assertThat(violations).as("violations with seed %d", SEED).isEmpty();
                assertThat(Collections.max(untilFailed)).isLessThan(Chaos.LEASE.plus(LEASE_ALLOWANCE));
                assertThat(chaos.faults).containsOnlyKeys(Chaos.Fault.values());
                assertThat(compacted).isPositive();
                assertPlantedFaultsAreCaught(chaos.histories.element(), audit);
            }
        }
    }

    /** For each producer that was alive when its JVM was killed, without the time that PostgreSQL was away. */
    private static List<Duration> untilFailed(Chaos chaos, Audit audit) {
        List<Duration> times = new ArrayList<>();
        for (Chaos.Kill kill : chaos.kills) {
            audit.info(kill.history())
                    .filter(info -> chaos.histories.contains(kill.history()))
                    .ifPresent(info -> {
                        assertThat(info.state()).as(info.name()).isEqualTo(StreamState.FAILED);
                        if (info.endedAt().isAfter(kill.time())) {
                            times.add(chaos.outages.stream()
                                    .map(outage -> overlap(outage, kill.time(), info.endedAt()))
                                    .reduce(Duration.between(kill.time(), info.endedAt()), Duration::minus));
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
                readers: %d, which got %d chunks and resumed %d times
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
                reads.size(),
                reads.stream().mapToLong(read -> read.deliveries().size()).sum(),
                chaos.clients.reconnects.get());
    }
}

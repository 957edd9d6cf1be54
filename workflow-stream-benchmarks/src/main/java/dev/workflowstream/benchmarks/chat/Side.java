package dev.workflowstream.benchmarks.chat;

import dev.workflowstream.benchmarks.contenders.Redis;
import dev.workflowstream.benchmarks.contenders.WorldPostgres;
import java.util.List;

/** Who carries the chat load. */
public enum Side {
    OURS("workflow-stream", 500, 1, 1_000, 5_000, 6_000, 7_500, 10_000, 15_000),
    SSE("workflow-stream, SSE from a second node", 500, 1_000, 2_500, 5_000),
    RELEASED("released version", 500, 1, 1_000, 5_000, 6_000, 7_500),
    DBOS("DBOS Transact", 10, 35, 50, 75, 100),
    WORLD(WorldPostgres.NAME, 10, 35, 50, 75, 100, 200),
    REDIS(Redis.NAME, 500, 5_000, 6_000, 7_500, 10_000, 15_000);

    public final String label;
    public final int warmUp;

    /** Numbers of answers at once, which are tried until one is not sustained. */
    @SuppressWarnings("ImmutableEnumChecker")
    public final List<Integer> ladder;

    Side(String label, int warmUp, Integer... ladder) {
        this.label = label;
        this.warmUp = warmUp;
        this.ladder = List.of(ladder);
    }

    public boolean peer() {
        return this != OURS && this != SSE;
    }

    public boolean compacts() {
        return !peer() || this == RELEASED;
    }
}

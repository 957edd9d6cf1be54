package dev.workflowstream.internal.hints;

import dev.workflowstream.internal.storage.Database;
import dev.workflowstream.internal.storage.Sql;
import dev.workflowstream.spi.Hints;
import dev.workflowstream.spi.Job;
import dev.workflowstream.spi.Threads;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Sends hints after the commit that they announce, never in it: NOTIFY holds a cluster-wide lock through commit. The
 * first goes at once and later ones are coalesced. A hint that is lost costs a poll interval. Any thread may call.
 */
public final class HintNotifier {

    private static final Duration PACE = Duration.ofMillis(3);
    private static final Duration PACE_FOR_EACH = Duration.ofNanos(300_000);
    private static final Duration SLOWEST_PACE = Duration.ofMillis(40);
    private static final Duration LIMIT = Duration.ofSeconds(2);

    private final Database database;
    private final String channel;
    private final Job job;
    private final BitSet pending = new BitSet();
    private final AtomicIntegerArray echoes = new AtomicIntegerArray(Hints.KEYS);

    public HintNotifier(Database database, Sql sql, Threads threads) {
        this.database = database;
        this.channel = Hints.channelPrefix(sql.schema()) + "channel_message_notify";
        this.job = new Job(threads, "hints", PACE, this::flushAndRest);
    }

    public void send(int key) {
        synchronized (pending) {
            pending.set(key);
        }
        job.request();
    }

    /**
     * Whether a hint that arrived can count as one that this node sent, and has acted on already. If it was really
     * another node's, then this node's own is still to come, and stands in for it.
     */
    public boolean isEcho(int key) {
        return echoes.getAndUpdate(key, expected -> Math.max(0, expected - 1)) > 0;
    }

    /** Stops expecting echoes, which may have been lost. */
    public void forgetEchoes() {
        for (int key = 0; key < Hints.KEYS; key++) {
            echoes.set(key, 0);
        }
    }

    /** Each hint costs the database and every node something, so after many it waits for more to coincide. */
    private void flushAndRest() throws SQLException {
        Duration rest = Collections.min(List.of(PACE_FOR_EACH.multipliedBy(flush()), SLOWEST_PACE));
        if (rest.compareTo(PACE) > 0) {
            job.requestAfter(rest);
        }
    }

    /** Sends what is pending, on the calling thread, and returns how many buckets of streams that was. */
    public int flush() throws SQLException {
        int[] keys;
        synchronized (pending) {
            keys = pending.stream().toArray();
            pending.clear();
        }
        if (keys.length == 0) {
            return 0;
        }
        String[] payloads = Arrays.stream(keys).mapToObj(Hints::payload).toArray(String[]::new);
        Arrays.stream(keys).forEach(echoes::incrementAndGet);
        try {
            database.call(
                    LIMIT,
                    connection -> Sql.execute(
                            connection, "select count(pg_notify(?, p)) from unnest(?::text[]) p", channel, payloads));
            return (int) Arrays.stream(keys).filter(key -> key < Hints.BUCKETS).count();
        } catch (SQLException e) {
            forgetEchoes();
            throw e;
        }
    }
}

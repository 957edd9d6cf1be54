package dev.workflowstream.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamSetupException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Refuses settings that make no sense, naming the property. */
final class SettingsCheck {

    private static final DataSize LARGEST = DataSize.ofMegabytes(512);

    private SettingsCheck() {}

    static void check(StreamSettings settings) {
        within("page-size", settings.getPageSize(), 1, 1_000_000);
        within("page-bytes", settings.getPageBytes(), DataSize.ofBytes(1), LARGEST);
        within("max-chunk-size", settings.getMaxChunkSize(), DataSize.ofBytes(1), LARGEST);
        within("max-batch-size", settings.getMaxBatchSize(), DataSize.ofBytes(1), LARGEST);
        within("max-concurrent-reads", settings.getMaxConcurrentReads(), 1, 1000);
        atLeast("poll-interval", settings.getPollInterval(), Duration.ofMillis(1));
        atLeast("lease-time", settings.getLeaseTime(), Duration.ofMillis(500));
        atLeast("heartbeat", settings.getHeartbeat(), Duration.ofMillis(1));
        if (settings.getRetention() != null) {
            atLeast("retention", settings.getRetention(), Duration.ofMillis(1));
        }
        StreamSettings.Deadlines deadlines = settings.getDeadlines();
        atLeast("deadlines.page", deadlines.getPage(), Duration.ofMillis(1));
        atLeast("deadlines.append", deadlines.getAppend(), Duration.ofMillis(1));
        atLeast("deadlines.creation", deadlines.getCreation(), Duration.ZERO);
        atLeast("deadlines.idle", deadlines.getIdle(), Duration.ofMillis(1));
        atLeast("deadlines.slow-client", deadlines.getSlowClient(), Duration.ofMillis(1));
        atLeast("deadlines.outage", deadlines.getOutage(), Duration.ZERO);
        atLeast("shutdown.drain", settings.getShutdown().getDrain(), Duration.ZERO);
        atLeast("pipes.max-delay", settings.getPipes().getMaxDelay(), Duration.ZERO);
        StreamSettings.Memory memory = settings.getMemory();
        within("memory.pages", memory.getPages(), DataSize.ofKilobytes(64), DataSize.ofTerabytes(1));
        within("memory.tails", memory.getTails(), DataSize.ofKilobytes(64), DataSize.ofTerabytes(1));
        within("memory.appends", memory.getAppends(), DataSize.ofKilobytes(64), DataSize.ofTerabytes(1));
        if (memory.getProducers() != null) {
            within("memory.producers", memory.getProducers(), DataSize.ofKilobytes(64), DataSize.ofTerabytes(1));
        }
        if (memory.getFollowers() != null) {
            within("memory.followers", memory.getFollowers(), DataSize.ofKilobytes(64), DataSize.ofTerabytes(1));
        }
        atLeast("compaction.delay", settings.getCompaction().getDelay(), Duration.ZERO);
        String schema = settings.getSchema().getName();
        if (schema == null
                || !schema.strip().matches("(?i)(?!pg_)[\\p{L}\\p{N}_-]+")
                || schema.strip().getBytes(UTF_8).length > 63) {
            throw invalid(
                    "schema.name", schema, "up to 63 bytes of letters, digits, '_' and '-', not starting with 'pg_'");
        }
        String folded = schema.strip().toLowerCase(Locale.ROOT);
        if (!folded.equals(schema.strip())) {
            throw invalid(
                    "schema.name",
                    schema,
                    "'" + folded
                            + "': the name has no capitals, and streams that were stored with this setting are in that schema");
        }
        if (settings.getSchema().getMode() == null) {
            throw invalid("schema.mode", null, "migrate, validate or none");
        }
        if (settings.getSchema().getDistribution() == null) {
            throw invalid("schema.distribution", null, "none or citus");
        }
        Integer shards = settings.getSchema().getShards();
        if (shards != null) {
            within("schema.shards", shards, 1, 128);
        }
    }

    /** For a duration, which is also at most a hundred years. */
    private static void atLeast(String property, @Nullable Duration value, Duration least) {
        within(property, value, least, Duration.ofDays(36_500));
    }

    private static <T extends Comparable<T>> void within(String property, @Nullable T value, T least, T most) {
        if (value == null || value.compareTo(least) < 0) {
            throw invalid(property, value, "at least " + show(least));
        }
        if (value.compareTo(most) > 0) {
            throw invalid(property, value, "at most " + show(most));
        }
    }

    private static StreamSetupException invalid(String property, @Nullable Object value, String rule) {
        return new StreamSetupException(
                "workflow.stream." + property + " cannot be '" + show(value) + "'.", "Set it to " + rule + ".", null);
    }

    private static String show(@Nullable Object value) {
        return value instanceof Duration duration && Math.abs(duration.toSeconds()) < Integer.MAX_VALUE
                ? duration.toMillis() + "ms"
                : String.valueOf(value);
    }
}

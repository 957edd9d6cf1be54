package dev.workflowstream.internal.storage;

import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A stream's row, as the database's {@code describe} function gives it.
 *
 * @param leased whether it is open and has a producer, or waits for one
 * @param needsRenewal whether a read should renew its idle TTL
 * @param pastEras for each earlier era, how many chunks outlived it
 */
public record Head(StreamInfo info, boolean leased, boolean needsRenewal, Map<Long, Long> pastEras) {

    static Head parse(String description) {
        JsonNode fields = Sql.JSON.readTree(description);
        boolean inFirstEra = fields.get(17).isNull();
        StreamInfo info = new StreamInfo(
                fields.get(0).longValue(),
                fields.get(1).stringValue(),
                fields.get(2).stringValue(),
                kind(fields.get(3).intValue()),
                StreamState.valueOf(fields.get(4).stringValue()),
                fields.get(5).isNull() ? null : fields.get(5).stringValue(),
                fields.get(6).longValue() - 1,
                fields.get(7).longValue(),
                time(fields.get(8)),
                time(fields.get(9)),
                fields.get(10).isNull() ? null : time(fields.get(10)),
                fields.get(11).isNull() ? null : time(fields.get(11)),
                fields.get(12).isNull()
                        ? null
                        : Duration.ofMillis(fields.get(12).longValue()),
                inFirstEra ? StreamPosition.FIRST_ERA : fields.get(15).longValue(),
                fields.get(18).longValue());
        Map<Long, Long> pastEras = new HashMap<>();
        fields.get(16)
                .properties()
                .forEach(past -> pastEras.put(
                        Long.valueOf(past.getKey()), past.getValue().longValue()));
        if (inFirstEra) {
            pastEras.put(fields.get(15).longValue(), info.nextIndex()); // Positions of version 1 name it by its server.
        } else {
            pastEras.put(
                    StreamPosition.FIRST_ERA,
                    pastEras.getOrDefault(fields.get(17).longValue(), 0L));
        }
        return new Head(info, fields.get(13).booleanValue(), fields.get(14).booleanValue(), pastEras);
    }

    public long era() {
        return info.era();
    }

    /** How many of the chunks that a reader could have seen in an era are still there. An era of 0 is unknown. */
    public long chunksKeptFrom(long seenEra) {
        return seenEra == 0 || seenEra == era() ? info.nextIndex() : pastEras.getOrDefault(seenEra, 0L);
    }

    /** Whether a producer may yet store again what a reader saw in an era, if it is lost. */
    public boolean mayBeRepaired(long seenEra) {
        return leased && (seenEra == 0 || seenEra == era());
    }

    /** Whether this head is of the same stream as an earlier one, and knows at least as much. */
    public boolean follows(Head earlier) {
        return info.id() == earlier.info.id()
                && era() == earlier.era()
                && info.nextIndex() >= earlier.info.nextIndex()
                && (earlier.info.state() == StreamState.OPEN || info.state() == earlier.info.state());
    }

    /** A kind as the database stores it: one bit, so that a set of kinds is a mask. */
    public static int bit(ContentKind kind) {
        return switch (kind) {
            case TEXT -> 1;
            case JSON -> 2;
            case BINARY -> 4;
        };
    }

    private static ContentKind kind(int bit) {
        return Stream.of(ContentKind.values())
                .filter(kind -> bit(kind) == bit)
                .findFirst()
                .orElseThrow();
    }

    private static Instant time(JsonNode millis) {
        return Instant.ofEpochMilli(millis.longValue());
    }
}

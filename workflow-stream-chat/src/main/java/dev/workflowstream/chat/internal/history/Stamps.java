package dev.workflowstream.chat.internal.history;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Microseconds since 1970, which order a chat's changes. The chat's first schema script says why. */
public final class Stamps {

    private static final AtomicLong LAST = new AtomicLong();

    private Stamps() {}

    /** A stamp above another. This process gives no time twice, so its chats have one order. */
    static long after(long stamp) {
        long now = of(Instant.now());
        return Math.max(stamp + 1, LAST.updateAndGet(last -> Math.max(last + 1, now)));
    }

    public static long of(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    public static Instant time(long stamp) {
        return Instant.EPOCH.plus(stamp, ChronoUnit.MICROS);
    }
}

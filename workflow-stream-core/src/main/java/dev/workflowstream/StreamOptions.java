package dev.workflowstream;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How to create a stream. Start from {@link #text()}, {@link #json()}, {@link #binary()} or {@link #of}. A later
 * version may add components, so do not use the constructor or a record pattern.
 *
 * @param mediaType decides the {@link ContentKind}
 * @param expiresAt see {@link #expiringAt}
 * @param idleTtl see {@link #expiringWhenIdle}
 * @param aloneInRun see {@link #onlyIfRunIsIdle()}
 * @param takingOver see {@link #takeOver()}
 * @param handOverGrace see {@link #handingOverWithin}
 * @param retention see {@link #retainedFor}
 */
public record StreamOptions(
        String mediaType,
        @Nullable Instant expiresAt,
        @Nullable Duration idleTtl,
        boolean aloneInRun,
        boolean takingOver,
        @Nullable Duration handOverGrace,
        @Nullable Duration retention) {

    /** A {@code text/plain} stream. */
    public static StreamOptions text() {
        return of("text/plain");
    }

    /** An {@code application/json} stream. */
    public static StreamOptions json() {
        return of("application/json");
    }

    /** An {@code application/octet-stream} stream. */
    public static StreamOptions binary() {
        return of("application/octet-stream");
    }

    /** A stream of any media type. */
    public static StreamOptions of(String mediaType) {
        return new StreamOptions(mediaType, null, null, false, false, null, null);
    }

    /** The stream is gone at this time. Replaces an idle TTL. */
    public StreamOptions expiringAt(Instant time) {
        return new StreamOptions(mediaType, time, null, aloneInRun, takingOver, handOverGrace, retention);
    }

    /**
     * The stream is gone once nobody has read or written it for this long. Replaces an expiry time.
     *
     * <p>It may stay up to 5% longer. {@link StreamReader#info}, a follower that is only waiting and a silent
     * producer's lease do not count as use.
     */
    public StreamOptions expiringWhenIdle(Duration ttl) {
        return new StreamOptions(mediaType, null, ttl, aloneInRun, takingOver, handOverGrace, retention);
    }

    /** Creation is a {@link StreamConflictException} if the run has another open stream. The check is atomic. */
    public StreamOptions onlyIfRunIsIdle() {
        return new StreamOptions(mediaType, expiresAt, idleTtl, true, takingOver, handOverGrace, retention);
    }

    /** Lets {@link StreamWriter#produce} take an open stream from its producer, which can then no longer write. */
    public StreamOptions takeOver() {
        return new StreamOptions(mediaType, expiresAt, idleTtl, aloneInRun, true, handOverGrace, retention);
    }

    /**
     * For {@link StreamWriter#produce}: if the producer's node dies or shuts down, the stream stays open this long for
     * a {@link HandOverHandler} on another node to go on with it. It fails if none does, or at its fourth death.
     */
    public StreamOptions handingOverWithin(Duration grace) {
        return new StreamOptions(mediaType, expiresAt, idleTtl, aloneInRun, takingOver, grace, retention);
    }

    /**
     * The stream is kept this long after its end, whatever {@code workflow.stream.retention} says. Only {@link
     * StreamWriter#applyRetention(String, Duration)} changes that.
     */
    public StreamOptions retainedFor(Duration time) {
        return new StreamOptions(mediaType, expiresAt, idleTtl, aloneInRun, takingOver, handOverGrace, time);
    }
}

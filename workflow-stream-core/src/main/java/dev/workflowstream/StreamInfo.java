package dev.workflowstream;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A stream at one moment. A later version may add components, so use the accessors, and not the constructor or a record
 * pattern.
 *
 * @param id never used for another stream, even after a restore; later streams have greater ids, all below 2^53.
 *     On Citus that order holds only within a run
 * @param name the stream's name
 * @param mediaType as it was given at creation
 * @param kind what each chunk is
 * @param state whether and how it ended
 * @param reason why it failed; null in any other state
 * @param lastIndex the last chunk's index, or -1 when there is none
 * @param size the bytes in all chunks, uncompressed, including those that were trimmed
 * @param createdAt on the database's clock, like the other times
 * @param updatedAt the last append or the end
 * @param endedAt null while it is open
 * @param expiresAt when its expiry time or idle TTL removes it; null if it has neither
 * @param idleTtl null if it has none
 * @param era see {@link StreamPosition#era()}
 * @param firstIndex the first index that is not {@linkplain StreamWriter#trim trimmed}
 */
public record StreamInfo(
        long id,
        String name,
        String mediaType,
        ContentKind kind,
        StreamState state,
        @Nullable String reason,
        long lastIndex,
        long size,
        Instant createdAt,
        Instant updatedAt,
        @Nullable Instant endedAt,
        @Nullable Instant expiresAt,
        @Nullable Duration idleTtl,
        long era,
        long firstIndex)
        implements Serializable {

    /** The index that the next chunk gets, which is also the number of chunks ever appended. */
    public long nextIndex() {
        return lastIndex + 1;
    }
}

package dev.workflowstream.internal.writing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Command.Creation;
import dev.workflowstream.internal.support.MediaTypes;
import dev.workflowstream.internal.support.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the API's arguments into checked commands. */
public final class Commands {

    private static final int MAX_REASON = 4096;
    private static final int MAX_KEY = 512;
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final Map<ContentKind, Creation> DEFAULTS = Map.of(
            ContentKind.TEXT, new Creation(StreamOptions.text(), ContentKind.TEXT),
            ContentKind.JSON, new Creation(StreamOptions.json(), ContentKind.JSON),
            ContentKind.BINARY, new Creation(StreamOptions.binary(), ContentKind.BINARY));

    private Commands() {}

    public static Command.Append append(String stream, Batch batch) {
        Names.stream(stream);
        Creation creation = DEFAULTS.get(batch.kind());
        String requiredType = null;
        long at = Command.AT_TAIL;
        boolean createOnly = false;
        String orderKey = null;
        Batch.SentBy sender = null;
        for (Batch.Condition condition : batch.conditions()) {
            if (condition instanceof Batch.At expected) {
                at = expected.index();
                require(stream, at >= 0, "an expected index is not negative");
            } else if (condition instanceof Batch.As as) {
                requiredType = MediaTypes.essence(stream, as.mediaType());
                creation = createOnly ? creation : creation(stream, StreamOptions.of(as.mediaType()));
            } else if (condition instanceof Batch.Creating creating) {
                createOnly = true;
                creation = creation(stream, creating.options());
            } else if (condition instanceof Batch.OrderedBy order) {
                orderKey = key(stream, "an order key", order.key());
            } else if (condition instanceof Batch.SentBy by) {
                require(stream, !key(stream, "a sender", by.sender()).isEmpty(), "a sender's name is not empty");
                require(stream, by.epoch() >= 0 && by.number() >= 0, "a sender's epoch and number are not negative");
                sender = by;
            }
        }
        boolean completes = batch.conditions().contains(new Batch.ThenComplete());
        return new Command.Append(
                stream,
                batch.conditions().contains(new Batch.IfExists()) ? null : creation,
                requiredType,
                Command.NO_PRODUCER,
                at,
                new Command.Extras(createOnly, completes, orderKey, sender));
    }

    public static Command.Claim claim(String stream, StreamOptions options, long producerId, Duration lease) {
        return new Command.Claim(creation(Names.stream(stream), options), stream, producerId, lease, null, null);
    }

    public static Command.End end(String stream, StreamState state, @Nullable String reason) {
        return new Command.End(
                Names.stream(stream), state, storable(reason), Command.NO_PRODUCER, Command.AT_TAIL, null);
    }

    public static Command.Trim trim(String stream, long beforeIndex) {
        require(Names.stream(stream), beforeIndex >= 0, "the index of a trim is not negative");
        return new Command.Trim(stream, beforeIndex);
    }

    /** An error as a stream's reason for failing. */
    public static String reason(Throwable error) {
        String message = error.getMessage();
        return requireNonNull(storable(error.getClass().getSimpleName() + (message == null ? "" : ": " + message)));
    }

    /** A stream must be able to fail whatever the reason says, and PostgreSQL's text cannot hold everything. */
    private static @Nullable String storable(@Nullable String reason) {
        return reason == null
                ? null
                : reason.substring(0, Math.min(reason.length(), MAX_REASON)).replaceAll("[\\x00\\p{Cs}]", "\uFFFD");
    }

    /** Returns it in whole milliseconds, if it is valid. */
    public static Duration retention(String stream, Duration retention) {
        require(
                stream,
                retention.compareTo(Duration.ofMillis(1)) >= 0,
                "a retention is at least 1 ms, not " + retention);
        return requireNonNull(duration(stream, "a retention", retention));
    }

    /** Returns it in whole milliseconds, if it is null or within what the database can add to a time. */
    private static @Nullable Duration duration(String stream, String what, @Nullable Duration value) {
        require(
                stream,
                value == null || !(value.isNegative() || value.compareTo(LONGEST) > 0),
                what + " is from 0 to 1,000 years");
        return value == null ? null : value.truncatedTo(ChronoUnit.MILLIS);
    }

    private static Creation creation(String stream, StreamOptions options) {
        Instant expiry = options.expiresAt();
        require(
                stream,
                expiry == null || options.idleTtl() == null,
                "a stream has an expiry time or an idle TTL, not both");
        require(
                stream,
                expiry == null || !(expiry.isBefore(Instant.EPOCH) || expiry.isAfter(LATEST)),
                "an expiry time is in the years 1970 to 9999");
        return new Creation(
                new StreamOptions(
                        options.mediaType().strip(),
                        expiry == null ? null : expiry.truncatedTo(ChronoUnit.MILLIS),
                        duration(stream, "an idle TTL", options.idleTtl()),
                        options.aloneInRun(),
                        options.takingOver(),
                        duration(stream, "a grace period", options.handOverGrace()),
                        options.retention() == null ? null : retention(stream, options.retention())),
                MediaTypes.kind(stream, options.mediaType()));
    }

    private static String key(String stream, String what, String key) {
        require(
                stream,
                key.length() <= MAX_KEY && Names.isPrintable(key),
                what + " has at most " + MAX_KEY + " characters, and no control character");
        return key;
    }

    private static void require(String stream, boolean holds, String rule) {
        if (!holds) {
            throw new InvalidStreamInputException(stream, rule);
        }
    }
}

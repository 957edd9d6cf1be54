package dev.workflowstream.internal.writing;

import dev.workflowstream.Batch;
import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.support.MediaTypes;
import dev.workflowstream.internal.support.Names;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Turns the API's arguments into checked commands. */
public final class Commands {

    private static final int MAX_REASON = 4096;
    private static final int MAX_KEY = 512;
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");
    private static final Duration LONGEST_TTL = Duration.ofDays(365_000);

    private Commands() {}

    public static Command append(String stream, Batch batch) {
        Command command = new Command(Names.stream(stream));
        command.createKind = batch.kind();
        command.options = switch (batch.kind()) {
            case TEXT -> StreamOptions.text();
            case JSON -> StreamOptions.json();
            case BINARY -> StreamOptions.binary();
        };
        command.plain = !batch.values().isEmpty();
        for (Batch.Condition condition : batch.conditions()) {
            apply(command, condition);
            command.plain &= condition instanceof Batch.As || condition instanceof Batch.IfExists;
        }
        if (batch.conditions().contains(new Batch.IfExists())) {
            command.options = null;
        }
        return command;
    }

    private static void apply(Command command, Batch.Condition condition) {
        String stream = command.stream;
        if (condition instanceof Batch.At at) {
            require(stream, at.index() >= 0, "an expected index is not negative");
            command.atIndex = at.index();
        } else if (condition instanceof Batch.ThenComplete) {
            command.end = StreamState.COMPLETED;
        } else if (condition instanceof Batch.As as) {
            command.requiredType = MediaTypes.essence(stream, as.mediaType());
            if (!command.createOnly) {
                createWith(command, StreamOptions.of(as.mediaType()));
            }
        } else if (condition instanceof Batch.Creating creating) {
            command.createOnly = true;
            createWith(command, creating.options());
        } else if (condition instanceof Batch.OrderedBy order) {
            command.orderKey = key(stream, "an order key", order.key());
        } else if (condition instanceof Batch.SentBy sender) {
            require(stream, !key(stream, "a sender", sender.sender()).isEmpty(), "a sender's name is not empty");
            require(
                    stream,
                    sender.epoch() >= 0 && sender.number() >= 0,
                    "a sender's epoch and number are not negative");
            command.sender = sender;
        }
    }

    /** Creates or adopts a stream for a producer. */
    public static Command claim(String stream, StreamOptions options, long producer, Duration lease) {
        Command command = new Command(Names.stream(stream));
        createWith(command, options);
        command.producer = producer;
        command.lease = lease;
        return command;
    }

    public static Command end(String stream, StreamState state, @Nullable String reason) {
        Command command = new Command(Names.stream(stream));
        command.end = state;
        if (reason != null) {
            // A stream must be able to fail whatever the reason says, and PostgreSQL's text cannot hold everything.
            command.reason =
                    reason.substring(0, Math.min(reason.length(), MAX_REASON)).replaceAll("[\\x00\\p{Cs}]", "\uFFFD");
        }
        return command;
    }

    public static Command delete(String stream) {
        Command command = new Command(Names.stream(stream));
        command.remove = true;
        return command;
    }

    private static void createWith(Command command, StreamOptions options) {
        String stream = command.stream;
        Instant expiry = options.expiresAt();
        Duration ttl = options.idleTtl();
        require(stream, expiry == null || ttl == null, "a stream has an expiry time or an idle TTL, not both");
        require(
                stream,
                expiry == null || !(expiry.isBefore(Instant.EPOCH) || expiry.isAfter(LATEST)),
                "an expiry time is in the years 1970 to 9999");
        require(
                stream,
                ttl == null || !(ttl.isNegative() || ttl.compareTo(LONGEST_TTL) > 0),
                "an idle TTL is from 0 to 1,000 years");
        command.createKind = MediaTypes.kind(stream, options.mediaType());
        command.options = new StreamOptions(
                options.mediaType().strip(),
                expiry == null ? null : expiry.truncatedTo(ChronoUnit.MILLIS),
                ttl == null ? null : ttl.truncatedTo(ChronoUnit.MILLIS),
                options.aloneInRun(),
                options.takingOver());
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

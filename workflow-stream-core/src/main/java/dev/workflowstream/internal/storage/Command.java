package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.Tables.Rider;
import java.time.Duration;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/**
 * What one write asks of one stream. Each has a function of the same name in the schema, which reads the fields that
 * {@link #toJson()} gives. A field that asks for nothing is left out.
 */
public sealed interface Command {

    /** The producer id of a write that is no producer's. */
    long NO_PRODUCER = 0;

    /** The producer id on a stream that is waiting to be handed over. */
    long AWAITING_PRODUCER = -1;

    /** The index of a write that goes wherever the tail is. */
    long AT_TAIL = -1;

    String stream();

    ObjectNode toJson();

    /** What a module changes in the same commit. */
    default @Nullable Rider rider() {
        return null;
    }

    /** How to create a stream that does not exist. */
    record Creation(StreamOptions options, ContentKind kind) {

        void addTo(ObjectNode json) {
            json.put("mediaType", options.mediaType()).put("kind", Head.bit(kind));
            put(json, "expiresAt", options.expiresAt());
            put(json, "idleTtl", options.idleTtl());
            put(json, "retention", options.retention());
            flag(json, "alone", options.aloneInRun());
        }
    }

    /** What few appends have. The plain append pays for none of it. */
    record Extras(
            boolean createOnly, boolean completes, @Nullable String orderKey, Batch.@Nullable SentBy sender) {

        public static final Extras NONE = new Extras(false, false, null, null);

        void addTo(ObjectNode json) {
            flag(json, "createOnly", createOnly);
            flag(json, "completes", completes);
            put(json, "orderKey", orderKey == null ? null : HexFormat.of().formatHex(orderKey.getBytes(UTF_8)));
            if (sender != null) {
                json.put("sender", sender.sender()).put("epoch", sender.epoch()).put("number", sender.number());
            }
        }
    }

    /**
     * Adds chunks, which travel beside it.
     *
     * @param creation null if the stream must exist
     */
    record Append(
            String stream,
            @Nullable Creation creation,
            @Nullable String requiredType,
            long producerId,
            long at,
            Extras extras)
            implements Command {

        /** Whether it only appends, whatever the tail is, so that it can share a segment with its neighbours. */
        public boolean isPlain() {
            return at == AT_TAIL && extras.equals(Extras.NONE);
        }

        /** As a producer sends it: never creating, and always at an index, so that it is safe to repeat. */
        public Append by(long producer, long nextIndex) {
            return new Append(stream, null, requiredType, producer, at == AT_TAIL ? nextIndex : at, extras);
        }

        @Override
        public ObjectNode toJson() {
            ObjectNode json = begin("append", stream, producerId, at);
            put(json, "requiredType", requiredType);
            if (creation != null) {
                creation.addTo(json);
            }
            extras.addTo(json);
            return json;
        }
    }

    /**
     * Creates or adopts a stream for a producer. Safe to repeat.
     *
     * @param only null to take whichever stream has the name
     * @param rider runs if the stream is created
     */
    record Claim(
            Creation creation,
            String stream,
            long producerId,
            Duration lease,
            @Nullable Succession only,
            @Nullable Rider rider)
            implements Command {

        /** One stream, if it is the earlier producer's and has no chunk from {@code at} on, or if it was lost. */
        public record Succession(long streamId, long replacing, long at) {}

        public Claim of(Succession succession) {
            return new Claim(creation, stream, producerId, lease, succession, rider);
        }

        public Claim with(@Nullable Rider change) {
            return new Claim(creation, stream, producerId, lease, only, change);
        }

        @Override
        public ObjectNode toJson() {
            ObjectNode json = begin("claim", stream, producerId, only == null ? AT_TAIL : only.at());
            creation.addTo(json);
            put(json, "lease", lease);
            put(json, "grace", creation.options().handOverGrace());
            flag(json, "takeOver", creation.options().takingOver());
            ride(json, rider);
            return only == null ? json : json.put("id", only.streamId()).put("replacing", only.replacing());
        }
    }

    /**
     * Ends a stream, if it has every chunk before {@code at}. Segments beside it replace all of the stored ones. Safe
     * to repeat.
     */
    record End(
            String stream,
            StreamState state,
            @Nullable String reason,
            long producerId,
            long at,
            @Nullable Rider rider) implements Command {

        @Override
        public ObjectNode toJson() {
            ObjectNode json = begin("end", stream, producerId, at);
            ride(json, rider);
            return json.put("state", state.name()).put("reason", reason);
        }
    }

    /**
     * Takes a stream from its producer, to be handed over or else to fail. Safe to repeat.
     *
     * @param renewal it must still be the last one; null if the producer itself gives up
     */
    record Abandon(
            String stream,
            String reason,
            long producerId,
            @Nullable Long renewal) implements Command {

        @Override
        public ObjectNode toJson() {
            ObjectNode json = begin("abandon", stream, producerId, AT_TAIL).put("reason", reason);
            put(json, "renewal", renewal);
            return json;
        }
    }

    /** Drops the chunks before an index. Safe to repeat. */
    record Trim(String stream, long before) implements Command {

        @Override
        public ObjectNode toJson() {
            return begin("trim", stream, NO_PRODUCER, before);
        }
    }

    /** Gives a stream a retention of its own, counted from its end, or with null takes it away. Safe to repeat. */
    record Retain(String stream, @Nullable Duration retention) implements Command {

        @Override
        public ObjectNode toJson() {
            ObjectNode json = begin("retain", stream, NO_PRODUCER, AT_TAIL);
            put(json, "retention", retention);
            return json;
        }
    }

    record Delete(String stream) implements Command {

        @Override
        public ObjectNode toJson() {
            return begin("delete", stream, NO_PRODUCER, AT_TAIL);
        }
    }

    private static ObjectNode begin(String verb, String stream, long producerId, long at) {
        ObjectNode json = Sql.JSON.createObjectNode().put("verb", verb).put("stream", stream);
        put(json, "token", producerId == NO_PRODUCER ? null : producerId);
        put(json, "at", at == AT_TAIL ? null : at);
        return json;
    }

    private static void put(ObjectNode json, String field, @Nullable Object value) {
        if (value != null) {
            json.put(field, value instanceof Duration duration ? Sql.interval(duration) : value.toString());
        }
    }

    private static void ride(ObjectNode json, @Nullable Rider rider) {
        if (rider != null) {
            json.putRawValue("rider", new RawValue(rider.argument()));
        }
    }

    private static void flag(ObjectNode json, String field, boolean set) {
        put(json, field, set ? true : null);
    }
}

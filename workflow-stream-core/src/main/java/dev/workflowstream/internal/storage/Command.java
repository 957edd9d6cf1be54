package dev.workflowstream.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.Batch;
import dev.workflowstream.ContentKind;
import dev.workflowstream.StreamOptions;
import dev.workflowstream.StreamState;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a write asks for besides its chunks: the database's {@code stream_write}. It is filled in before the write is
 * queued, and not changed afterwards. Null, zero and false ask for nothing.
 */
public final class Command {

    public final String stream;

    /** How to create the stream; null if it must exist. */
    public @Nullable StreamOptions options;

    public ContentKind createKind = ContentKind.BINARY;
    public boolean createOnly;
    public @Nullable String requiredType;
    public @Nullable Long atIndex;
    public long producer;

    /** Set to claim the stream for {@link #producer}. */
    public @Nullable Duration lease;

    public boolean ifAbandoned;
    public @Nullable String orderKey;
    public Batch.@Nullable SentBy sender;
    public @Nullable StreamState end;
    public @Nullable String reason;
    public boolean remove;

    /** True if it only appends, whatever the tail is, so that it can share a segment with its neighbours. */
    public boolean plain;

    public Command(String stream) {
        this.stream = stream;
    }

    ObjectNode toJson() {
        ObjectNode json = Sql.JSON.createObjectNode().put("name", stream);
        if (options != null) {
            json.put("create_type", options.mediaType())
                    .put("create_kind", Head.bit(createKind))
                    .put("create_only", createOnly)
                    .put("alone_in_run", options.aloneInRun())
                    .put("take_over", options.takingOver());
            Optional.ofNullable(options.expiresAt()).ifPresent(time -> json.put("expires_at", time.toString()));
            Optional.ofNullable(options.idleTtl()).ifPresent(ttl -> json.put("idle_ttl", Sql.interval(ttl)));
        }
        json.put("required_type", requiredType);
        if (plain && producer == 0) {
            return json;
        }
        if (sender != null) {
            json.put("sender", sender.sender())
                    .put("sender_epoch", sender.epoch())
                    .put("sender_number", sender.number());
        }
        return json.put("at_index", atIndex)
                .put("producer", producer == 0 ? null : Long.valueOf(producer))
                .put("lease", lease == null ? null : Sql.interval(lease))
                .put("if_abandoned", ifAbandoned)
                .put(
                        "order_key",
                        orderKey == null ? null : "\\x" + HexFormat.of().formatHex(orderKey.getBytes(UTF_8)))
                .put("end_state", end == null ? null : end.name())
                .put("reason", reason)
                .put("remove", remove);
    }
}

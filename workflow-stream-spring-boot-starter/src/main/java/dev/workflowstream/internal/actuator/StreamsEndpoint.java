package dev.workflowstream.internal.actuator;

import dev.workflowstream.InvalidStreamInputException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamState;
import dev.workflowstream.spi.StreamNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Lists streams, newest first. It shows no chunk, and no failure's reason, which may quote one. */
@Endpoint(id = "workflowstreams")
public final class StreamsEndpoint {

    private static final int DEFAULT_LIMIT = 100;

    private final StreamNode node;

    /** One page of the listing. {@code before} asks for the next, and is null if this one is not full. */
    public record Listing(List<Entry> streams, @Nullable Long before) implements OperationResponseBody {}

    /** One stream. {@code followers} counts only those on this node. */
    public record Entry(
            long id,
            String name,
            String mediaType,
            StreamState state,
            long chunks,
            long size,
            long followers,
            Instant createdAt,
            Instant updatedAt) {}

    public StreamsEndpoint(StreamNode node) {
        this.node = node;
    }

    @ReadOperation
    public Listing streams(@Nullable String run, @Nullable Long before, @Nullable Integer limit) {
        long beforeId = before == null ? Long.MAX_VALUE : before;
        int most = limit == null ? DEFAULT_LIMIT : limit;
        List<StreamInfo> found;
        try {
            found = run == null
                    ? node.status().listAll(beforeId, most)
                    : node.reader().list(run, beforeId, most);
        } catch (InvalidStreamInputException e) {
            throw new InvalidEndpointRequestException(e.toString(), String.valueOf(e.getMessage()), e);
        }
        Map<String, Long> followers = node.status().followersByStream();
        List<Entry> entries = found.stream()
                .map(info -> new Entry(
                        info.id(),
                        info.name(),
                        info.mediaType(),
                        info.state(),
                        info.nextIndex(),
                        info.size(),
                        followers.getOrDefault(info.name(), 0L),
                        info.createdAt(),
                        info.updatedAt()))
                .toList();
        return new Listing(
                entries, found.size() < most ? null : found.get(most - 1).id());
    }
}

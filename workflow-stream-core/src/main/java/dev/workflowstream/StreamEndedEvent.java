package dev.workflowstream;

import org.jspecify.annotations.Nullable;

/**
 * The end of a stream, as a listener gets it, and the payload of a message on the stream-ended channel.
 *
 * @param streamId the stream's {@link StreamInfo#id()}: the key for ignoring a repeated delivery
 * @param name the stream's name
 * @param state how it ended
 * @param reason why it failed; null in any other state
 */
public record StreamEndedEvent(
        long streamId,
        String name,
        StreamState state,
        @Nullable String reason) {}

package dev.workflowstream;

/**
 * What a {@link Batch} did. A later version may add components, so use the accessors, and not the constructor or a
 * record pattern.
 *
 * @param streamId the stream's {@link StreamInfo#id()}
 * @param lastIndex the index of the batch's last chunk; the stream's last index if the batch was empty, or a repeat
 *     that named no index
 * @param state the stream's state after the write
 * @param repeated true if the write had been made before, so that nothing was added
 * @param senderNumber the highest number stored for the batch's sender, or -1 if it named none
 * @param era see {@link StreamPosition#era()}
 */
public record WriteResult(
        long streamId, long lastIndex, StreamState state, boolean repeated, long senderNumber, long era) {}

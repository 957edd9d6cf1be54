package dev.workflowstream.internal.writing;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.WriteResult;
import org.jspecify.annotations.Nullable;

/**
 * A write that succeeded.
 *
 * @param info the stream afterwards; null after a plain append, and after deleting nothing
 */
public record Written(WriteResult result, @Nullable StreamInfo info) {

    public StreamInfo requireInfo() {
        return requireNonNull(info);
    }
}

package dev.workflowstream.internal.reading;

import dev.workflowstream.Chunk;
import dev.workflowstream.RunEvent;
import dev.workflowstream.StreamInfo;
import org.jspecify.annotations.Nullable;

/**
 * An event, whose position is put together only if it is asked for.
 *
 * @param origin where the run stood when this stream's stint began
 */
record LazyRunEvent(Type type, StreamInfo info, @Nullable Chunk content, RunPosition origin) implements RunEvent {

    @Override
    public Chunk chunk() {
        if (content == null) {
            throw new IllegalStateException("An event of type " + type + " has no chunk");
        }
        return content;
    }

    @Override
    public String position() {
        return origin.textWith(info.id(), content == null ? -1 : content.index() + 1);
    }

    @Override
    public String toString() {
        return "RunEvent[" + type + " of " + info.name() + (content == null ? "" : " at " + content.index()) + "]";
    }
}

package dev.workflowstream.protocol;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.Chunk;
import dev.workflowstream.ChunkFeed;
import dev.workflowstream.ChunkPage;
import dev.workflowstream.StreamEndedException;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.PageSlots;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a response from the page that was read to plan it, and from the reader after that page or if it is taken
 * back. The response must stop at the tail that the page saw. One thread at a time, also for {@link #close()}.
 */
final class PrefetchedFeed implements ChunkFeed {

    private final PageSlots.Slot<ChunkPage> slot;
    private final StreamInfo info;
    private final StreamReader reader;
    private StreamPosition position;
    private @Nullable ChunkFeed rest;

    PrefetchedFeed(PageSlots.Slot<ChunkPage> slot, StreamInfo info, StreamReader reader, StreamPosition start) {
        this.slot = slot;
        this.info = info;
        this.reader = reader;
        this.position = start;
    }

    @Override
    public @Nullable Chunk peek() {
        if (rest == null) {
            ChunkPage page = slot.page();
            if (page != null && position.index() < page.nextIndex()) {
                return page.chunks()
                        .get((int) (position.index() - page.chunks().get(0).index()));
            }
            slot.release();
            rest = reader.feed(position);
        }
        try {
            Chunk chunk = rest.peek();
            if (rest.finished() || rest.position().era() != position.era()) {
                throw changed();
            }
            return chunk;
        } catch (StreamEndedException early) {
            throw changed();
        }
    }

    /** The reader vouches only for the chunks that it has passed, and the head has promised all up to the tail. */
    private StreamUnavailableException changed() {
        return new StreamUnavailableException(position, "the database may have lost the rest of the response", null);
    }

    @Override
    public void advance() {
        position =
                new StreamPosition(position.stream(), position.streamId(), position.index() + 1, true, position.era());
        if (rest != null) {
            rest.advance();
        }
    }

    @Override
    public boolean finished() {
        return false;
    }

    @Override
    public void whenReady(Runnable action) {
        requireNonNull(rest, "Only the reader's feed ever has to wait").whenReady(action);
    }

    /** The stream as the page saw it, which is what the response's head describes. */
    @Override
    public Optional<StreamInfo> info() {
        return Optional.of(info);
    }

    @Override
    public StreamPosition position() {
        return position;
    }

    @Override
    public void close() {
        slot.release();
        if (rest != null) {
            rest.close();
        }
    }
}

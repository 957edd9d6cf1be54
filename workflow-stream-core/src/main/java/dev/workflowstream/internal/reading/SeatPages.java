package dev.workflowstream.internal.reading;

import dev.workflowstream.internal.storage.ReadStore;
import java.util.function.BooleanSupplier;

/**
 * Pages for one of several streams that share a reader's budget.
 *
 * @param contested whether the stream will have to give its share up after the page that it has
 */
record SeatPages(Pager.Source pages, int parts, BooleanSupplier contested) implements Pager.Source {

    @Override
    public PageFetcher.Fetch fetch(ReadStore.Range range, boolean joined) {
        return pages.fetch(range, joined);
    }

    @Override
    public long maxBytes() {
        return pages.maxBytes() / parts;
    }

    @Override
    public int maxChunks() {
        return pages.maxChunks();
    }

    @Override
    public boolean canAffordGuess() {
        return readsAhead() && pages.canAffordGuess();
    }

    @Override
    public boolean readsAhead() {
        return !contested.getAsBoolean();
    }
}

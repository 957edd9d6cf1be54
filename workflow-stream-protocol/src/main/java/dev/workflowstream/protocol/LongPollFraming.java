package dev.workflowstream.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.StreamUnavailableException;
import dev.workflowstream.spi.web.Reply;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A page that starts at the tail, whose head waits until the stream moves or the time is up. */
final class LongPollFraming extends RangeFraming {

    private final StreamInfo before;
    private final Duration timeLimit;
    private final StreamSettings settings;
    private boolean timeIsUp;

    LongPollFraming(ReadQuery query, StreamInfo before, Duration timeLimit, StreamSettings settings) {
        super(query, before.nextIndex(), 0);
        this.before = before;
        this.timeLimit = timeLimit;
        this.settings = settings;
    }

    @Override
    public @Nullable Reply open(StreamInfo info, StreamPosition position) {
        long chunks = info.nextIndex() - before.nextIndex();
        long bytes = info.size() - before.size();
        if (chunks <= 0 && info.state() == StreamState.OPEN && !timeIsUp) {
            return null;
        }
        if (chunks < 0) {
            throw new StreamUnavailableException(
                    position, "the database has lost chunks that are not stored again yet", null);
        }
        // If more than a page came at once, the answer is empty and not up to date, and the next request gets a page.
        if (chunks == 1
                || (chunks <= settings.getPageSize()
                        && bytes <= settings.getPageBytes().toBytes())) {
            extendTo(info.nextIndex(), bytes);
        }
        return super.open(info, position);
    }

    @Override
    public Duration timeLimit() {
        return timeLimit;
    }

    @Override
    public void timeIsUp() {
        timeIsUp = true;
    }
}

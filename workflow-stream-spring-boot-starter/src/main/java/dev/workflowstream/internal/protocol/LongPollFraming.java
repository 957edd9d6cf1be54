package dev.workflowstream.internal.protocol;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamState;
import dev.workflowstream.internal.http.Reply;
import dev.workflowstream.internal.support.Deadline;
import org.jspecify.annotations.Nullable;

/** A page that starts at the tail, whose head waits until the stream moves or the time is up. */
final class LongPollFraming extends PageFraming {

    private final StreamInfo before;
    private final Deadline deadline;
    private final StreamSettings settings;
    private volatile boolean answered;

    LongPollFraming(ReadQuery query, StreamInfo before, Deadline deadline, StreamSettings settings) {
        super(query, before.nextIndex(), 0);
        this.before = before;
        this.deadline = deadline;
        this.settings = settings;
    }

    @Override
    public @Nullable Reply open(StreamInfo info, StreamPosition position) {
        long chunks = info.nextIndex() - before.nextIndex();
        long bytes = info.size() - before.size();
        if (chunks == 0 && info.state() == StreamState.OPEN && !deadline.passed()) {
            return null;
        }
        // If more than a page came at once, the answer is empty and not up to date, and the next request gets a page.
        if (chunks == 1
                || (chunks <= settings.getPageSize()
                        && bytes <= settings.getPageBytes().toBytes())) {
            extendTo(info.nextIndex(), bytes);
        }
        answered = true;
        return super.open(info, position);
    }

    @Override
    public boolean isDue() {
        return !answered && deadline.passed();
    }
}

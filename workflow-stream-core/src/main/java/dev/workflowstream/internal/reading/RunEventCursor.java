package dev.workflowstream.internal.reading;

import dev.workflowstream.RunCursor;
import dev.workflowstream.RunEvent;
import java.time.Duration;
import java.util.Optional;

/** The cursor over a run. */
final class RunEventCursor extends Cursor<RunEvent> implements RunCursor {

    private final RunFollower feed;

    RunEventCursor(RunFollower feed) {
        super(feed);
        this.feed = feed;
    }

    @Override
    public Optional<RunEvent> poll(Duration timeout) {
        return nextWithin(timeout);
    }

    @Override
    public String position() {
        return feed.position();
    }
}

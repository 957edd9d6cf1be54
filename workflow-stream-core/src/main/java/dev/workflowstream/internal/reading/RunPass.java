package dev.workflowstream.internal.reading;

import dev.workflowstream.RunCursor;
import dev.workflowstream.RunEvent;
import java.time.Duration;
import java.util.Optional;

/** A pass over a run. */
final class RunPass extends Pass<RunEvent> implements RunCursor {

    private final RunFollower feed;

    RunPass(RunFollower feed) {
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

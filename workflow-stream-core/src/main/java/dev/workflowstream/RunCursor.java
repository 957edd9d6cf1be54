package dev.workflowstream;

import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One pass over a run's events, for one thread at a time; any thread may close it. A run has no end, so iteration waits
 * until the cursor is closed. It closes itself when it throws.
 */
public interface RunCursor extends Iterable<RunEvent>, AutoCloseable {

    /** The remaining events. Closing the returned stream closes this cursor. */
    Stream<RunEvent> stream();

    /** Waits up to {@code timeout} for the next event. Throws what iteration would throw. */
    Optional<RunEvent> poll(Duration timeout);

    /** Where this cursor stands, also after an error. See {@link RunEvent#position()}. */
    String position();

    /** Stops reading. A thread that is reading gets a {@link StreamException}, never a normal end. */
    @Override
    void close();
}

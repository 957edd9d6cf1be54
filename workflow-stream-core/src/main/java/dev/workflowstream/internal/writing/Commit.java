package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Outcome;
import dev.workflowstream.internal.storage.Segment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A write that has been committed.
 *
 * @param segments what it appended; null if a caller's transaction made it, which may have undone it since
 */
public record Commit(
        Command command, Outcome outcome, @Nullable List<Segment> segments) {

    /** A caller's transaction keeps only its last write of each kind, and may have held a stream back from its run. */
    public boolean mayAddToRun() {
        return segments == null
                || command instanceof Command.Claim
                || (command instanceof Command.Append
                        && outcome.info() != null
                        && outcome.nextIndex() == Segment.count(segments));
    }
}

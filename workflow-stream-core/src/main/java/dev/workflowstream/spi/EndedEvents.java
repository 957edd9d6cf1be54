package dev.workflowstream.spi;

import dev.workflowstream.StreamEndedEvent;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The stream-ended events, which an ending transaction stores once for each group. Taking one hides it for a while and
 * does not delete it, so no connection is held while a handler runs, and a node that dies loses nothing. Any thread may
 * call.
 */
public interface EndedEvents {

    /** A group whose name begins so gets no events from streams. A module stores its own for it. */
    String MODULE_GROUP = "workflow-stream::";

    /** What becomes of an event that was taken. */
    enum Verdict {
        /** It is deleted. */
        HANDLED,
        /** It is put off by 1, 2, 4 and so on up to 512 seconds. */
        FAILED,
        /** Any node may have it at once. */
        RETURNED,
        /** It stays hidden for another lease time. */
        HELD
    }

    record Report(String group, long streamId, Verdict verdict) {}

    record Taken(String group, StreamEndedEvent event) {}

    /** Has events stored for these groups, from now until a week after the last call. */
    void subscribe(Collection<String> groups) throws SQLException;

    /** Settles events, and takes up to so many for each group. */
    List<Taken> exchange(List<Report> reports, Map<String, Integer> wanted) throws SQLException;
}

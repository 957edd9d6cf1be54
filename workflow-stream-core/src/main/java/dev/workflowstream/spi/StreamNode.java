package dev.workflowstream.spi;

import dev.workflowstream.HandOverHandler;
import dev.workflowstream.StreamInfo;
import dev.workflowstream.StreamReader;
import dev.workflowstream.StreamSettings;
import dev.workflowstream.StreamWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One process's reader, writer and background work on one schema, as a framework drives it. Any thread may call. */
public interface StreamNode extends AutoCloseable {

    StreamReader reader();

    StreamWriter writer();

    StreamSettings settings();

    /** The schema's name. */
    String schema();

    Threads threads();

    /** The room under {@code memory.pages}, for whoever keeps a page that it has read. */
    PageSlots pageSlots();

    EndedEvents events();

    Tables tables();

    Status status();

    /** Takes a {@linkplain Hints hint} that arrived from the database. */
    void hint(int key);

    /** Whether hints are known to arrive. While they are not, the safety poll runs faster. */
    boolean isPushed();

    void setPushed(boolean pushed);

    /** Says that hints come on a new connection, so those that this node has sent may never come back. */
    void reconnected();

    /** Notifies a channel from one of the node's own connections, to test a listener. */
    void probe(String channel, Duration limit) throws SQLException;

    /** Opens the node to followers, and to streams that are handed over. A node that was draining goes on as before. */
    void serve(List<HandOverHandler> handlers);

    /** Starts the time that producers have to finish, and sends the followers of other streams to other nodes. */
    void beginDrain();

    /** Returns when there is no producer left and no follower. */
    void finishDrain();

    /** Drains, flushes the accepted writes and ends every thread. */
    @Override
    void close();

    /** What an operator can see of a node. Each value is computed when it is asked for. Any thread may call. */
    interface Status {

        /** What each of the {@code memory.*} settings limits. */
        enum Memory {
            PAGES,
            TAILS,
            FOLLOWERS,
            PRODUCERS,
            APPENDS
        }

        long bytesHeld(Memory use);

        int followers();

        Map<String, Long> followersByStream();

        /** How many chunks the slowest follower is behind. */
        long largestLag();

        /** The open producers and pipes. */
        int producers();

        /** How long a pipe gathers chunks for one commit. */
        Duration pipeDelay();

        /** How many streams were due for compaction when this node last counted. */
        long compactionBacklog();

        /** The streams of all runs, newest first. It asks the database. */
        List<StreamInfo> listAll(long beforeId, int limit);
    }
}

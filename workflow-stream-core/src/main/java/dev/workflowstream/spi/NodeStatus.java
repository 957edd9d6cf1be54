package dev.workflowstream.spi;

import dev.workflowstream.StreamInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What an operator can see of a node. Each value is computed when it is asked for. Any thread may call. */
public interface NodeStatus {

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

package dev.workflowstream.internal.node;

import dev.workflowstream.StreamInfo;
import dev.workflowstream.internal.producing.Producers;
import dev.workflowstream.internal.reading.Reader;
import dev.workflowstream.internal.upkeep.Compactor;
import dev.workflowstream.internal.writing.WriteRouter;
import dev.workflowstream.spi.StreamNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Gathers a node's status from its parts. */
record NodeStatus(Reader reader, WriteRouter writes, Producers producing, Compactor compactor)
        implements StreamNode.Status {

    @Override
    public long bytesHeld(Memory use) {
        return switch (use) {
            case PAGES -> reader.pageBytes();
            case TAILS -> reader.tailBytes();
            case FOLLOWERS -> reader.followerBytes();
            case PRODUCERS -> producing.bytesHeld();
            case APPENDS -> writes.queuedBytes();
        };
    }

    @Override
    public int followers() {
        return reader.followers();
    }

    @Override
    public Map<String, Long> followersByStream() {
        return reader.followersByStream();
    }

    @Override
    public long largestLag() {
        return reader.largestLag();
    }

    @Override
    public int producers() {
        return producing.count();
    }

    @Override
    public Duration pipeDelay() {
        return writes.pacing();
    }

    @Override
    public long compactionBacklog() {
        return compactor.backlog();
    }

    @Override
    public List<StreamInfo> listAll(long beforeId, int limit) {
        return reader.listAll(beforeId, limit);
    }
}

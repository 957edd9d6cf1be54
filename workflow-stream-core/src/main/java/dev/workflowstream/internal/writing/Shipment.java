package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Command;
import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The writes that a lane has out, which make one entry of a statement. Only the thread that took it may call. */
final class Shipment {
    final Lane lane;
    final List<Write> writes;
    final @Nullable Ownership owner;
    final long bytes;

    /** How long its statement may take, on the lanes' clock. */
    final long deadline;

    final Command command;

    /** Whether its lane has been told what became of it. */
    boolean ended;

    /** The whole stream, if this is an end that packs it anew. */
    private final List<Segment> repacked;

    private WriteStore.@Nullable Entry entry;

    Shipment(Lane lane, List<Write> writes, long bytes, long deadline, Command command, List<Segment> repacked) {
        this.lane = lane;
        this.writes = writes;
        this.owner = writes.get(0).owner;
        this.bytes = bytes;
        this.deadline = deadline;
        this.command = command;
        this.repacked = repacked;
    }

    /** Packing takes time, so the first call is made outside the lane's lock. */
    WriteStore.Entry entry() {
        if (entry == null) {
            entry = new WriteStore.Entry(command, writes.get(0).kinds, repacked.isEmpty() ? segments() : repacked);
        }
        return entry;
    }

    private List<Segment> segments() {
        if (writes.size() == 1) {
            return writes.get(0).segments();
        }
        List<byte[]> all = new ArrayList<>(writes.size());
        writes.forEach(write -> all.addAll(write.chunks));
        return Segment.pack(all);
    }
}

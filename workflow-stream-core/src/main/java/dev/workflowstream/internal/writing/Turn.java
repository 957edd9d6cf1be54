package dev.workflowstream.internal.writing;

import dev.workflowstream.internal.storage.Segment;
import dev.workflowstream.internal.storage.WriteStore;
import java.util.ArrayList;
import java.util.List;

/** A lane's first writes, as one entry of a statement. Whoever took it owns them until it gives the turn back. */
record Turn(Lane lane, List<Write> writes) {

    Write first() {
        return writes.get(0);
    }

    int blockedCallers() {
        int callers = 0;
        for (Write write : writes) {
            callers += write.async ? 0 : 1;
        }
        return callers;
    }

    WriteStore.Entry toEntry() {
        if (writes.size() == 1) {
            return first().toEntry();
        }
        List<byte[]> chunks = new ArrayList<>(writes.size());
        writes.forEach(write -> chunks.addAll(write.chunks));
        return new WriteStore.Entry(first().command, first().kinds, Segment.pack(chunks));
    }
}

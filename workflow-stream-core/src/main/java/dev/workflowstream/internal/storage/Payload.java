package dev.workflowstream.internal.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.ByteStreamWriter;

/** The segments of one statement, sent as a single parameter without a copy. The statement cuts them out again. */
final class Payload implements ByteStreamWriter {

    private final List<Segment> segments = new ArrayList<>();
    private int length;

    /** Returns where each segment starts, counted from 1, and where the last one ends. */
    int[] add(List<Segment> more) {
        int[] starts = new int[more.size() + 1];
        starts[0] = length + 1;
        for (int i = 0; i < more.size(); i++) {
            length += more.get(i).length();
            starts[i + 1] = length + 1;
        }
        segments.addAll(more);
        return starts;
    }

    @Override
    public int getLength() {
        return length;
    }

    @Override
    public void writeTo(ByteStreamTarget target) throws IOException {
        for (Segment segment : segments) {
            segment.writeTo(target.getOutputStream());
        }
    }
}
